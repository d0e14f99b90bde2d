#include "compiler/ir/hash.h"
#include "minimizer/reductions.h"

#include <algorithm>
#include <cmath>

namespace tirade::minimizer {
namespace {

using ir::Op;

ir::Node with_type(const ir::Node& node, ir::Type type) {
  if (ir::info(node.op()).type_rule != ir::TypeRule::Given || node.type() == type) {
    return node;
  }
  if (node.is(Op::IntConst)) {
    return ir::constant(type, ir::fits(type, node.integer()) ? node.integer() : 1);
  }
  if (node.is(Op::FloatConst) && !type.is_float()) {
    return ir::constant(type, std::abs(node.real()) < 1e9 ? std::llround(node.real()) : 1);
  }
  return {node.op(), node.operands(), node.payload(), type, node.span()};
}

ir::Node retyped(const ir::Node& node, ir::Type from, ir::Type to) {
  const ir::Type type = node.type();
  const ir::Node result =
      type.element() == from ? with_type(node, to.with_lanes(type.lanes)) : node;
  return result.is(Op::Cast) && result.type() == result[0].type() ? result[0] : result;
}

ir::Node with_fewer_lanes(const ir::Node& node, int64_t from, int64_t to) {
  if (node.is(Op::Shuffle) && node.type().lanes == from) {
    return ir::shuffle(node[0].operands(),
                       {node[1].operands().begin(), node[1].operands().begin() + to});
  }
  if (node.type().lanes != from) {
    return node;
  }
  if (node.is(Op::Ramp) || node.is(Op::Broadcast)) {
    return to == 1 ? node[0] : node.with_payload(to);
  }
  return with_type(node, node.type().with_lanes(to));
}

/// The distinct values of a property of the function's types, in order of appearance.
template <class Property> auto distinct_in_types(const Subject& subject, const Property& property) {
  std::vector<decltype(property(ir::Type()))> found;
  for (const Site& site : subject.sites) {
    if ((site.is_evaluated || site.node.is(Op::BufferRef)) &&
        std::ranges::find(found, property(site.node.type())) == found.end()) {
      found.push_back(property(site.node.type()));
    }
  }
  return found;
}

} // namespace

Edits simplify_types(const Subject& subject) {
  Edits edits;
  for (const ir::Type from :
       distinct_in_types(subject, [](ir::Type type) { return type.element(); })) {
    for (const ir::Type to : {ir::kInt32, ir::kFloat32}) {
      if (from != to && !from.is_bool() && (from.is_float() || !to.is_float())) {
        edits.push_back(
            change_everywhere(ir::hash_text(ir::to_string(from) + ir::to_string(to)),
                              [=](const ir::Node& node) { return retyped(node, from, to); }));
      }
    }
  }
  return edits;
}

Edits drop_lanes(const Subject& subject) {
  Edits edits;
  for (const int64_t from : distinct_in_types(subject, [](ir::Type type) { return type.lanes; })) {
    for (const int64_t to : {1, 2, 4}) {
      if (to < from) {
        edits.push_back(change_everywhere(ir::mix_hash(from, to), [=](const ir::Node& node) {
          return with_fewer_lanes(node, from, to);
        }));
      }
    }
  }
  return edits;
}

} // namespace tirade::minimizer
