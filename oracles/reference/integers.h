#pragma once

#include "compiler/ir/op.h"
#include "oracles/reference/value.h"

// Integer and bool arithmetic: work out the true result, then see whether the type holds it.
namespace tirade::reference {

using Wide = __int128;

struct IntegerResult {
  int64_t bits = 0;
  Event event = Event::None;
};

inline Wide widen(ir::Type type, int64_t bits) {
  return type.is_signed() ? Wide{bits} : Wide{static_cast<uint64_t>(bits)};
}

/// The low bits of the value; `on_change` is the event if they mean another number.
inline IntegerResult narrow(ir::Type type, Wide value, Event on_change) {
  const int spare = 64 - type.bits;
  const uint64_t high = static_cast<uint64_t>(value) << spare;
  const int64_t bits =
      type.is_signed() ? static_cast<int64_t>(high) >> spare : static_cast<int64_t>(high >> spare);
  return {bits, widen(type, bits) == value ? Event::None : on_change};
}

/// What it is called when a sum, difference or product leaves the type.
inline Event overflow_event(ir::Type type) {
  if (type.bits >= 32) {
    return Event::Overflow;
  }
  return type.is_bool() ? Event::BoolWrap : Event::NarrowWrap;
}

/// `Add`, `Sub` or `Mul`. It is inline because index arithmetic is most of what programs do.
inline IntegerResult ring_operation(ir::Op op, ir::Type type, int64_t left, int64_t right) {
  // Unsigned, so that the product of two large uint64 wraps to a negative, which no uint64 equals.
  const auto a = static_cast<unsigned __int128>(widen(type, left));
  const auto b = static_cast<unsigned __int128>(widen(type, right));
  const auto result = op == ir::Op::Add ? a + b : op == ir::Op::Sub ? a - b : a * b;
  return narrow(type, static_cast<Wide>(result), overflow_event(type));
}

template <class Number> bool holds(ir::Op comparison, Number a, Number b) {
  switch (comparison) {
  case ir::Op::Eq: return a == b;
  case ir::Op::Ne: return a != b;
  case ir::Op::Lt: return a < b;
  case ir::Op::Le: return a <= b;
  case ir::Op::Gt: return a > b;
  default: return a >= b;
  }
}

/// Any operator on one or two operands of this type.
IntegerResult integer_operation(ir::Op op, ir::Type type, int64_t left, int64_t right);

/// `x * 2^left * y / 2^right` in 64 bits, rounded half up, as an int32.
IntegerResult multiply_shift(int64_t x, int64_t y, Wide left, Wide right);

/// Whether knowing its operands' ranges lets a compiler replace the operator.
bool is_decided_by_ranges(ir::Op op);

std::string integer_text(ir::Type type, int64_t bits);

} // namespace tirade::reference
