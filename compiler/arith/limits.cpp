#include "compiler/arith/limits.h"

#include "compiler/ir/build.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tirade::arith {

using ir::Op;

namespace {

constexpr Wide kSaturated = Wide{1} << 100;
constexpr Wide kLargestStride = Wide{1} << 62;

bool is_small(Wide value) { return magnitude(value) < kLargestStride; }

/// For a function that is monotonic in each argument.
Limits over_corners(Limits a, Limits b, Wide (*function)(Wide, Wide)) {
  const auto [lower, upper] = std::minmax({function(a.lower, b.lower), function(a.lower, b.upper),
                                           function(a.upper, b.lower), function(a.upper, b.upper)});
  return {lower, upper};
}

Limits quotient_limits(Op op, Limits a, Limits b) {
  const auto divide = op == Op::Div ? +[](Wide x, Wide y) { return x / y; } : floor_div;
  const Limits positive{std::max<Wide>(b.lower, 1), std::max<Wide>(b.upper, 1)};
  const Limits negative{std::min<Wide>(b.lower, -1), std::min<Wide>(b.upper, -1)};
  return join(over_corners(a, b.upper > 0 ? positive : negative, divide),
              over_corners(a, b.lower < 0 ? negative : positive, divide));
}

Limits remainder_limits(Op op, Limits a, Limits b) {
  if (const Limits times = quotient_limits(op == Op::Mod ? Op::Div : Op::FloorDiv, a, b);
      b.is_single() && times.is_single()) {
    return {a.lower - times.lower * b.lower, a.upper - times.lower * b.lower};
  }
  if (op == Op::Mod) {
    const Wide most = std::max<Wide>({-b.lower, b.upper, 1}) - 1;
    return {std::clamp<Wide>(a.lower, -most, 0), std::clamp<Wide>(a.upper, 0, most)};
  }
  const Wide most = std::max<Wide>(b.upper - 1, 0);
  return {std::min<Wide>(b.lower + 1, 0), a.lower >= 0 ? std::min(most, a.upper) : most};
}

Limits bitwise_limits(Op op, Limits a, Limits b) {
  const Wide largest = std::max({a.upper, b.upper, ~a.lower, ~b.lower});
  const Wide ones = (Wide{1} << std::bit_width(static_cast<uint64_t>(largest))) - 1;
  if (op == Op::BitAnd && (a.lower >= 0 || b.lower >= 0)) {
    return {0, std::min(a.lower >= 0 ? a.upper : ones, b.lower >= 0 ? b.upper : ones)};
  }
  if (a.lower >= 0 && b.lower >= 0) {
    return {op == Op::BitOr ? std::max(a.lower, b.lower) : 0, ones};
  }
  return {~ones, ones};
}

Limits shift_limits(Op op, ir::Type type, Limits a, Limits count) {
  const Limits valid = meet({0, type.bits - 1}, count);
  const Limits factor{Wide{1} << valid.lower, Wide{1} << valid.upper};
  return over_corners(a, factor, op == Op::Shl ? saturating_product : floor_div);
}

/// The number of low bits that are the same in all members.
int fixed_bits(Congruence set) {
  return std::min(62, std::countr_zero(static_cast<uint64_t>(set.stride)));
}

Congruence bitwise_congruence(Op op, Congruence a, Congruence b) {
  int bits = std::min(fixed_bits(a), fixed_bits(b));
  if (op != Op::BitAnd) {
    return Congruence::of(Wide{1} << bits, op == Op::BitOr ? a.base | b.base : a.base ^ b.base);
  }
  const auto zeros = [](Congruence set) { return fixed_bits({set.stride | set.base, 0}); };
  bits = std::max({bits, zeros(a), zeros(b)});
  return Congruence::of(Wide{1} << bits, a.base & b.base);
}

Congruence quotient_congruence(Op op, Congruence a, Congruence b) {
  const std::optional<Wide> rest = b.stride == 0 ? a.residue(b.base) : std::nullopt;
  if (!rest || (op == Op::Div && *rest != 0)) {
    return {};
  }
  return Congruence::of(a.stride / b.base, floor_div(a.base, b.base));
}

Congruence remainder_congruence(Op op, Congruence a, Congruence b) {
  const std::optional<Wide> rest = b.stride == 0 ? a.residue(b.base) : std::nullopt;
  if (rest && (op == Op::FloorMod || *rest == 0)) {
    return Congruence::of(0, *rest);
  }
  return Congruence::of(gcd(a.stride, gcd(b.stride, b.base)), a.base);
}

} // namespace

// Division in 128 bits is a library call, several times slower than the instruction.
Wide floor_div(Wide a, Wide b) {
  const Wide quotient =
      is_small(a) && is_small(b) ? static_cast<int64_t>(a) / static_cast<int64_t>(b) : a / b;
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}

