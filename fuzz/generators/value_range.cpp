#include "fuzz/generators/value_range.h"

#include <algorithm>
#include <cmath>

namespace tirade::fuzz {
namespace {

using ir::Op;

/// The smallest magnitude that we expect of a float that is known not to be zero.
constexpr double kLeastNonzeroFloat = 1.0 / 64;

ValueRange span_of(std::initializer_list<double> values) {
  return {std::min(values), std::max(values)};
}

ValueRange product_range(ValueRange a, ValueRange b) {
  return span_of({a.lower * b.lower, a.lower * b.upper, a.upper * b.lower, a.upper * b.upper});
}

ValueRange quotient_range(Op op, ir::Type type, ValueRange a, ValueRange b) {
  if (b.lower <= 0 && b.upper >= 0) {
    const double most = a.magnitude() / (type.is_float() ? kLeastNonzeroFloat : 1);
    return {a.lower >= 0 && b.lower >= 0 ? 0 : -most, most};
  }
  const ValueRange exact =
      span_of({a.lower / b.lower, a.lower / b.upper, a.upper / b.lower, a.upper / b.upper});
  if (type.is_float()) {
    return exact;
  }
  return op == Op::FloorDiv ? ValueRange{std::floor(exact.lower), std::floor(exact.upper)}
                            : ValueRange{std::trunc(exact.lower), std::trunc(exact.upper)};
}

ValueRange remainder_range(Op op, ir::Type type, ValueRange a, ValueRange b) {
  if (a.lower >= 0 && a.upper < b.lower) {
    return a;
  }
  if (op == Op::FloorMod) {
    return {std::min(b.lower + 1, 0.0), std::max(b.upper - 1, 0.0)};
  }
  const double most = std::max(b.magnitude() - (type.is_float() ? 0 : 1), 0.0);
  return {std::clamp(a.lower, -most, 0.0), std::clamp(a.upper, 0.0, most)};
}

ValueRange bitwise_range(Op op, ValueRange a, ValueRange b) {
  if (op == Op::BitAnd && (a.lower >= 0 || b.lower >= 0)) {
    return {0, std::min(a.lower >= 0 ? a.upper : b.upper, b.lower >= 0 ? b.upper : a.upper)};
  }
  const ValueRange both = hull(a, b);
  int bits = 0;
  std::frexp(std::max(both.upper, -both.lower - 1), &bits);
  const double power = std::ldexp(1, bits);
  return {both.lower < 0 ? -power : 0, power - 1};
}

ValueRange powers_of_two(ValueRange exponents) {
  const auto power = [](double exponent) {
    return std::ldexp(1, static_cast<int>(std::clamp(exponent, 0.0, 64.0)));
  };
  return {power(exponents.lower), power(exponents.upper)};
}

} // namespace

bool ValueRange::fits(ir::Type type) const {
  const ValueRange whole = range_of_type(type);
  // A double cannot tell the ends of a 64-bit type from their neighbours outside it.
  if (type.is_integer() && type.bits == 64 && magnitude() >= whole.upper) {
    return false;
  }
  return within(whole.lower, whole.upper);
}

ValueRange exactly(double value) { return {value, value}; }

ValueRange from_to(int64_t first, int64_t last) {
  return {static_cast<double>(first), static_cast<double>(last)};
}

ValueRange range_of_type(ir::Type type) {
  if (type.is_float()) {
    const double most = type.element() == ir::kFloat16 ? 65504 : type.bits < 64 ? 3e38 : 1e150;
    return {-most, most};
  }
  const double values = std::ldexp(1, type.bits);
  return type.is_signed() ? ValueRange{-values / 2, values / 2 - 1} : ValueRange{0, values - 1};
}

ValueRange range_of_tensor(const ir::Tensor& tensor) {
  ValueRange range = exactly(tensor.size() > 0 ? tensor.real(0) : 0);
  bool nonzero = true;
  for (size_t index = 0; index < tensor.size(); ++index) {
    const double value = tensor.real(index);
    range = hull(range, exactly(value));
    nonzero = nonzero && value != 0;
  }
  return {range.lower, range.upper, nonzero};
}

ValueRange hull(ValueRange a, ValueRange b) {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper),
          !a.may_be_zero() && !b.may_be_zero()};
}

ValueRange intersection(ValueRange a, ValueRange b) {
  return {std::max(a.lower, b.lower), std::min(a.upper, b.upper), a.nonzero || b.nonzero};
}

ValueRange unary_range(Op op, ir::Type type, ValueRange a) {
  switch (op) {
  case Op::Abs: return {std::max({a.lower, -a.upper, 0.0}), a.magnitude(), a.nonzero};
  case Op::BitNot: {
    const double all_ones = type.is_signed() ? -1 : range_of_type(type).upper;
    return {all_ones - a.upper, all_ones - a.lower};
  }
  case Op::Floor:
  case Op::Ceil:
  case Op::Trunc:
  case Op::Round:
  case Op::NearbyInt: return {std::floor(a.lower), std::ceil(a.upper)};
  case Op::Popcount: return from_to(0, type.bits);
  case Op::Clz: return from_to(0, type.bits - 1);
  case Op::Sqrt: return {0, std::sqrt(a.magnitude())};
  case Op::Rsqrt: return {0, 1 / std::sqrt(std::max(a.lower, kLeastNonzeroFloat))};
  case Op::Exp:
  case Op::Exp2:
  case Op::Exp10: return {0, powers_of_two(exactly(a.upper * 10 / 3 + 1)).upper};
  case Op::Sinh:
  case Op::Cosh: {
    const double most = powers_of_two(exactly(a.magnitude() * 1.5 + 1)).upper;
    return {op == Op::Cosh ? 1 : -most, most};
  }
  case Op::Sigmoid: return {0, 1};
  case Op::Sin:
  case Op::Cos:
  case Op::Tanh:
  case Op::Erf: return {-1, 1};
  case Op::Asin:
  case Op::Acos:
  case Op::Atan: return {-4, 4};
  // These hold for the operands that the generators give them.
  case Op::Tan:
  case Op::Log:
  case Op::Log2:
  case Op::Log10:
  case Op::Log1p:
  case Op::Asinh:
  case Op::Acosh:
  case Op::Atanh: return {-16, 16};
  default: return range_of_type(type);
  }
}

ValueRange binary_range(Op op, ir::Type type, ValueRange a, ValueRange b) {
  switch (op) {
  case Op::Add: return {a.lower + b.lower, a.upper + b.upper};
  case Op::Sub: return {a.lower - b.upper, a.upper - b.lower};
  case Op::Mul: return product_range(a, b);
  case Op::Div:
  case Op::FloorDiv: return quotient_range(op, type, a, b);
  case Op::Mod:
  case Op::Fmod:
  case Op::FloorMod: return remainder_range(op, type, a, b);
  case Op::Min: return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
  case Op::Max: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return bitwise_range(op, a, b);
  case Op::Shl: return product_range(a, powers_of_two(b));
  case Op::Shr: return quotient_range(Op::FloorDiv, type, a, powers_of_two(b));
  case Op::CopySign: return {-a.magnitude(), a.magnitude()};
  case Op::NextAfter: return hull(a, b);
  case Op::Hypot: return {0, a.magnitude() + b.magnitude()};
  case Op::Atan2: return {-4, 4};
  case Op::Pow: {
    double most = 1;
    for (int factor = 0; factor < std::min(b.magnitude(), 64.0); ++factor) {
      most *= std::max(a.magnitude(), 2.0);
    }
    return {a.lower < 0 ? -most : 0, most};
  }
  default: return range_of_type(type);
  }
}

} // namespace tirade::fuzz
