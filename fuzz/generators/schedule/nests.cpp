#include "fuzz/generators/schedule/nests.h"

#include "compiler/ir/walk.h"
#include "compiler/schedule/state.h"

namespace tirade::fuzz::schedule_case {
namespace {

struct Nest {
  ir::Nodes loops;
  ir::Nodes guards;
  ir::Substitution values; ///< Of the axes.
};

ir::Node add_loop(Draft& draft, Nest& nest, const Dimension& dimension, int64_t start,
                  const Extent& stop) {
  const ir::Type type = draft.index_type;
  const ir::Node counter =
      ir::variable(draft.names.fresh(dimension.axis.name().text().substr(1, 1)), type);
  nest.loops.push_back(
      ir::Loop{counter, ir::constant(type, start), extent_node(stop, type)}.node());
  return counter;
}

/// Adds the loops for the first of the dimensions, or the first few, and says for how many.
size_t add_loops(Draft& draft, Nest& nest, std::span<const Dimension> dimensions, bool is_plain) {
  const Dimension& dimension = dimensions.front();
  const int64_t size = dimension.extent.size;
  const int64_t amount = draft.choices.between(2, 3);
  ir::Node& value = nest.values[dimension.axis.name()];
  size_t fusable = 0;
  while (fusable < std::min<size_t>(dimensions.size(), 3) && !dimensions[fusable].extent.symbol &&
         dimensions[fusable].kind == dimension.kind) {
    ++fusable;
  }
  switch (is_plain || fusable == 0 ? 0
                                   : draft.choices.weighted({3, 2, 2, 1, fusable > 1 ? 3 : 0})) {
  case 0: value = add_loop(draft, nest, dimension, 0, dimension.extent); return 1;
  case 1:
    value = add_loop(draft, nest, dimension, 0, {size + amount - 1});
    nest.guards.push_back(ir::lt(value, size));
    return 1;
  case 2:
    value = add_loop(draft, nest, dimension, 0, {(size + amount - 1) / amount}) * amount;
    value = value + add_loop(draft, nest, dimension, 0, {amount});
    if (size % amount != 0) {
      nest.guards.push_back(ir::lt(value, size));
    }
    return 1;
  case 3: value = add_loop(draft, nest, dimension, amount, {size + amount}) - amount; return 1;
  default: break;
  }
  int64_t rest = 1;
  for (const Dimension& each : dimensions.first(fusable)) {
    rest *= each.extent.size;
  }
  const ir::Node fused = add_loop(draft, nest, dimension, 0, {rest});
  for (const Dimension& each : dimensions.first(fusable)) {
    const ir::Node digits = &each == &dimension ? fused : ir::floormod(fused, rest);
    rest /= each.extent.size;
    nest.values[each.axis.name()] = rest == 1 ? digits : ir::floordiv(digits, rest);
  }
  return fusable;
}

ir::Node skipping_guard(Draft& draft, const Nest& nest, const std::vector<Dimension>& spatial) {
  const ir::Node first = nest.values.at(spatial.front().axis.name());
  const ir::Node last = nest.values.at(spatial.back().axis.name());
  switch (draft.choices.weighted({3, 2, 2, spatial.size() > 1 ? 2 : 0})) {
  case 0: return ir::lt(last, std::max<int64_t>(spatial.back().extent.size - 1, 1));
  case 1: return ir::ge(first, 1);
  case 2: return ir::eq(ir::floormod(last, 2), 0);
  default: return ir::le(last, first);
  }
}

} // namespace

ir::Node loop_nest(Draft& draft, const Domain& domain, ir::Block block, bool skips) {
  std::vector<Dimension> order = domain.dimensions;
  if (draft.choices.percent(12)) {
    shuffle(draft.choices, order);
  }
  const bool is_plain = !draft.choices.percent(10);
  Nest nest;
  for (size_t done = 0; done < order.size();) {
    done += add_loops(draft, nest, std::span(order).subspan(done), is_plain);
  }
  const std::vector<Dimension> spatial = domain.of_kind(ir::AxisKind::Spatial);
  if (skips && !spatial.empty()) {
    nest.guards.push_back(skipping_guard(draft, nest, spatial));
  }
  for (const auto& [axis, extent, kind] : domain.dimensions) {
    const ir::Range range{ir::constant(axis.type(), 0), extent_node(extent, axis.type())};
    block.axes.push_back(ir::Axis{axis, kind, range.node(), nest.values.at(axis.name())}.node());
  }
  block.predicate = schedule::conjunction(nest.guards);
  return schedule::under_loops(nest.loops, block.node());
}

} // namespace tirade::fuzz::schedule_case
