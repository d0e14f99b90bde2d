// The operators of integers and of floats.
#include "fuzz/generators/expression_parts.h"

#include <algorithm>

namespace tirade::fuzz {
namespace {

using ir::Node;
using ir::Op;

Node binary_operation(Draft& draft, Op op, ir::Type type, int size) {
  const int share = first_share(draft, size);
  const Node a = random_value(draft, type, share);
  const bool literal = share == size - 1 && draft.choices.percent(35);
  const Node b =
      literal ? operand_literal(draft, type) : random_value(draft, type, size - 1 - share);
  return draft.choices.percent(20) ? combine(draft, op, b, a) : combine(draft, op, a, b);
}

Node shift_operation(Draft& draft, ir::Type type, int size) {
  Choices& choices = draft.choices;
  const Op op = choices.pick({Op::Shr, Op::Shl});
  const int share = choices.percent(40) ? first_share(draft, size) : size - 1;
  const Node value = random_value(draft, type, share);
  const int64_t limit = choices.percent(25) ? type.bits : 5;
  const Node count = share < size - 1 || choices.percent(20)
                         ? confine(draft, random_value(draft, type, size - 1 - share), limit)
                         : ir::constant(type, limit - 1 - choices.between(0, 4));
  return combine(draft, op, value, count);
}

Node bit_count(Draft& draft, ir::Type type, int size) {
  const ir::Type own = random_type(draft).with_lanes(type.lanes);
  Node value = random_value(draft, own.is_integer() ? own : type, size - 1);
  // TVM's parser gives `clz` a scalar type, whatever its operand.
  if (type.is_vector() || !draft.choices.percent(50)) {
    return convert(draft, ir::unary(Op::Popcount, value), type.element());
  }
  if (range_of(draft.scope, value).may_be_zero()) {
    value = with_constant(draft, Op::BitOr, value, 1);
  }
  return convert(draft, ir::unary(Op::Clz, value), type.element());
}

/// A product in fixed point, as quantized networks have.
Node fixed_point_product(Draft& draft, ir::Type type, int size) {
  Choices& choices = draft.choices;
  const ir::Type word = ir::kInt32.with_lanes(type.lanes);
  const Node value = clamp_into(draft, random_value(draft, word, size - 1), -1e6, 1e6);
  const int64_t point = choices.pick({31, 31, 31, 30, 28, 16, 8});
  const int64_t one = int64_t{1} << point;
  const int64_t scale = std::min<int64_t>(
      choices.pick({one / 2, one, one - 1, one / 4, one / 3, one / 5 * 4, -one / 2}), INT32_MAX);
  const Node multiplier = ir::constant(word, scale);
  const auto shift = [&](int64_t extent) {
    return choices.percent(25) ? confine(draft, random_index(draft, word, 0), extent)
                               : ir::constant(word, choices.between(0, extent - 1));
  };
  Node product;
  if (choices.percent(20) && !type.is_vector()) {
    const Node left = shift(3);
    const Node right = shift(6);
    product = Node(Op::QMultiplyShiftPerAxis, {value, multiplier, left, right, ir::int32(point),
                                               ir::boolean(!ir::is_constant(left, 0)),
                                               ir::boolean(!ir::is_constant(right, 0))});
  } else {
    const Node amount = choices.percent(25) ? shift(4) : ir::constant(word, choices.between(-6, 3));
    product = Node(Op::QMultiplyShift, {value, multiplier, ir::constant(word, point), amount});
  }
  return convert(draft, product, type.element());
}

Node integer_unary(Draft& draft, Op op, ir::Type type, int size) {
  const Node value = random_value(draft, type, size - 1);
  const bool defined =
      op != Op::Abs || unary_range(op, type, range_of(draft.scope, value)).fits(type);
  return ir::unary(defined ? op : Op::BitNot, value);
}

/// Takes the bits of an exactly known value, since those of a rounded one are not promised.
Node reinterpreted_integer(Draft& draft, ir::Type type, int size) {
  ir::Type from = type;
  from.kind = type.is_signed() ? ir::TypeKind::UInt : ir::TypeKind::Int;
  if (type.bits >= 16 && draft.choices.percent(40)) {
    from.kind = ir::TypeKind::Float;
    const Node loaded = load_of_type(draft, from, size - 1);
    return ir::reinterpret(type, loaded ? loaded : random_literal(draft.choices, from));
  }
  return ir::reinterpret(type, random_value(draft, from, size - 1));
}

Node float_unary(const Draft& draft, Op op, const Node& value) {
  const bool refused = op == Op::Abs && value.type().kind == ir::TypeKind::BFloat &&
                       draft.profile.dialect == script::Dialect::Tvm19;
  return refused ? value : ir::unary(op, value);
}

/// A function of one float, and an interval on which it is finite and well conditioned.
struct FloatFunction {
  Op op;
  double lower, upper;
};

constexpr FloatFunction kFloatFunctions[] = {
    {Op::Sqrt, 0, 4096},      {Op::Exp, -4, 4},           {Op::Exp2, -4, 4},
    {Op::Exp10, -3, 3},       {Op::Log, 0.25, 4096},      {Op::Log2, 0.25, 4096},
    {Op::Log10, 0.25, 4096},  {Op::Log1p, -0.75, 4096},   {Op::Rsqrt, 0.25, 4096},
    {Op::Sin, -512, 512},     {Op::Cos, -512, 512},       {Op::Tan, -1.25, 1.25},
    {Op::Asin, -1, 1},        {Op::Acos, -1, 1},          {Op::Atan, -4096, 4096},
    {Op::Sinh, -8, 8},        {Op::Cosh, -8, 8},          {Op::Tanh, -4096, 4096},
    {Op::Asinh, -4096, 4096}, {Op::Acosh, 1, 4096},       {Op::Atanh, -0.875, 0.875},
    {Op::Erf, -4096, 4096},   {Op::Sigmoid, -4096, 4096},
};

Node float_function(Draft& draft, ir::Type type, int size) {
  const FloatFunction function = draft.choices.pick(kFloatFunctions);
  Node value = random_value(draft, type, size - 1);
  const ValueRange range = range_of(draft.scope, value);
  // Clamping alone would send most values to an end of the interval.
  if (function.lower >= 0 && range.lower < 0) {
    value = float_unary(draft, Op::Abs, value);
  } else if (range.magnitude() > 2 * function.upper) {
    value = spelled(draft, Op::Mul, {value, ir::real_constant(type, 0.125)});
  }
  return ir::unary(function.op, clamp_into(draft, value, function.lower, function.upper));
}

Node float_division(Draft& draft, Op op, ir::Type type, int size) {
  if (!draft.features.has(Feature::VariableDivisors) || !draft.choices.percent(60)) {
    const Node dividend = random_value(draft, type, size - 1);
    return combine(draft, op, dividend,
                   ir::real_constant(type, draft.choices.pick({2.0, 4.0, 0.5, -2.0, 3.0, 1.0})));
  }
  const int share = first_share(draft, size);
  const Node dividend = random_value(draft, type, share);
  Node divisor = random_value(draft, type, size - 1 - share);
  if (range_of(draft.scope, divisor).may_be_zero()) {
    divisor = with_constant(draft, Op::Add, float_unary(draft, Op::Abs, divisor), 1);
  }
  return combine(draft, op, dividend, divisor);
}

Node float_power(Draft& draft, ir::Type type, int size) {
  const Node base = clamp_into(draft, random_value(draft, type, size - 1), -16, 16);
  if (!draft.choices.percent(40)) {
    return combine(draft, Op::Pow, base, ir::constant(type, draft.choices.pick({2, 3, 1, 0})));
  }
  const Node exponent = clamp_into(draft, random_value(draft, type, 0), -2, 3);
  return combine(draft, Op::Pow, clamp_into(draft, base, 0.5, 16), exponent);
}

Node multiply_add(Draft& draft, ir::Type type, int size) {
  const Node product = binary_operation(draft, Op::Mul, type, size);
  const Node sum = combine(draft, Op::Add, product, random_value(draft, type, 0));
  const bool fuses = product.is(Op::Mul) && sum.is(Op::Add) &&
                     draft.profile.semantics == reference::Semantics::Builtin;
  return fuses ? Node(Op::Fma, {product[0], product[1], sum[1]}) : sum;
}

Node float_pair_function(Draft& draft, ir::Type type, int size) {
  // TVM cannot compile `fmod` for a CPU, and a failing case is costly.
  const int remainder = draft.profile.semantics == reference::Semantics::Tvm ? 1 : 20;
  switch (draft.choices.weighted({40, 20, 20, 20, 10, 20, remainder})) {
  case 0: return float_power(draft, type, size);
  case 1: return multiply_add(draft, type, size);
  case 2: return binary_operation(draft, Op::CopySign, type, size);
  case 3: return binary_operation(draft, Op::Hypot, type, size);
  case 4: return binary_operation(draft, Op::NextAfter, type, size);
  case 5: return binary_operation(draft, Op::Atan2, type, size);
  default: return float_division(draft, Op::Fmod, type, size);
  }
}

} // namespace

Node integer_operation(Draft& draft, ir::Type type, int size) {
  Choices& choices = draft.choices;
  const Features& features = draft.features;
  const int division =
      features.weight(Feature::FloorDivision, 6) + features.weight(Feature::TruncatingDivision, 5);
  switch (choices.weighted(
      {10, 6, division, features.weight(Feature::MinMax, 5), features.weight(Feature::MinMax, 1),
       features.weight(Feature::BitOperators, 7), features.weight(Feature::BitOperators, 2),
       features.weight(Feature::Shifts, 7), features.weight(Feature::BitCounts, 6),
       features.weight(Feature::FixedPoint, 7), features.weight(Feature::Reinterprets, 5)})) {
  case 0:
    return binary_operation(draft, choices.pick({Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul}),
                            type, size);
  case 1: return random_index(draft, type, size);
  case 2: {
    const int share = choices.percent(25) ? first_share(draft, size) : size - 1;
    return random_division(draft, random_value(draft, type, share), size - 1 - share);
  }
  case 3: return binary_operation(draft, choices.pick({Op::Min, Op::Max}), type, size);
  case 4: return integer_unary(draft, Op::Abs, type, size);
  case 5:
    return binary_operation(draft, choices.pick({Op::BitAnd, Op::BitOr, Op::BitXor}), type, size);
  case 6: return integer_unary(draft, Op::BitNot, type, size);
  case 7: return shift_operation(draft, type, size);
  case 8: return bit_count(draft, type, size);
  case 9: return fixed_point_product(draft, type, size);
  default: return reinterpreted_integer(draft, type, size);
  }
}

Node float_operation(Draft& draft, ir::Type type, int size) {
  Choices& choices = draft.choices;
  const Features& features = draft.features;
  switch (choices.weighted({12, 2, features.weight(Feature::MinMax, 4),
                            features.weight(Feature::Rounding, 6),
                            features.weight(Feature::Transcendentals, 4),
                            features.weight(Feature::Transcendentals, 2)})) {
  case 0: return binary_operation(draft, choices.pick({Op::Add, Op::Sub, Op::Mul}), type, size);
  case 1: return float_division(draft, Op::Div, type, size);
  case 2: return binary_operation(draft, choices.pick({Op::Min, Op::Max}), type, size);
  case 3: {
    const Op op = choices.pick({Op::Abs, Op::Floor, Op::Ceil, Op::Trunc, Op::Round, Op::NearbyInt});
    return float_unary(draft, op, random_value(draft, type, size - 1));
  }
  case 4: return float_function(draft, type, size);
  default: return float_pair_function(draft, type, size);
  }
}

} // namespace tirade::fuzz
