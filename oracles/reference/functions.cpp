#include "compiler/ir/error.h"
#include "oracles/reference/reals.h"

#include <climits>
#include <cmath>
#include <limits>
#include <numbers>

// The mathematical library. Errors are counted in roundings, and cover both the C library and the
// formulas that compilers put in its place.
namespace tirade::reference {
namespace {

using ir::Op;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

double apply_function(Op op, double x, double y) {
  switch (op) {
  case Op::Abs: return std::abs(x);
  case Op::Exp: return std::exp(x);
  case Op::Exp2: return std::exp2(x);
  case Op::Exp10: return std::pow(10.0, x);
  case Op::Log: return std::log(x);
  case Op::Log2: return std::log2(x);
  case Op::Log10: return std::log10(x);
  case Op::Log1p: return std::log1p(x);
  case Op::Sqrt: return std::sqrt(x);
  case Op::Rsqrt: return 1 / std::sqrt(x);
  case Op::Sin: return std::sin(x);
  case Op::Cos: return std::cos(x);
  case Op::Tan: return std::tan(x);
  case Op::Asin: return std::asin(x);
  case Op::Acos: return std::acos(x);
  case Op::Atan: return std::atan(x);
  case Op::Sinh: return std::sinh(x);
  case Op::Cosh: return std::cosh(x);
  case Op::Tanh: return std::tanh(x);
  case Op::Asinh: return std::asinh(x);
  case Op::Acosh: return std::acosh(x);
  case Op::Atanh: return std::atanh(x);
  case Op::Erf: return std::erf(x);
  case Op::Sigmoid: return 1 / (1 + std::exp(-x));
  case Op::Floor: return std::floor(x);
  case Op::Ceil: return std::ceil(x);
  case Op::Trunc: return std::trunc(x);
  case Op::Round:
  case Op::NearbyInt: return std::nearbyint(x);
  case Op::Pow: return std::pow(x, y);
  case Op::Atan2: return std::atan2(x, y);
  case Op::Hypot: return std::hypot(x, y);
  case Op::CopySign: return std::copysign(x, y);
  case Op::Fmod: return std::fmod(x, y);
  default: throw ir::InternalError("reference-float-operator", std::string(ir::info(op).name));
  }
}

bool spans_zero(Interval x) { return x.low <= 0 && x.high >= 0; }
bool is_point(Interval x) { return x.low == x.high; }

/// Whether a pole, a jump or the edge of the domain may lie between correct operands.
bool may_break(Op op, Interval x, Interval y) {
  switch (op) {
  case Op::Tan: return !is_point(x) && (x.high - x.low > 1 || std::tan(x.low) > std::tan(x.high));
  case Op::Pow: return x.low < 0 && (!is_point(y) || (spans_zero(x) && y.low < 0));
  case Op::Atan2: return spans_zero(x) && y.low <= 0 && !(is_point(x) && is_point(y));
  case Op::Fmod:
    return !(is_point(x) && is_point(y)) &&
           (spans_zero(y) || std::trunc(x.low / y.low) != std::trunc(x.high / y.high) ||
            std::trunc(x.low / y.high) != std::trunc(x.high / y.low));
  default: return false;
  }
}

/// The range of the function over its operands' intervals. But for sine and cosine, each is
/// monotonic in each operand on either side of zero.
Interval function_range(Op op, Interval x, Interval y, double center) {
  if (is_point(x) && is_point(y)) {
    return {center, center};
  }
  if (op == Op::Sin || op == Op::Cos) {
    return {center - (x.high - x.low) / 2, center + (x.high - x.low) / 2};
  }
  Interval range{center, center};
  bool broken = may_break(op, x, y);
  for (const double first : {x.low, x.high, std::clamp(0.0, x.low, x.high)}) {
    for (const double second : {y.low, y.high, std::clamp(0.0, y.low, y.high)}) {
      const double value = apply_function(op, first, second);
      broken = broken || std::isnan(value);
      range = {std::min(range.low, value), std::max(range.high, value)};
      if (is_point(y)) {
        break;
      }
    }
  }
  return broken ? Interval{-kUnbounded, kUnbounded} : range;
}

struct Inaccuracy {
  double roundings = 0;
  double absolute = 0;
};

Inaccuracy inaccuracy(Op op, const Format& format, double operand_size, double result_size) {
  // The narrow formats call the float32 library, and round its result.
  const double library = format.precision < 24 ? 1.25 : 8;
  switch (op) {
  case Op::Sqrt: return {1};
  case Op::Rsqrt: return {3};
  case Op::Tan: return {2 * library + 1};
  // As exp(x * ln 10), where TVM's ln 10 has ten digits.
  case Op::Exp10:
    return {library + 2 * std::numbers::ln10 * operand_size, 1e-11 * operand_size * result_size};
  // These go through exp, which may overflow first, or cancel near zero.
  case Op::Sigmoid: return {library + 2, 2 / format.largest};
  case Op::Sinh:
  case Op::Cosh:
    return {library + 2, 2 * result_size >= format.largest ? kUnbounded : library * format.unit};
  case Op::Tanh:
  case Op::Atanh: return {library + 4, 4 * format.unit};
  default: return {library};
  }
}

/// The functions whose result is a number of the format, with no rounding.
bool is_exact_function(Op op) {
  return op == Op::Abs || op == Op::CopySign || op == Op::Fmod ||
         (op >= Op::Floor && op <= Op::NearbyInt);
}

Event exact_function_event(Op op, const Value& a, const Value& b, Interval x) {
  if (op == Op::Round && (std::round(x.low) != std::nearbyint(x.low) ||
                          std::round(x.high) != std::nearbyint(x.high))) {
    return Event::RoundingTie;
  }
  const bool reads_sign = op == Op::CopySign && b.natural() == 0 && b.is_computed;
  return reads_sign && a.natural() != 0 ? Event::SignOfZero : Event::None;
}

Event next_after(const Format& format, const Value& a, const Value& b, Value& result) {
  const double from = a.natural();
  const double to = b.natural();
  if (!std::isfinite(from) || std::isnan(to) || from == to) {
    result = exact_real(std::isnan(from) ? from : to);
  } else {
    const double direction = to > from ? 1 : -1;
    // Below a power of two, numbers lie twice as close.
    const double side = std::nextafter(from, to);
    const int exponent = std::max(side == 0 ? INT_MIN : std::ilogb(side), format.min_exponent);
    result =
        exact_real(round_to(format, from + std::ldexp(direction, exponent - format.precision + 1)));
  }
  if (radius(format, a) != 0 || radius(format, b) != 0) {
    result.trust = Trust::Uncompared;
  }
  return std::isfinite(from) && std::isfinite(result.center) ? Event::None : Event::NotFinite;
}

} // namespace

Event real_function(Op op, const Format& format, const Value& a, const Value& b, Value& result) {
  if (op == Op::NextAfter) {
    return next_after(format, a, b, result);
  }
  const bool is_binary = op >= Op::Pow;
  const double natural = round_to(format, apply_function(op, a.natural(), b.natural()));
  if (!std::isfinite(a.natural()) || (is_binary && !std::isfinite(b.natural()))) {
    result = exact_real(natural);
    const bool is_safe = (op == Op::Abs || op == Op::Exp) && !std::isnan(natural);
    return is_safe ? Event::None : Event::NotFinite;
  }
  const Interval x = interval_of(format, a);
  const Interval y = is_binary ? interval_of(format, b) : Interval{0, 0};
  const double center = apply_function(op, a.center, b.center);
  Interval range = function_range(op, x, y, center);
  if (op == Op::CopySign && spans_zero(y) && !is_point(y)) {
    range.high = std::max(-x.low, x.high);
    range.low = -range.high;
  }
  if (is_exact_function(op)) {
    result = real_within(natural, range);
    return std::isnan(natural) ? Event::NotFinite : exact_function_event(op, a, b, x);
  }
  if (op == Op::Sqrt && is_point(x) && std::fma(natural, natural, -a.center) == 0) {
    return estimate(format, natural, center, 0, 0, result);
  }
  const double spread = std::max(range.high - center, center - range.low);
  const Inaccuracy error =
      inaccuracy(op, format, std::max(-x.low, x.high), std::abs(center) + spread);
  const Event event =
      estimate(format, natural, center, spread + error.absolute, error.roundings, result);
  const bool reads_sign = op == Op::Atan2 && a.natural() == 0 && b.natural() <= 0 &&
                          (a.is_computed || (b.natural() == 0 && b.is_computed));
  return reads_sign ? Event::SignOfZero : event;
}

} // namespace tirade::reference
