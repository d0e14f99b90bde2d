#pragma once

#include "oracles/reference/value.h"

#include <cstddef>
#include <cstring>

namespace tirade::reference {

/// A `Cast` of one lane. The caller adds the operand's trust to the result's.
Event convert(ir::Type from, ir::Type to, const Value& operand, Value& result);

/// A `Select` of one lane, between values of this type.
Value selected(ir::Type type, const Value& condition, const Value& when_true,
               const Value& when_false);

/// The number that these bits of memory stand for, and back.
Value decode(ir::Type type, uint64_t bits);
uint64_t encode(ir::Type type, const Value& value);

/// How far the bit pattern can be relied on, which for a float is less than its value.
Trust trust_in_bits(ir::Type type, const Value& value);

inline Value decode_at(ir::Type type, const std::byte* address) {
  if (type == ir::kFloat32) {
    float value = 0;
    std::memcpy(&value, address, sizeof value);
    return {std::bit_cast<int64_t>(double{value}), value};
  }
  uint64_t bits = 0;
  std::memcpy(&bits, address, type.bytes());
  return decode(type, bits);
}

} // namespace tirade::reference
