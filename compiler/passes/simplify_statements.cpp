#include "compiler/arith/context.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/statements.h"

#include <algorithm>

namespace tirade::passes {
namespace {

/// Index arithmetic reads best at its uses, where it can merge with what is around it.
bool is_worth_inlining(const Node& value) {
  constexpr uint32_t kMaxInlinedSize = 15;
  const bool is_index = value.type().is_integer() && value.size() <= kMaxInlinedSize;
  return is_empty(value) || (is_index && can_repeat(value));
}

/// A constant loop around nothing but `if i < 3:` ends at 3, and likewise for its start.
Node without_idle_iterations(const Node& node) {
  Loop loop = Loop::of(node);
  const Nodes& statements = loop.body.operands();
  if (statements.size() != 1 || !statements[0].is(Op::If) || !is_constant(loop.step, 1) ||
      !loop.start.is(Op::IntConst) || !loop.stop.is(Op::IntConst) ||
      !is_empty(Branch::of(statements[0]).when_false)) {
    return node;
  }
  Nodes implied;
  for (const Node& condition : conjuncts(Branch::of(statements[0]).condition)) {
    const std::optional<arith::LinearForm> excess = as_inequality(condition);
    const int64_t slope =
        excess && excess->terms.size() == 1 ? excess->coefficient(loop.variable) : 0;
    if ((slope != 1 && slope != -1) || !fits(kInt32, excess->constant)) {
      continue;
    }
    const int64_t start = loop.start.integer();
    const int64_t edge = std::clamp(slope > 0 ? 1 - excess->constant : excess->constant, start,
                                    std::max(start, loop.stop.integer()));
    (slope > 0 ? loop.stop : loop.start) = constant(loop.variable.type(), edge);
    implied.push_back(condition);
  }
  return implied.empty() ? node : with_body(loop, assuming(loop.body, implied));
}

class StatementSimplifier {
public:
  Node visit(const Node& node) {
    if (is_expression(node.op())) {
      const Node inlined = substitute(node, values_);
      return node.type().is_number() ? analyzer_.simplify(inlined) : inlined;
    }
    switch (node.op()) {
    case Op::Bind: return visit_binding(node);
    case Op::If: return visit_branch(node);
    case Op::For: return visit_loop(node);
    case Op::While: return unless_constant(descend(node), 0);
    case Op::Assert:
    case Op::Assume: return unless_constant(descend(node), 1);
    // The parameters are the caller's, and stay as they are written.
    case Op::Function: return descend_after(node, {node[0]});
    case Op::Attr: return substitute(node, values_);
    default: return descend(node);
    }
  }

private:
  Node descend(const Node& node) {
    return arith::map_in_context(analyzer_, node, [&](const Node& inner) { return visit(inner); });
  }

  /// `descend`, where the first operands are already simplified.
  Node descend_after(const Node& node, const Nodes& done) {
    size_t position = 0;
    return arith::map_in_context(analyzer_, node, [&](const Node& inner) {
      return position < done.size() ? done[position++] : visit(inner);
    });
  }

  static Node unless_constant(const Node& statement, int64_t condition) {
    return is_constant(statement[0], condition) ? seq({}) : statement;
  }

  Node visit_binding(const Node& node) {
    const Binding binding = Binding::of(node);
    const Node value = visit(binding.value);
    if (!is_worth_inlining(value)) {
      return descend_after(node, {value, binding.variable});
    }
    values_.emplace(binding.variable.name(), value);
    return seq({});
  }

  Node visit_branch(const Node& node) {
    const Branch branch = Branch::of(node);
    const Node condition = visit(branch.condition);
    if (condition.is(Op::IntConst)) {
      return visit(is_constant(condition, 1) ? branch.when_true : branch.when_false);
    }
    return descend_after(node, {condition});
  }

  Node visit_loop(const Node& node) {
    Loop loop = Loop::of(node);
    const std::optional<int64_t> extent = as_integer(loop.extent());
    const bool is_fixed = constant_trips(loop).has_value();
    loop.start = visit(loop.start);
    // Vectorizing and unrolling know a constant extent by this form.
    loop.stop = is_fixed && !loop.start.is(Op::IntConst) && *extent >= 0 && can_repeat(loop.start)
                    ? loop.start + *extent
                    : visit(loop.stop);
    loop.step = visit(loop.step);
    const std::optional<int64_t> trips = constant_trips(loop);
    if (trips ? *trips == 0 : analyzer_.can_prove(le(loop.stop, loop.start))) {
      return seq({});
    }
    if (trips == 1 && loop.attrs.empty()) {
      return visit(seq({bind_variable(loop.variable, Loop::of(node).start), loop.body}));
    }
    return without_idle_iterations(descend_after(node, {loop.start, loop.stop, loop.step}));
  }

  arith::Analyzer analyzer_;
  Substitution values_;
};

} // namespace

Node simplify_statements(const Node& function) { return StatementSimplifier().visit(function); }

} // namespace tirade::passes
