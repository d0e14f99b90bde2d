#pragma once

#include "compiler/ir/type.h"

#include <algorithm>
#include <bit>

namespace tirade::reference {

/// How far a value can be relied on, from best to worst. A result has the worst of its operands'.
enum class Trust : uint8_t {
  Promised,
  /// The bits are promised, but the target's range analysis may not expect them. Whatever that
  /// analysis can decide, such as a comparison, is disputed.
  Wrapped,
  Disputed,
  Uncompared,
  Poison,    ///< The result of a speculated undefined operation.
  Unwritten, ///< Only in memory.
};

/// One lane of a value.
struct Value {
  /// The result of running the program in order, rounding at each step. An integer is extended
  /// from its width, as in an `IntConst`; a float is the bit pattern of a double.
  int64_t bits = 0;

  // The rest, but for `trust`, describes floats: see `radius`.
  double center = 0;    ///< The result without rounding.
  double error = 0;     ///< For a sum, that of its terms alone.
  double magnitude = 0; ///< Of a sum: its terms' absolute values, added up.
  uint32_t terms = 0;   ///< Zero unless the value is a sum.
  int16_t grain = 0;    ///< Of a sum: every term is a multiple of 2 to this power.
  /// Of an exact product: the multiplications that could round in another order.
  uint8_t factors : 7 = 0;
  bool is_computed : 1 = false; ///< If it is zero, rewriting may have changed its sign.

  Trust trust = Trust::Promised;

  double natural() const { return std::bit_cast<double>(bits); }
  void set_natural(double value) { bits = std::bit_cast<int64_t>(value); }
  void distrust(Trust level) { trust = std::max(trust, level); }
};

/// Something that an operation met, and on which targets differ or promise nothing.
enum class Event : uint8_t {
  None,
  DivisionByZero,
  DivisionOverflow,
  Overflow,
  ShiftCount,
  LeadingZerosOfZero,
  FloatOutOfRange,
  UninitialisedRead,
  NarrowWrap,
  ShiftWrap,
  LossyCast,
  BoolWrap,
  FractionToBool,
  RoundingTie,
  LaneConflict,
  NotFinite,
  SignOfZero,
};

} // namespace tirade::reference
