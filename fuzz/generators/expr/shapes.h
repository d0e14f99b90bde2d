#pragma once

#include "compiler/ir/node.h"

// Expressions that a simplifier is likely to have a rule for, right or wrong. Random trees nearly
// never repeat a subterm or relate two constants in the way that a rule wants.
namespace tirade::fuzz::expr_case {

enum class Family : uint8_t {
  Sums,
  Splits,
  Floor,
  Truncation,
  Extrema,
  Order,
  Logic,
  Choice,
  Bits
};
inline constexpr size_t kFamilies = 9;

/// Each is an int32 or bool expression over these placeholders:
///
///   x y z   any integer               c d     any constant
///   u v     provably not negative     a b k   a constant above 0
///   m l     provably not positive     s       provably from 0 to a - 1
///   n       provably above 0          t       provably from 0 to n - 1
///   w       not 0, of either sign     p q r   any condition
const ir::Nodes& shapes_of(Family family);

} // namespace tirade::fuzz::expr_case