Wide gcd(Wide a, Wide b) {
  while (b != 0 && a != 1) {
    a = std::exchange(b, floor_mod(a, b));
  }
  return magnitude(a);
}

Wide saturating_product(Wide a, Wide b) {
  Wide product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    return (a < 0) == (b < 0) ? kSaturated : -kSaturated;
  }
  return std::clamp(product, -kSaturated, kSaturated);
}

std::optional<Wide> constant_value(const ir::Node& node) {
  const ir::Node& scalar = node.is(Op::Broadcast) ? node[0] : node;
  if (!scalar.is(Op::IntConst)) {
    return std::nullopt;
  }
  return scalar.type().is_signed() ? Wide{scalar.integer()}
                                   : Wide{static_cast<uint64_t>(scalar.integer())};
}

ir::Node make_constant(ir::Type type, Wide value) {
  return ir::constant(type, static_cast<int64_t>(value));
}

Limits limits_of(ir::Type type) {
  const Wide values = Wide{1} << (is_exact(type) ? type.bits : 1);
  return type.is_signed() ? Limits{-(values >> 1), (values >> 1) - 1} : Limits{0, values - 1};
}

Limits join(Limits a, Limits b) { return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)}; }

Limits meet(Limits a, Limits b) {
  const Limits both{std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
  return both.lower <= both.upper ? both : a;
}

Limits combine(Op op, ir::Type type, Limits a, Limits b) {
  switch (op) {
  case Op::Add: return {a.lower + b.lower, a.upper + b.upper};
  case Op::Sub: return {a.lower - b.upper, a.upper - b.lower};
  case Op::Mul: return over_corners(a, b, saturating_product);
  case Op::Div:
  case Op::FloorDiv: return quotient_limits(op, a, b);
  case Op::Mod:
  case Op::FloorMod: return remainder_limits(op, a, b);
  case Op::And:
  case Op::Min: return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
  case Op::Or:
  case Op::Max: return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
  case Op::Shl:
  case Op::Shr: return shift_limits(op, type, a, b);
  default: return bitwise_limits(op, a, b);
  }
}

Congruence Congruence::of(Wide stride, Wide base) {
  stride = magnitude(stride);
  if (stride == 1 || !is_small(stride) || (stride == 0 && !is_small(base))) {
    return {};
  }
  return {stride, stride == 0 ? base : floor_mod(base, stride)};
}

std::optional<Wide> Congruence::residue(Wide divisor) const {
  if (divisor == 0 || floor_mod(stride, divisor) != 0) {
    return std::nullopt;
  }
  return floor_mod(base, divisor);
}

Congruence join(Congruence a, Congruence b) {
  return Congruence::of(gcd(gcd(a.stride, b.stride), a.base - b.base), a.base);
}

Congruence meet(Congruence a, Congruence b) {
  if (a.stride == 0 || b.stride == 0) {
    return a.stride == 0 ? a : b;
  }
  if (a.stride < b.stride) {
    std::swap(a, b);
  }
  // The first common member is among the first `steps`; only a short search is worth its time.
  const Wide steps = b.stride / gcd(b.stride, a.stride);
  for (Wide step = 0; step < std::min<Wide>(steps, 64); ++step) {
    if (floor_mod(a.base + step * a.stride, b.stride) == b.base) {
      return Congruence::of(a.stride * steps, a.base + step * a.stride);
    }
  }
  return a;
}

Congruence combine(Op op, Congruence a, Congruence b) {
  const bool fixed_shift = b.stride == 0 && b.base >= 0 && b.base < 62;
  switch (op) {
  case Op::Add: return Congruence::of(gcd(a.stride, b.stride), a.base + b.base);
  case Op::Sub: return Congruence::of(gcd(a.stride, b.stride), a.base - b.base);
  case Op::Mul:
    return Congruence::of(gcd(a.stride * b.stride, gcd(a.stride * b.base, b.stride * a.base)),
                          a.base * b.base);
  case Op::Div:
  case Op::FloorDiv: return quotient_congruence(op, a, b);
  case Op::Mod:
  case Op::FloorMod: return remainder_congruence(op, a, b);
  case Op::Shl: return fixed_shift ? combine(Op::Mul, a, {0, Wide{1} << b.base}) : Congruence{};
  case Op::Shr:
    return fixed_shift ? combine(Op::FloorDiv, a, {0, Wide{1} << b.base}) : Congruence{};
  case Op::BitAnd:
  case Op::BitOr:
  case Op::BitXor: return bitwise_congruence(op, a, b);
  default: return join(a, b);
  }
}

Limits align(Limits limits, Congruence congruence) {
  const auto [stride, base] = congruence;
  if (stride <= 1) {
    return stride == 0 ? meet(limits, {base, base}) : limits;
  }
  return meet(limits, {limits.lower + floor_mod(base - limits.lower, stride),
                       limits.upper - floor_mod(limits.upper - base, stride)});
}

} // namespace tirade::arith
