#include "compiler/passes/conditions.h"

#include "compiler/arith/effects.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/statements.h"

#include <algorithm>

namespace tirade::passes {
namespace {

bool may_overflow(const Node& node, arith::Analyzer& analyzer) {
  const Type type = node.type();
  const bool arithmetic = node.is(Op::Add) || node.is(Op::Sub) || node.is(Op::Mul);
  if (!type.is_integer() || type.bits < 32 || !(arithmetic || node.is(Op::Ramp))) {
    return false;
  }
  const arith::Bounds a = analyzer.bounds(node[0]);
  const arith::Bounds b = analyzer.bounds(node[1]);
  const bool past_int64 =
      type.is_unsigned() && std::max(a.upper, b.upper) == arith::Bounds::kNoUpper;
  if (node.is(Op::Ramp) || past_int64) {
    return true;
  }
  const __int128 least = type.is_signed() ? -largest(type) - 1 : 0;
  for (const __int128 left : {a.lower, a.upper}) {
    for (const __int128 right : {b.lower, b.upper}) {
      const __int128 corner = node.is(Op::Mul)   ? left * right
                              : node.is(Op::Add) ? left + right
                                                 : left - right;
      if (corner < least || corner > largest(type)) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

Node conjunction(const Nodes& parts) {
  Node all;
  for (const Node& part : parts) {
    all = all ? logical_and(all, part) : part;
  }
  return all ? all : boolean(true);
}

std::optional<arith::LinearForm> as_inequality(const Node& condition) {
  const bool ascending = condition.is(Op::Lt) || condition.is(Op::Le);
  if (!ascending && !condition.is(Op::Gt) && !condition.is(Op::Ge)) {
    return std::nullopt;
  }
  if (condition.type().is_vector() || !is_exact(condition[0].type())) {
    return std::nullopt;
  }
  const Node excess = ascending ? condition[0] - condition[1] : condition[1] - condition[0];
  return arith::linear_form(condition.is(Op::Lt) || condition.is(Op::Gt) ? excess + 1 : excess);
}

Node assuming(const Node& node, const Nodes& conditions) {
  if (node.type() == kBool && std::ranges::find(conditions, node) != conditions.end()) {
    return boolean(true);
  }
  const Node result =
      map_operands(node, [&](const Node& operand) { return assuming(operand, conditions); });
  if (result.same(node) || !is_branch(result)) {
    return result;
  }
  Branch branch = Branch::of(result);
  const Nodes left = conjuncts(branch.condition);
  branch.condition = conjunction(left);
  return left.empty() ? branch.when_true : branch.node();
}

bool cannot_fail(const Node& expression, arith::Analyzer& analyzer) {
  return can_repeat(expression) && arith::can_speculate(expression, analyzer) &&
         !any_node(expression, [&](const Node& node) { return may_overflow(node, analyzer); });
}

} // namespace tirade::passes
