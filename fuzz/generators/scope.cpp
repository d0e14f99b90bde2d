#include "fuzz/generators/scope.h"

#include "compiler/ir/build.h"

#include <cmath>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

ValueRange literal_range(const Node& literal) {
  if (literal.is(Op::FloatConst)) {
    return exactly(literal.real());
  }
  return exactly(literal.type().is_unsigned()
                     ? static_cast<double>(static_cast<uint64_t>(literal.integer()))
                     : static_cast<double>(literal.integer()));
}

ValueRange loaded_range(const Scope& scope, const Node& load) {
  const ir::Name name = load[0].name();
  for (const auto* buffers : {&scope.buffers, &scope.inputs}) {
    for (auto source = buffers->rbegin(); source != buffers->rend(); ++source) {
      if (source->buffer.name() == name) {
        return source->values;
      }
    }
  }
  return range_of_type(load.type());
}

ValueRange fixed_point_range(const Scope& scope, const Node& call) {
  const bool per_axis = call.is(Op::QMultiplyShiftPerAxis);
  const double left = range_of(scope, call[per_axis ? 2 : 3]).upper;
  const double right = range_of(scope, call[per_axis ? 4 : 2]).lower;
  const double product =
      range_of(scope, call[0]).magnitude() * range_of(scope, call[1]).magnitude();
  const double most = std::ceil(std::ldexp(product, static_cast<int>(std::fmin(left - right, 64))));
  return {-most, most};
}

/// Before any wrapping, and without asking the scope about the expression itself.
ValueRange computed_range(const Scope& scope, const Node& node) {
  const auto operand = [&](size_t index) { return range_of(scope, node[index]); };
  const ir::Type type = node.type();
  switch (node.op()) {
  case Op::IntConst:
  case Op::FloatConst: return literal_range(node);
  case Op::Load: return loaded_range(scope, node);
  case Op::Broadcast: return operand(0);
  case Op::Cast: {
    const ValueRange value = operand(0);
    const bool truncates = node[0].type().is_float() && !type.is_float();
    return truncates ? ValueRange{std::trunc(value.lower), std::trunc(value.upper)} : value;
  }
  case Op::Select:
  case Op::IfThenElse: return hull(operand(1), operand(2));
  case Op::Let: return range_of(scope, ir::Binding::of(node).body);
  case Op::Ramp:
    return binary_range(Op::Add, type, operand(0),
                        binary_range(Op::Mul, type, operand(1), from_to(0, type.lanes - 1)));
  case Op::Shuffle: {
    ValueRange range = range_of(scope, node[0][0]);
    for (size_t index = 1; index < node[0].operands().size(); ++index) {
      range = hull(range, range_of(scope, node[0][index]));
    }
    return range;
  }
  case Op::Fma:
    return binary_range(Op::Add, type, binary_range(Op::Mul, type, operand(0), operand(1)),
                        operand(2));
  case Op::QMultiplyShift:
  case Op::QMultiplyShiftPerAxis: return fixed_point_range(scope, node);
  case Op::Reinterpret:
  case Op::Opaque:
  case Op::Var: return range_of_type(type);
  default: break;
  }
  switch (node.operands().size()) {
  case 1: return unary_range(node.op(), node[0].type(), operand(0));
  case 2: return binary_range(node.op(), type, operand(0), operand(1));
  default: return range_of_type(type);
  }
}

Op opposite_comparison(Op op) {
  constexpr Op kOpposites[] = {Op::Ne, Op::Eq, Op::Ge, Op::Gt, Op::Le, Op::Lt};
  return kOpposites[static_cast<int>(op) - static_cast<int>(Op::Eq)];
}

Op mirrored_comparison(Op op) {
  constexpr Op kMirrors[] = {Op::Eq, Op::Ne, Op::Gt, Op::Ge, Op::Lt, Op::Le};
  return kMirrors[static_cast<int>(op) - static_cast<int>(Op::Eq)];
}

/// Adds what `subject op other` says of the subject.
void assume_comparison(Scope& scope, const Node& subject, Op op, ValueRange other) {
  if (subject.is(Op::IntConst) || subject.is(Op::FloatConst)) {
    return;
  }
  const ValueRange before = range_of(scope, subject);
  const double gap = subject.type().is_float() || op == Op::Le || op == Op::Ge ? 0 : 1;
  ValueRange range = before;
  if (op == Op::Lt || op == Op::Le) {
    range.upper = other.upper - gap;
  } else if (op == Op::Gt || op == Op::Ge) {
    range.lower = other.lower + gap;
  } else if (op == Op::Eq) {
    range = other;
  }
  const bool strict = op == Op::Ne || op == Op::Lt || op == Op::Gt;
  range.nonzero = range.nonzero || (strict && other.within(0, 0));
  range = intersection(before, range);
  // Where the comparison can never hold, the code is dead and any range will do.
  scope.terms.push_back({subject, range.empty() ? before : range});
}

} // namespace

ValueRange range_of(const Scope& scope, const Node& expression) {
  if (expression.type().is_bool()) {
    return expression.is(Op::IntConst) ? literal_range(expression) : from_to(0, 1);
  }
  for (auto term = scope.terms.rbegin(); term != scope.terms.rend(); ++term) {
    if (term->expression.hash() == expression.hash()) {
      return term->range;
    }
  }
  if (const auto known = scope.remembered.find(expression.hash());
      known != scope.remembered.end()) {
    return known->second;
  }
  const ValueRange range = computed_range(scope, expression);
  const ValueRange whole = range_of_type(expression.type());
  return range.within(whole.lower, whole.upper) ? range : whole;
}

void assume(Scope& scope, const Node& condition, bool outcome) {
  const Op op = condition.op();
  if (op == Op::Not || op == Op::Likely) {
    assume(scope, condition[0], outcome == (op == Op::Likely));
  } else if (op == (outcome ? Op::And : Op::Or)) {
    assume(scope, condition[0], outcome);
    assume(scope, condition[1], outcome);
  } else if (ir::is_comparison(op) && !condition[0].type().is_bool()) {
    const Op holding = outcome ? op : opposite_comparison(op);
    assume_comparison(scope, condition[1], mirrored_comparison(holding),
                      range_of(scope, condition[0]));
    assume_comparison(scope, condition[0], holding, range_of(scope, condition[1]));
  }
}

} // namespace tirade::fuzz
