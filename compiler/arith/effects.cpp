#include "compiler/arith/effects.h"

#include "compiler/arith/limits.h"
#include "compiler/arith/search.h"

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

bool division_may_trap(const Node& node, Analyzer& analyzer) {
  const Bounds divisor = analyzer.bounds(node[1]);
  if (divisor.lower > 0 || divisor.upper < -1) {
    return false;
  }
  return divisor.upper >= 0 || analyzer.bounds(node[0]).lower <= limits_of(node.type()).lower;
}

/// Whether the operator is undefined for some value that its operands may have.
bool may_be_invalid(const Node& node, Analyzer& analyzer) {
  switch (node.op()) {
  case Op::Load:
  case Op::Opaque:
  case Op::QMultiplyShift:
  case Op::QMultiplyShiftPerAxis: return true;
  case Op::Div:
  case Op::Mod:
  case Op::FloorDiv:
  case Op::FloorMod: return !node.type().is_float() && division_may_trap(node, analyzer);
  case Op::Shl:
  case Op::Shr: {
    const Bounds count = analyzer.bounds(node[1]);
    return count.lower < 0 || count.upper >= node.type().bits;
  }
  case Op::Clz: return analyzer.bounds(node[0]).lower <= 0;
  case Op::Abs:
    return node.type().is_signed() &&
           analyzer.bounds(node[0]).lower <= limits_of(node.type()).lower;
  case Op::Cast: return node[0].type().is_float() && node.type().is_integer();
  default: return false;
  }
}

/// Bounds take it that nothing overflows, which only the original place promises. So a value that
/// must be valid may hold no arithmetic that reaches the edge of its type.
bool may_overflow(const Node& value, Analyzer& analyzer) {
  return any_distinct_node(value, [&](const Node& node) {
    const bool arithmetic = node.is(Op::Add) || node.is(Op::Sub) || node.is(Op::Mul);
    if (!arithmetic || !node.type().is_integer() || wraps(node.type())) {
      return false;
    }
    const auto limits = [&](const Node& operand) {
      const Bounds bounds = analyzer.bounds(operand);
      return Limits{bounds.lower,
                    bounds.upper == Bounds::kNoUpper ? limits_of(node.type()).upper : bounds.upper};
    };
    return !limits_of(node.type())
                .contains(combine(node.op(), node.type(), limits(node[0]), limits(node[1])));
  });
}

} // namespace

bool reads_memory(const Node& expression) {
  return any_distinct_node(
      expression, [](const Node& node) { return node.is(Op::Load) || node.is(Op::Opaque); });
}

bool has_side_effects(const Node& expression) {
  return any_distinct_node(expression, [](const Node& node) { return node.is(Op::Opaque); });
}

bool can_speculate(const Node& expression) {
  Analyzer analyzer;
  return can_speculate(expression, analyzer);
}

bool can_speculate(const Node& expression, Analyzer& analyzer) {
  return !any_distinct_node(expression, [&](const Node& node) {
    const bool restricted =
        ir::is_division(node.op()) || node.is(Op::Shl) || node.is(Op::Shr) || node.is(Op::Clz);
    return may_be_invalid(node, analyzer) ||
           (restricted && may_overflow(node.operands().back(), analyzer)) ||
           (node.is(Op::IfThenElse) && may_overflow(node[0], analyzer));
  });
}

} // namespace tirade::arith
