#include "oracles/reference/integers.h"

#include "compiler/ir/error.h"

namespace tirade::reference {
namespace {

using ir::Op;

IntegerResult divide_integers(Op op, ir::Type type, int64_t a, int64_t b) {
  if (b == 0) {
    return {0, Event::DivisionByZero};
  }
  const bool wants_quotient = op == Op::Div || op == Op::FloorDiv;
  if (!type.is_signed()) {
    const auto dividend = static_cast<uint64_t>(a);
    const auto divisor = static_cast<uint64_t>(b);
    return {static_cast<int64_t>(wants_quotient ? dividend / divisor : dividend % divisor)};
  }
  if (b == -1) {
    const IntegerResult negated = narrow(type, -Wide{a}, Event::DivisionOverflow);
    return {wants_quotient ? negated.bits : 0, negated.event};
  }
  int64_t quotient = a / b;
  int64_t remainder = a % b;
  if ((op == Op::FloorDiv || op == Op::FloorMod) && remainder != 0 && (remainder < 0) != (b < 0)) {
    quotient -= 1;
    remainder += b;
  }
  return {wants_quotient ? quotient : remainder};
}

IntegerResult shift_integer(Op op, ir::Type type, Wide value, Wide count) {
  if (count < 0 || count >= type.bits) {
    return {0, Event::ShiftCount};
  }
  return narrow(type, op == Op::Shl ? value << count : value >> count, Event::ShiftWrap);
}

uint64_t low_bits(ir::Type type, int64_t bits) {
  return static_cast<uint64_t>(bits) & (~uint64_t{0} >> (64 - type.bits));
}

} // namespace

IntegerResult integer_operation(Op op, ir::Type type, int64_t left, int64_t right) {
  const Wide a = widen(type, left);
  const Wide b = widen(type, right);
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul: return ring_operation(op, type, left, right);
  case Op::Div:
  case Op::Mod:
  case Op::FloorDiv:
  case Op::FloorMod: return divide_integers(op, type, left, right);
  case Op::Min: return {a < b ? left : right};
  case Op::Max: return {a > b ? left : right};
  case Op::Eq:
  case Op::Ne:
  case Op::Lt:
  case Op::Le:
  case Op::Gt:
  case Op::Ge: return {holds(op, a, b) ? 1 : 0};
  case Op::And:
  case Op::BitAnd: return {left & right};
  case Op::Or:
  case Op::BitOr: return {left | right};
  case Op::BitXor: return {left ^ right};
  case Op::Not:
  case Op::BitNot: return narrow(type, ~a, Event::None);
  case Op::Shl:
  case Op::Shr: return shift_integer(op, type, a, b);
  case Op::Abs: return narrow(type, a < 0 ? -a : a, Event::Overflow);
  case Op::Popcount: return {std::popcount(low_bits(type, left))};
  case Op::Clz:
    return {type.bits - static_cast<int64_t>(std::bit_width(low_bits(type, left))),
            left == 0 ? Event::LeadingZerosOfZero : Event::None};
  default: throw ir::InternalError("reference-integer-operator", std::string(ir::info(op).name));
  }
}

IntegerResult multiply_shift(int64_t x, int64_t y, Wide left, Wide right) {
  if (left < 0 || left > 63 || right < 1 || right > 63) {
    return {0, Event::ShiftCount};
  }
  const IntegerResult shifted = narrow(ir::kInt64, Wide{x} << left, Event::Overflow);
  const IntegerResult product = ring_operation(Op::Mul, ir::kInt64, shifted.bits, y);
  const IntegerResult rounded =
      ring_operation(Op::Add, ir::kInt64, product.bits, int64_t{1} << (right - 1));
  if (std::max({shifted.event, product.event, rounded.event}) != Event::None) {
    return {0, Event::Overflow};
  }
  return narrow(ir::kInt32, rounded.bits >> right, Event::LossyCast);
}

bool is_decided_by_ranges(Op op) {
  return ir::is_comparison(op) || ir::is_division(op) || op == Op::Min || op == Op::Max ||
         op == Op::Abs || op == Op::Shr || op == Op::Clz;
}

std::string integer_text(ir::Type type, int64_t bits) {
  return type.is_signed() ? std::to_string(bits) : std::to_string(static_cast<uint64_t>(bits));
}

} // namespace tirade::reference
