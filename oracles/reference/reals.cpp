#include "oracles/reference/reals.h"

#include "oracles/reference/integers.h"

#include <cmath>
#include <limits>

namespace tirade::reference {
namespace {

using ir::Op;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The narrow formats may be reached through float32, which rounds twice. A float64 `center` is
// itself rounded at each step, which doubles the distance to other correct results.
constexpr Format kHalf{11, -14, 65504, 0x1.01p-11, 0x1p-24};
constexpr Format kBrain{8, -126, 0x1.fep127, 0x1.01p-8, 0x1p-133};
constexpr Format kSingle{24, -126, 0x1.fffffep127, 0x1.0001p-24, 0x1p-149};
constexpr Format kDouble{53, -1022, 0x1.fffffffffffffp1023, 0x1.0001p-52, 0x1p-1074};

bool may_overflow(const Format& format, double size) {
  return !(size <= format.largest || size - format.largest < format.largest * format.unit / 4);
}

/// The exponent of the lowest set bit of a finite number other than zero.
int grain_of(double value) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(value);
  const int exponent = std::max(static_cast<int>((bits >> 52) & 0x7ff), 1);
  return exponent - 1075 + std::countr_zero(bits | kHiddenBit);
}

bool is_power_of_two(double value) { return std::bit_cast<uint64_t>(value) << 12 == 0; }

bool is_exact_zero(const Value& value) {
  return value.center == 0 && value.error == 0 && value.terms == 0;
}

/// No partial sum, in any order, is larger than all the positive terms or all the negative ones.
double sum_radius(const Format& format, const Value& sum) {
  const double peak = sum.magnitude / 2 + std::abs(sum.center) / 2 + sum.error;
  const double inner = (sum.terms - 2.0) * format.unit;
  if (may_overflow(format, peak * (1 + inner))) {
    return kInfinity;
  }
  // One bit short of a double, so that the rounding of `peak` itself cannot matter.
  if (sum.error == 0 && std::ilogb(peak) < sum.grain + std::min(format.precision, 52)) {
    return 0;
  }
  const double plain = inner * (sum.magnitude + sum.error);
  const double spread =
      sum.error + (inner < 0.5 ? std::min(plain, inner * peak / (1 - inner)) : plain);
  return spread + format.unit * (std::abs(sum.center) + spread);
}

Value negated(Value value) {
  value.set_natural(-value.natural());
  value.center = -value.center;
  return value;
}

Event divide_reals(const Format& format, const Value& a, const Value& b, Value& result) {
  const double natural = round_to(format, a.natural() / b.natural());
  const double center = a.center / b.center;
  const double above = radius(format, a);
  const double below = radius(format, b);
  const double least = std::abs(b.center) - below;
  if (below == 0 && least == 0) {
    result = exact_real(natural);
    return Event::NotFinite;
  }
  if (least <= 0 || may_overflow(format, 1 / least)) {
    return estimate(format, natural, center, kInfinity, 0, result);
  }
  // Only a power of two has an exact reciprocal.
  const bool is_exact = above == 0 && below == 0 && natural * b.center == a.center &&
                        (is_power_of_two(b.center) || a.center == 0);
  if (is_exact) {
    return estimate(format, natural, center, 0, 0, result);
  }
  const double spread = (above + std::abs(center) * below) / least;
  return estimate(format, natural, center, spread + (std::abs(a.center) + above) * format.tiny, 2,
                  result);
}

void extreme_of_reals(Op op, const Format& format, const Value& a, const Value& b, Value& result) {
  const Interval x = interval_of(format, a);
  const Interval y = interval_of(format, b);
  const bool is_min = op == Op::Min;
  const Value& chosen = (is_min ? a.natural() < b.natural() : a.natural() > b.natural()) ? a : b;
  const auto pick = [&](double p, double q) { return is_min ? std::min(p, q) : std::max(p, q); };
  result = x.high < y.low || y.high < x.low
               ? chosen
               : real_within(chosen.natural(), {pick(x.low, y.low), pick(x.high, y.high)});
  result.is_computed = true;
}

void compare_reals(Op op, const Format& format, const Value& a, const Value& b, Value& result) {
  const Interval x = interval_of(format, a);
  const Interval y = interval_of(format, b);
  result = {holds(op, a.natural(), b.natural()) ? 1 : 0};
  const bool is_exact = x.low == x.high && y.low == y.high;
  const bool overlaps = x.high >= y.low && y.high >= x.low;
  const bool is_open = op == Op::Eq || op == Op::Ne
                           ? overlaps
                           : holds(op, x.low, y.high) != holds(op, x.high, y.low);
  if (is_open && !is_exact) {
    result.trust = Trust::Uncompared;
  }
}

void classify_real(Op op, const Format& format, const Value& a, Value& result) {
  const double value = a.natural();
  const bool answer = op == Op::IsNan   ? std::isnan(value)
                      : op == Op::IsInf ? std::isinf(value)
                                        : std::isfinite(value);
  result = {answer ? 1 : 0};
  if (std::isinf(radius(format, a))) {
    result.trust = Trust::Uncompared;
  }
}

Event fused_multiply_add(const Format& format, const Value& a, const Value& b, const Value& c,
                         Value& result) {
  Value product;
  const Event first = multiply_reals(format, a, b, product);
  const Event second = add_reals(format, product, c, result);
  result.distrust(product.trust);
  if (first == Event::None && second == Event::None) {
    result.set_natural(round_to(format, std::fma(a.natural(), b.natural(), c.natural())));
  }
  return std::max(first, second);
}

} // namespace

const Format& format_of(ir::Type type) {
  if (type.bits == 16) {
    return type.kind == ir::TypeKind::BFloat ? kBrain : kHalf;
  }
  return type.bits == 32 ? kSingle : kDouble;
}

