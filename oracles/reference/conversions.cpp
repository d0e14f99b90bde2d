#include "oracles/reference/conversions.h"

#include "oracles/reference/integers.h"
#include "oracles/reference/reals.h"

#include <cmath>

namespace tirade::reference {
namespace {

Event real_to_bool(const Format& format, const Value& operand, Value& result) {
  const Interval range = interval_of(format, operand);
  result = {operand.natural() != 0 ? 1 : 0};
  if (range.low < range.high && range.low <= 0 && range.high >= 0) {
    result.trust = Trust::Uncompared;
  }
  const bool is_fraction = result.bits == 1 && range.low < 1 && range.high > -1;
  // Only what was computed can have been folded to a literal; an input is compared with zero.
  return is_fraction && operand.is_computed ? Event::FractionToBool : Event::None;
}

Event real_to_integer(const Format& format, ir::Type to, const Value& operand, Value& result) {
  result = {};
  if (!(std::abs(operand.natural()) <= 0x1p64)) {
    return Event::FloatOutOfRange;
  }
  const IntegerResult whole =
      narrow(to, static_cast<Wide>(operand.natural()), Event::FloatOutOfRange);
  const Interval range = interval_of(format, operand);
  result.bits = whole.bits;
  if (std::trunc(range.low) != std::trunc(range.high)) {
    result.trust = Trust::Uncompared;
  }
  return whole.event;
}

Event integer_to_real(const Format& format, Wide value, Value& result) {
  const auto center = static_cast<double>(value);
  // By way of a double, a large integer would be rounded twice.
  const double natural =
      format.precision == 24 ? static_cast<float>(value) : round_to(format, center);
  const bool is_exact = std::isfinite(natural) && static_cast<Wide>(natural) == value;
  const Event event = estimate(format, natural, center, 0, is_exact ? 0 : 1, result);
  result.is_computed = false;
  return event;
}

Event real_to_real(const Format& from, const Format& to, const Value& operand, Value& result) {
  const double natural = round_to(to, operand.natural());
  if (std::isinf(operand.natural())) {
    result = exact_real(natural);
    return Event::None;
  }
  const double spread = radius(from, operand);
  const bool widens = to.precision >= from.precision && to.largest >= from.largest;
  const bool is_exact = widens || (spread == 0 && natural == operand.center);
  const Event event = estimate(to, natural, operand.center, spread, is_exact ? 0 : 1, result);
  result.is_computed = operand.is_computed;
  return event;
}

} // namespace

Event convert(ir::Type from, ir::Type to, const Value& operand, Value& result) {
  if (from.is_float()) {
    if (to.is_float()) {
      return real_to_real(format_of(from), format_of(to), operand, result);
    }
    return to.is_bool() ? real_to_bool(format_of(from), operand, result)
                        : real_to_integer(format_of(from), to, operand, result);
  }
  const Wide value = widen(from, operand.bits);
  if (to.is_float()) {
    return integer_to_real(format_of(to), value, result);
  }
  const IntegerResult narrowed =
      to.is_bool() ? IntegerResult{value != 0 ? 1 : 0} : narrow(to, value, Event::LossyCast);
  result = {narrowed.bits};
  return narrowed.event;
}

Value selected(ir::Type type, const Value& condition, const Value& when_true,
               const Value& when_false) {
  const Value& taken = condition.bits != 0 ? when_true : when_false;
  Value result = taken;
  if (condition.trust == Trust::Promised) [[likely]] {
    return result;
  }
  const Value& other = condition.bits != 0 ? when_false : when_true;
  if (type.is_float() && condition.trust == Trust::Uncompared) {
    const Interval x = interval_of(format_of(type), taken);
    const Interval y = interval_of(format_of(type), other);
    result = real_within(taken.natural(), {std::min(x.low, y.low), std::max(x.high, y.high)});
    result.distrust(taken.trust);
  } else if (type.is_float() || taken.bits != other.bits || condition.trust == Trust::Poison) {
    result.distrust(condition.trust);
  }
  result.distrust(std::min(other.trust, Trust::Uncompared));
  return result;
}

Value decode(ir::Type type, uint64_t bits) {
  if (!type.is_float()) {
    return {type.is_bool() ? (bits != 0 ? 1 : 0) : narrow(type, bits, Event::None).bits};
  }
  if (type == ir::kFloat64) {
    return exact_real(std::bit_cast<double>(bits));
  }
  if (type == ir::kFloat16) {
    return exact_real(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  }
  return exact_real(std::bit_cast<float>(static_cast<uint32_t>(bits << (32 - type.bits))));
}

uint64_t encode(ir::Type type, const Value& value) {
  if (type == ir::kFloat16) {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value.natural()));
  }
  if (type == ir::kFloat32 || type == ir::kBFloat16) {
    return std::bit_cast<uint32_t>(static_cast<float>(value.natural())) >> (32 - type.bits);
  }
  return static_cast<uint64_t>(value.bits) & (~uint64_t{0} >> (64 - type.bits));
}

Trust trust_in_bits(ir::Type type, const Value& value) {
  if (!type.is_float()) {
    return value.trust;
  }
  if (radius(format_of(type), value) != 0) {
    return std::max(value.trust, Trust::Uncompared);
  }
  const bool is_open = std::isnan(value.natural()) || (value.natural() == 0 && value.is_computed);
  return std::max(value.trust, is_open ? Trust::Disputed : Trust::Promised);
}

} // namespace tirade::reference
