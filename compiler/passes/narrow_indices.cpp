#include "compiler/arith/context.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

// A narrowed value is written as the cast of an int32 to int64. An operator whose operands all have
// that form, and whose result is known to fit, moves inside the cast; indices and comparisons drop
// it.
namespace tirade::passes {
namespace {

/// The int32 that an int64 is known to equal, or null.
Node narrow_part(const Node& node) {
  if (node.type().element() != kInt64) {
    return {};
  }
  if (node.is(Op::IntConst)) {
    return fits(kInt32, node.integer()) ? int32(node.integer()) : Node();
  }
  const bool widens = node.is(Op::Cast) && node[0].type().element() == kInt32;
  return widens ? node[0] : Node();
}

Node widened(const Node& narrow) { return cast(kInt64.with_lanes(narrow.type().lanes), narrow); }

bool works_in_any_width(Op op) {
  return (op >= Op::Add && op <= Op::Max) || op == Op::Ramp || op == Op::Broadcast;
}

Node with_narrow_indices(const Node& node) {
  Access access = Access::of(node);
  bool changed = false;
  for (Node& index : access.indices) {
    if (const Node narrow = narrow_part(index)) {
      index = narrow;
      changed = true;
    }
  }
  return changed ? access.node() : node;
}

class Narrower {
public:
  Node visit(const Node& node) {
    if (node.is(Op::Var)) {
      return narrowed_.contains(node.name()) ? widened(variable(node.name(), kInt32)) : node;
    }
    if (node.is(Op::For) && Loop::of(node).variable.type() == kInt64) {
      return visit_loop(Loop::of(node));
    }
    const Node result =
        arith::map_in_context(analyzer_, node, [&](const Node& inner) { return visit(inner); });
    if (is_access(result)) {
      return with_narrow_indices(result);
    }
    return works_in_any_width(result.op()) || is_comparison(result.op()) ? narrow_operator(result)
                                                                         : result;
  }

private:
  Node visit_loop(Loop loop) {
    loop.start = visit(loop.start);
    loop.stop = visit(loop.stop);
    loop.step = visit(loop.step);
    loop.attrs = visit(list(loop.attrs)).operands();
    if (narrow_part(loop.start) && narrow_part(loop.stop) && is_constant(loop.step, 1) &&
        is_narrow(loop.extent())) {
      loop.variable = variable(loop.variable.name(), kInt32);
      loop.start = narrow_part(loop.start);
      loop.stop = narrow_part(loop.stop);
      loop.step = int32(1);
      narrowed_.insert(loop.variable.name());
    }
    const arith::Analyzer::Scope scope(analyzer_);
    arith::enter_loop(analyzer_, loop);
    loop.body = visit(loop.body);
    return loop.node();
  }

  Node narrow_operator(const Node& node) {
    Nodes operands;
    for (const Node& operand : node.operands()) {
      if (!operands.emplace_back(narrow_part(operand))) {
        return node;
      }
    }
    if (is_comparison(node.op())) {
      return node.with_operands(operands);
    }
    return stays_narrow(node) ? widened(node.with_operands(operands)) : node;
  }

  bool stays_narrow(const Node& node) {
    // Asking for bounds at every level of a deep chain would take quadratic time.
    constexpr uint32_t kMaxDepth = 32;
    if (node.depth() > kMaxDepth) {
      return false;
    }
    return is_narrow(node) && (!is_division(node.op()) || is_narrow(node[0]));
  }

  /// The least int32 is left out because its remainder by -1 is undefined.
  bool is_narrow(const Node& value) {
    const arith::Bounds bounds = analyzer_.bounds(value);
    return bounds.lower >= -largest(kInt32) && bounds.upper <= largest(kInt32);
  }

  arith::Analyzer analyzer_;
  NameSet narrowed_;
};

} // namespace

Node narrow_indices(const Node& function) {
  const auto is_wide = [](const Node& node) { return node.type().element() == kInt64; };
  if (!any_node(function, is_wide)) {
    return function;
  }
  return map_body(function, [](const Node& body) { return Narrower().visit(body); });
}

} // namespace tirade::passes