double round_to(const Format& format, double value) {
  if (&format == &kSingle) {
    return static_cast<float>(value);
  }
  if (&format == &kDouble || value == 0 || !std::isfinite(value)) {
    return value;
  }
  const int last_place = std::max(std::ilogb(value), format.min_exponent) - format.precision + 1;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  return std::abs(rounded) > format.largest ? std::copysign(kInfinity, value) : rounded;
}

Value rounded_real(const Format& format, double value) {
  Value result = exact_real(round_to(format, value));
  if (std::isfinite(result.center) && result.center != value) {
    result.center = value;
    result.error = std::abs(value) * format.unit + format.tiny;
  }
  return result;
}

double radius(const Format& format, const Value& value) {
  return value.terms == 0 ? value.error : sum_radius(format, value);
}

int grain_of_terms(const Value& value) {
  return value.terms ? value.grain : grain_of(value.center);
}

Interval interval_of(const Format& format, const Value& value) {
  const double spread = radius(format, value);
  return std::isinf(spread) ? Interval{-kInfinity, kInfinity}
                            : Interval{value.center - spread, value.center + spread};
}

Event estimate(const Format& format, double natural, double center, double spread, double roundings,
               Value& result) {
  result = exact_real(natural);
  result.is_computed = true;
  if (!std::isfinite(natural)) {
    return Event::NotFinite;
  }
  const double size = std::abs(center) + spread;
  if (may_overflow(format, size * (1 + std::max(roundings - 1, 0.0) * format.unit))) {
    result.trust = Trust::Uncompared;
    return Event::None;
  }
  result.center = center;
  result.error = spread;
  if (roundings > 0) {
    const double relative = roundings * format.unit;
    result.error += size * relative * (1 + relative);
    // Arithmetic on a subnormal double is very slow, and most numbers are far from needing it.
    result.error +=
        size > 0x1p-900 ? std::max(format.tiny, 0x1p-1000) * roundings : format.tiny * roundings;
  }
  return Event::None;
}

Value real_within(double natural, Interval interval) {
  Value result = exact_real(natural);
  result.is_computed = true;
  if (interval.low == interval.high) {
    return result;
  }
  if (!std::isfinite(interval.high - interval.low)) {
    result.trust = std::isnan(natural) ? Trust::Disputed : Trust::Uncompared;
    return result;
  }
  result.center = interval.low / 2 + interval.high / 2;
  result.error = std::max(interval.high - result.center, result.center - interval.low);
  return result;
}

Event add_reals(const Format& format, const Value& a, const Value& b, Value& result) {
  const double natural = round_to(format, a.natural() + b.natural());
  if (!std::isfinite(natural)) [[unlikely]] {
    result = exact_real(natural);
    const bool was_infinite = std::isinf(a.natural()) || std::isinf(b.natural());
    return was_infinite && std::isinf(natural) ? Event::None : Event::NotFinite;
  }
  if (is_exact_zero(a) || is_exact_zero(b)) {
    result = is_exact_zero(a) ? b : a;
  } else {
    const auto terms = [](const Value& v) { return uint64_t{std::max(v.terms, 1U)}; };
    const auto magnitude = [](const Value& v) {
      return v.terms ? v.magnitude : std::abs(v.center);
    };
    const uint64_t count = terms(a) + terms(b);
    result = {.center = a.center + b.center,
              .error = count > UINT32_MAX ? kInfinity : a.error + b.error,
              .magnitude = magnitude(a) + magnitude(b),
              .terms = static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX)),
              .grain = static_cast<int16_t>(std::min(grain_of_terms(a), grain_of_terms(b)))};
  }
  result.set_natural(natural);
  result.is_computed = true;
  return Event::None;
}

Event multiply_reals(const Format& format, const Value& a, const Value& b, Value& result) {
  const double natural = round_to(format, a.natural() * b.natural());
  const double center = a.center * b.center;
  const double left = radius(format, a);
  const double right = radius(format, b);
  const double spread = std::abs(a.center) * right + (std::abs(b.center) + right) * left;
  const bool has_zero = (a.center == 0 && left == 0) || (b.center == 0 && right == 0);
  // A double holds the whole product of two narrower floats.
  const bool is_exact =
      has_zero || (left == 0 && right == 0 && natural == center &&
                   (&format != &kDouble ||
                    (std::abs(center) > 0x1p-900 && std::fma(a.center, b.center, -center) == 0)));
  const int factors = a.factors + b.factors;
  const Event event = estimate(format, natural, center, spread, is_exact ? 0 : 1 + factors, result);
  if (is_exact && !has_zero) {
    result.factors = factors + (is_power_of_two(a.center) || is_power_of_two(b.center) ? 0 : 1);
  }
  return event;
}

Event real_operation(Op op, const Format& format, const Value& a, const Value& b, const Value& c,
                     Value& result) {
  switch (op) {
  case Op::Add: return add_reals(format, a, b, result);
  case Op::Sub: return add_reals(format, a, negated(b), result);
  case Op::Mul: return multiply_reals(format, a, b, result);
  case Op::Div: return divide_reals(format, a, b, result);
  case Op::Fma: return fused_multiply_add(format, a, b, c, result);
  case Op::Min:
  case Op::Max: extreme_of_reals(op, format, a, b, result); return Event::None;
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le:
  case Op::Gt:
  case Op::Ge: compare_reals(op, format, a, b, result); return Event::None;
  case Op::IsNan:
  case Op::IsInf:
  case Op::IsFinite: classify_real(op, format, a, result); return Event::None;
  default: return real_function(op, format, a, b, result);
  }
}

} // namespace tirade::reference
