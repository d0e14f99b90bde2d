#include "compiler/ir/build.h"
#include "oracles/reference/conversions.h"
#include "oracles/reference/integers.h"
#include "oracles/reference/machine.h"
#include "oracles/reference/reals.h"
#include "oracles/reference/semantics.h"

#include <cmath>
#include <fmt/core.h>

namespace tirade::reference {
namespace {

using ir::Op;

std::string value_text(ir::Type type, const Value& value) {
  return type.is_float() ? fmt::format("{}", value.natural()) : integer_text(type, value.bits);
}

/// Whether this operand alone gives an `and` or an `or` its result.
bool decides(Op op, const Value& operand) {
  return operand.trust == Trust::Promised &&
         ((op == Op::And && operand.bits == 0) || (op == Op::Or && operand.bits == 1));
}

} // namespace

void Machine::integer(const Instruction& instruction) {
  const Value& a = registers_[instruction.a];
  const Value& b = registers_[instruction.b];
  const auto [bits, event] = integer_operation(instruction.op, instruction.type, a.bits, b.bits);
  Value& result = registers_[instruction.result];
  result.bits = bits;
  result.trust = Trust::Promised;
  const Trust trust = std::max(a.trust, b.trust);
  if ((event == Event::None && trust == Trust::Promised) || decides(instruction.op, a) ||
      decides(instruction.op, b)) {
    return;
  }
  if (ir::is_division(instruction.op) && b.trust > Trust::Wrapped) {
    mistrust(b.trust, instruction.site, "a divisor");
  }
  settle(instruction, event, trust);
}

void Machine::real(const Instruction& instruction) {
  const Value& a = registers_[instruction.a];
  const Value& b = registers_[instruction.b];
  const Value& c = registers_[instruction.c];
  const Event event = real_operation(instruction.op, format_of(instruction.type), a, b, c,
                                     registers_[instruction.result]);
  const Trust trust = std::max({a.trust, b.trust, c.trust});
  if (event != Event::None || trust != Trust::Promised) [[unlikely]] {
    settle(instruction, event, trust);
  }
}

void Machine::convert(const Instruction& instruction) {
  const Value& operand = registers_[instruction.a];
  const Event event = reference::convert(instruction.type, instruction.other_type, operand,
                                         registers_[instruction.result]);
  settle(instruction, event, operand.trust);
}

void Machine::reinterpret(const Instruction& instruction) {
  const ir::Type from = instruction.type;
  const ir::Type to = instruction.other_type;
  uint64_t bits = 0;
  Trust trust = Trust::Promised;
  Event event = Event::None;
  for (uint32_t done = 0; done < to.bits; done += from.bits) {
    const uint32_t position = instruction.b * to.bits + done;
    const Value& operand = registers_[instruction.a + position / from.bits];
    bits |= encode(from, operand) >> (position % from.bits) << done;
    const Trust pattern = trust_in_bits(from, operand);
    event = pattern == Trust::Disputed && pattern > operand.trust ? Event::SignOfZero : event;
    trust = std::max(trust, pattern);
  }
  Value& result = registers_[instruction.result];
  result = decode(to, bits & (~uint64_t{0} >> (64 - to.bits)));
  settle(instruction, to.is_float() && std::isnan(result.natural()) ? Event::NotFinite : event,
         trust);
}

void Machine::multiply_shift(const Instruction& instruction) {
  Trust trust = Trust::Promised;
  const auto operand = [&](uint32_t index) {
    const Value& value = registers_[code_.lists[instruction.a + index]];
    trust = std::max(trust, value.trust);
    return value.bits;
  };
  Wide left = 0;
  Wide right = 0;
  if (instruction.op == Op::QMultiplyShift) { // (x, y, q, shift)
    left = std::max<Wide>(operand(3), 0);
    right = operand(2) + std::max<Wide>(-Wide{operand(3)}, 0);
  } else { // (x, y, left, right, q, shifts left, shifts right)
    left = operand(5) != 0 ? operand(2) : 0;
    right = Wide{operand(3)} + operand(4);
  }
  const auto [bits, event] = reference::multiply_shift(operand(0), operand(1), left, right);
  registers_[instruction.result] = {bits};
  settle(instruction, event, trust);
}

void Machine::select(const Instruction& instruction) {
  registers_[instruction.result] = selected(instruction.type, registers_[instruction.a],
                                            registers_[instruction.b], registers_[instruction.c]);
}

void Machine::observe(const Instruction& instruction) const {
  const Value& value = registers_[instruction.a];
  const ir::Type type = instruction.type;
  if (in_other_arm_ || value.trust > Trust::Wrapped ||
      (type.is_float() && radius(format_of(type), value) != 0)) {
    return;
  }
  options_.observer(code_.sites[instruction.site].node,
                    type.is_float() ? ir::real_constant(type, value.natural())
                                    : ir::constant(type, value.bits));
}

/// Gives a result the trust that its operands and its event leave it.
void Machine::settle(const Instruction& instruction, Event event, Trust operands) {
  if (operands == Trust::Wrapped && instruction.other_type.is_float()) {
    operands = Trust::Promised; // Floats have no range analysis.
  }
  if (operands == Trust::Wrapped &&
      (is_decided_by_ranges(instruction.op) || instruction.other_type.is_bool())) {
    operands = Trust::Disputed;
    dispute(last_wrap_);
  }
  Value& result = registers_[instruction.result];
  result.distrust(operands);
  if (event != Event::None && (operands != Trust::Poison || event == Event::DivisionByZero)) {
    raise(instruction, event, result);
  }
}

void Machine::raise(const Instruction& instruction, Event event, Value& result) {
  const Occurrence occurrence{event, &instruction};
  switch (ruling(event, options_.semantics)) {
  case Ruling::Defined: return;
  case Ruling::Wrapped: last_wrap_ = occurrence; return result.distrust(Trust::Wrapped);
  case Ruling::Disputed: dispute(occurrence); return result.distrust(Trust::Disputed);
  case Ruling::Poison:
    if (options_.speculative) {
      last_poison_ = occurrence;
      return result.distrust(Trust::Poison);
    }
    [[fallthrough]];
  case Ruling::Undefined: break;
  }
  Stop stopped = stop_for(occurrence);
  const auto operand = [&](Register place) {
    return value_text(instruction.type, registers_[place]);
  };
  if (instruction.kind == Kind::Load) {
    stopped.problem.detail = element_text(instruction) + " has not been written";
  } else if (instruction.kind <= Kind::Convert) {
    stopped.problem.detail =
        fmt::format("{} of {}{}", ir::info(instruction.op).name, operand(instruction.a),
                    instruction.b ? " and " + operand(instruction.b) : "");
  }
  throw std::move(stopped);
}

void Machine::dispute(const Occurrence& cause) {
  if (!dispute_) {
    dispute_ = stop_for(cause).problem;
  }
}

Stop Machine::stop_for(const Occurrence& occurrence) const {
  const Site& site = code_.sites[occurrence.instruction->site];
  return {Status::Undefined,
          {event_phrase(occurrence.event, occurrence.instruction->type),
           fmt::format("in {}", ir::info(site.node.op()).name), site.span},
          site.node};
}

/// The run goes on with the natural value, but compiled code might go another way.
void Machine::mistrust(Trust trust, uint32_t site, const char* role) {
  if (trust == Trust::Poison) {
    Stop stopped = stop_for(last_poison_);
    stopped.problem.detail = fmt::format("its result reaches {}", role);
    throw std::move(stopped);
  }
  if (trust == Trust::Promised || instability_) {
    return;
  }
  if (trust == Trust::Wrapped) {
    dispute(last_wrap_);
  }
  const char* const cause = trust == Trust::Uncompared ? "rounding" : "a disputed value";
  instability_ = {
      Status::Unstable,
      {"unstable run", fmt::format("{} depends on {}", role, cause), code_.sites[site].span},
      code_.sites[site].node};
}

void Machine::stop(Status status, uint32_t site, std::string kind, std::string detail) const {
  throw Stop{
      status, {std::move(kind), std::move(detail), code_.sites[site].span}, code_.sites[site].node};
}

} // namespace tirade::reference
