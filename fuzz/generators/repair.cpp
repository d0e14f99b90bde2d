#include "fuzz/generators/repair.h"

#include "compiler/ir/walk.h"

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

/// The access with each index wrapped into its dimension, or null if that has been tried.
Node with_wrapped_indices(const Node& function, const Node& node) {
  ir::Access access = ir::Access::of(node);
  ir::Nodes shape;
  ir::walk(function, [&](const Node& inner) {
    if (inner.is(Op::Buffer) && ir::Buffer::of(inner).ref == access.buffer) {
      shape = ir::Buffer::of(inner).shape;
    }
  });
  bool changed = false;
  for (size_t axis = 0; axis < std::min(shape.size(), access.indices.size()); ++axis) {
    Node& index = access.indices[axis];
    const int64_t extent = ir::as_integer(shape[axis]).value_or(1);
    if (extent > 0 && ir::fits(index.type(), extent) &&
        !(index.is(Op::FloorMod) && index[1] == ir::constant(index.type(), extent))) {
      index = ir::floormod(index, extent);
      changed = true;
    }
  }
  return changed ? access.node() : Node();
}

/// Keeps as much of the expression as it can: both operands, or else one.
Node repaired_expression(const Node& function, const Node& node) {
  const ir::Type type = node.type();
  if (node.is(Op::Load)) {
    if (Node wrapped = with_wrapped_indices(function, node)) {
      return wrapped;
    }
  }
  const ir::Nodes& operands = node.operands();
  if (ir::info(node.op()).type_rule == ir::TypeRule::Same) {
    const bool swaps = operands.size() == 2 && !type.is_bool() && !node.is(Op::Min);
    return swaps ? ir::minimum(node[0], node[1]) : node[0];
  }
  return ir::constant(type, node.is(Op::IntConst) && node.integer() == 1 ? 0 : 1);
}

/// Null where only dropping more would help.
Node repaired_node(const Node& function, const Node& node) {
  switch (node.op()) {
  case Op::Store: {
    const Node wrapped = with_wrapped_indices(function, node);
    return wrapped ? wrapped : ir::seq({});
  }
  case Op::For: {
    ir::Loop loop = ir::Loop::of(node);
    const bool was_serial = std::exchange(loop.kind, ir::LoopKind::Serial) == ir::LoopKind::Serial;
    loop.attrs.clear();
    return was_serial ? ir::seq({}) : loop.node();
  }
  case Op::If:
    return node[0].is(Op::IntConst) ? ir::seq({}) : node.with_operand(0, ir::boolean(false));
  case Op::While:
  case Op::Assert:
  case Op::Assume:
  case Op::Evaluate:
  case Op::Block: return ir::seq({});
  case Op::Var: return {};
  default:
    return ir::is_expression(node.op()) && node.type().is_number()
               ? repaired_expression(function, node)
               : Node();
  }
}

/// Changes the culprit or, where that is no use, the nearest node above it that can be changed.
/// Gives the node itself if the culprit is not below it, and null if nothing here can be changed.
Node repaired_at(const Node& function, const Node& node, const Node& culprit) {
  if (node.same(culprit)) {
    return repaired_node(function, node);
  }
  bool stuck = false;
  const Node changed = ir::map_operands(node, [&](const Node& operand) {
    const Node repaired = repaired_at(function, operand, culprit);
    stuck = stuck || !repaired;
    return repaired ? repaired : operand;
  });
  return stuck ? repaired_node(function, node) : changed;
}

/// The node to blame, which is null if the run cannot tell; nothing if every run finishes.
std::optional<Node> first_culprit(const corpus::Case& test_case,
                                  const reference::Options& options) {
  for (const ir::Arguments& arguments : test_case.inputs) {
    const reference::Execution run = reference::execute(test_case.function, arguments, options);
    if (run.status != reference::Status::Finished) {
      return run.culprit;
    }
  }
  return std::nullopt;
}

} // namespace

Repair check_and_repair(corpus::Case& test_case, const Profile& profile, int64_t fuel) {
  const uint32_t attempts = 12 + test_case.function.size() / 200;
  for (uint32_t attempt = 0; attempt < attempts; ++attempt) {
    const std::optional<Node> culprit =
        first_culprit(test_case, {.semantics = profile.semantics, .fuel = fuel});
    if (!culprit) {
      return attempt == 0 ? Repair::NotNeeded : Repair::Done;
    }
    const Node& function = test_case.function;
    const Node repaired = *culprit ? repaired_at(function, function, *culprit) : Node();
    if (!repaired || repaired.same(function) || ir::verify(repaired)) {
      break;
    }
    test_case.function = repaired;
  }
  return Repair::Failed;
}

} // namespace tirade::fuzz
