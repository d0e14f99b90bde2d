#include "compiler/arith/context.h"
#include "compiler/arith/fold.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/statements.h"

#include <bit>
#include <limits>

namespace tirade::passes {
namespace {

bool needs_lowering(const Node& node) {
  switch (node.op()) {
  case Op::FloorDiv:
  case Op::FloorMod:
  case Op::QMultiplyShift:
  case Op::QMultiplyShiftPerAxis:
  case Op::Sigmoid:
  case Op::Rsqrt:
  case Op::IsInf:
  case Op::IsFinite:
  case Op::Likely: return true;
  default: return false;
  }
}

/// The formulas for floats round several times, which a half type has too few digits for.
Node lower_float_formula(const Node& node) {
  const Type type = node[0].type();
  const Node x = type.bits < 32 ? converted(kFloat32, node[0]) : node[0];
  const Node one = constant(x.type(), 1);
  const Node infinity = real_constant(x.type(), std::numeric_limits<double>::infinity());
  switch (node.op()) {
  case Op::IsInf: return eq(unary(Op::Abs, x), infinity);
  case Op::IsFinite: return lt(unary(Op::Abs, x), infinity);
  case Op::Rsqrt: return converted(type.element(), truncdiv(one, unary(Op::Sqrt, x)));
  default: return converted(type.element(), truncdiv(one, one + unary(Op::Exp, x * -1)));
  }
}

class IntrinsicLowerer {
public:
  explicit IntrinsicLowerer(const Node& function) : names_(function) {}

  Node visit(const Node& original) {
    const Node node =
        arith::map_in_context(analyzer_, original, [&](const Node& inner) { return visit(inner); });
    if (!needs_lowering(node)) {
      return node;
    }
    switch (node.op()) {
    case Op::Likely: return node[0];
    case Op::FloorDiv:
    case Op::FloorMod: return lower_floor_division(node, original);
    case Op::QMultiplyShift: return lower_q_multiply_shift(node);
    case Op::QMultiplyShiftPerAxis: return lower_q_multiply_shift_per_axis(node);
    default: return lower_float_formula(node);
    }
  }

private:
  /// A formula that repeats an operand binds it, or nested formulas would grow exponentially.
  static Node once(const Node& value, Name hint, Prelude& prelude) {
    const bool is_leaf = is_empty(value.is(Op::Broadcast) ? value[0] : value);
    return is_leaf ? value : prelude.bind(value, hint);
  }

  bool is_at_least(const Node& value, int64_t least) {
    // Asking at every level of a deep chain would take quadratic time.
    constexpr uint32_t kMaxDepth = 32;
    return value.depth() <= kMaxDepth && analyzer_.bounds(value).lower >= least;
  }

  /// Bounds are taken from the `original` operands, which lowering has not obscured.
  Node lower_floor_division(const Node& node, const Node& original) {
    const bool wants_quotient = node.is(Op::FloorDiv);
    const Op truncating = wants_quotient ? Op::Div : Op::Mod;
    const int64_t divisor =
        as_integer(node[1].is(Op::Broadcast) ? node[1][0] : node[1]).value_or(0);
    if (node.type().is_integer() && divisor > 0 && std::has_single_bit(uint64_t(divisor))) {
      return wants_quotient ? binary(Op::Shr, node[0], std::countr_zero(uint64_t(divisor)))
                            : binary(Op::BitAnd, node[0], divisor - 1);
    }
    const bool positive_divisor = is_at_least(original[1], 0);
    if (!node.type().is_signed() || (positive_divisor && is_at_least(original[0], 0))) {
      return binary(truncating, node[0], node[1]);
    }
    Prelude prelude(names_);
    const Node a = wants_quotient ? once(node[0], "dividend", prelude) : node[0];
    const Node b = once(node[1], "divisor", prelude);
    const Node rest = prelude.bind(truncmod(a, b), "remainder");
    // Truncation went up where the remainder's sign is not the divisor's.
    const Node went_up = positive_divisor
                             ? lt(rest, 0)
                             : logical_and(ne(rest, 0), lt(binary(Op::BitXor, rest, b), 0));
    return prelude.then(wants_quotient ? truncdiv(a, b) - cast(node.type(), went_up)
                                       : rest + select(went_up, b, constant(node.type(), 0)));
  }

  /// `(x << left) * y`, shifted right by `right` with halves rounded up; all in int64.
  static Node scale(const Node& x, const Node& y, const Node& left, const Node& right,
                    Prelude& prelude) {
    const Node shift = once(arith::fold_constants(right), "shift", prelude);
    const Node product =
        binary(Op::Shl, converted(kInt64, x), arith::fold_constants(left)) * converted(kInt64, y);
    const Node half = binary(Op::Shl, constant(shift.type(), 1), shift - 1);
    return prelude.then(converted(kInt32, binary(Op::Shr, product + half, shift)));
  }

  Node lower_q_multiply_shift(const Node& node) {
    Prelude prelude(names_);
    const Node q = converted(kInt64, node[2]);
    const Node exponent = once(converted(kInt64, node[3]), "exponent", prelude);
    return scale(node[0], node[1], maximum(exponent, 0), q - minimum(exponent, 0), prelude);
  }

  Node lower_q_multiply_shift_per_axis(const Node& node) {
    Prelude prelude(names_);
    const Node left = converted(kInt64, node[2]);
    const Node right = converted(kInt64, node[3]) + converted(kInt64, node[4]);
    const Node shifts_left = converted(kBool, node[5]);
    return scale(node[0], node[1], select(shifts_left, left, constant(left.type(), 0)), right,
                 prelude);
  }

  FreshNames names_;
  arith::Analyzer analyzer_;
};

} // namespace

Node lower_intrinsics(const Node& function) {
  if (!any_node(function, needs_lowering)) {
    return function;
  }
  // The parameters' extents are evaluated by the caller's side, which takes them as written.
  return IntrinsicLowerer(function).visit(function).with_operand(0, function[0]);
}

} // namespace tirade::passes
