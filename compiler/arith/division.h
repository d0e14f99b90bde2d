#pragma once

#include "compiler/arith/writer.h"

// The canonical form of a flooring division or remainder of a sum. Whole multiples of the divisor
// move out, small terms that cannot carry are dropped, and what is left is an atom of the shape
// `x // a`, `x % b` or `x // a % b`. Each function gives nothing if a new dividend could overflow.
namespace tirade::arith {

/// The divisor is positive and tame.
std::optional<Sum> quotient(SafeWriter& writer, const Sum& dividend, Wide divisor);
std::optional<Sum> remainder(SafeWriter& writer, const Sum& dividend, Wide divisor);

/// For a `FloorDiv` or `FloorMod` node, whatever its divisor.
std::optional<Sum> divide(SafeWriter& writer, const ir::Node& division);

/// `high * base + low`, with `low` from 0 to `base - 1`.
struct Digits {
  Sum high, low;
  Wide base = 1;
};
/// Splits the sum at the largest factor of `multiple` that its small terms cannot carry into. Any
/// number is a factor of 0.
std::optional<Digits> split_digits(Facts& facts, const Sum& sum, Wide multiple);

/// `sum` as `dividend // divisor`, if one of its terms is a plain quotient.
struct Undivided {
  Sum dividend;
  Wide divisor = 1;
};
std::optional<Undivided> undivide(Facts& facts, const Sum& sum);

} // namespace tirade::arith
