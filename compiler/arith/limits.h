#pragma once

#include "compiler/ir/node.h"

#include <optional>

// Exact integers, and the two kinds of integer set that the analyses compute with.
namespace tirade::arith {

/// Holds any value of any type, with room for sums of multiples; no value stands for "unbounded".
using Wide = __int128;

constexpr Wide magnitude(Wide value) { return value < 0 ? -value : value; }
Wide floor_div(Wide a, Wide b);
inline Wide floor_mod(Wide a, Wide b) { return a - floor_div(a, b) * b; }
inline Wide ceil_div(Wide a, Wide b) { return -floor_div(-a, b); }
Wide gcd(Wide a, Wide b);
/// Stops at 2^100, which is outside every type.
Wide saturating_product(Wide a, Wide b);

/// Whether overflow is defined, as wrapping.
constexpr bool wraps(ir::Type type) { return type.bits < 32; }
constexpr bool is_exact(ir::Type type) { return type.is_integer() || type.is_bool(); }
constexpr bool is_scalar_integer(ir::Type type) { return type.is_integer() && !type.is_vector(); }

/// The value of an integer or bool constant, or of a broadcast of one.
std::optional<Wide> constant_value(const ir::Node& node);
/// The value must fit the type.
ir::Node make_constant(ir::Type type, Wide value);

/// An inclusive, non-empty range.
struct Limits {
  Wide lower = 0;
  Wide upper = 0;

  bool is_single() const { return lower == upper; }
  bool contains(Limits other) const { return lower <= other.lower && other.upper <= upper; }
  bool contains(Wide value) const { return lower <= value && value <= upper; }
};

/// For a type that is not exact, two values, so that nothing takes it for a constant.
Limits limits_of(ir::Type type);
inline bool fits(ir::Type type, Wide value) { return limits_of(type).contains(value); }
Limits join(Limits a, Limits b);
/// Disjoint ranges describe a value that never exists, and then `a` serves as well as any.
Limits meet(Limits a, Limits b);
/// Of the exact result of a binary operator on elements of that type, wherever it is defined.
Limits combine(ir::Op op, ir::Type type, Limits a, Limits b);

/// The values `stride * k + base`; with a stride of 0, `base` alone.
struct Congruence {
  Wide stride = 1;
  Wide base = 0;

  /// Brings `base` below `stride`, and gives up on numbers whose products could overflow.
  static Congruence of(Wide stride, Wide base);
  /// The value modulo `divisor`, if that is fixed.
  std::optional<Wide> residue(Wide divisor) const;
};

Congruence join(Congruence a, Congruence b);
Congruence meet(Congruence a, Congruence b);
Congruence combine(ir::Op op, Congruence a, Congruence b);
/// Moves both ends inward to members of the congruence.
Limits align(Limits limits, Congruence congruence);

} // namespace tirade::arith
