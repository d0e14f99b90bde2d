#include "oracles/reference/graph/number.h"

#include "oracles/reference/code.h"
#include "oracles/reference/conversions.h"
#include "oracles/reference/integers.h"
#include "oracles/reference/semantics.h"
#include <cmath>

namespace tirade::reference::graph {
namespace {

bool is_nan(const Number& number) {
  return number.type.is_float() && std::isnan(number.value.natural());
}

} // namespace

void Run::spend(int64_t steps) {
  fuel_left -= steps;
  if (fuel_left < 0) {
    stop(Status::OutOfFuel, "out of fuel", "the graph is too large to interpret");
  }
}

ir::Problem Run::problem(std::string kind, std::string detail) const {
  const bool is_operator = site && site.is(ir::Op::Apply);
  if (is_operator) {
    detail += (detail.empty() ? "in " : " in ") + site.name().string();
  }
  return {std::move(kind), std::move(detail), span};
}

void Run::stop(Status status, std::string kind, std::string detail) const {
  throw Stop{status, problem(std::move(kind), std::move(detail)), site};
}

void Run::raise(Event event, ir::Type type, Value& result) {
  switch (ruling(event, options.semantics)) {
  case Ruling::Defined: return;
  case Ruling::Wrapped: return result.distrust(Trust::Wrapped);
  case Ruling::Disputed: return leave_open(event_phrase(event, type).c_str(), result);
  case Ruling::Poison:
  case Ruling::Undefined: stop(Status::Undefined, event_phrase(event, type), "");
  }
}

void Run::leave_open(const char* kind, Value& result) {
  result.distrust(Trust::Disputed);
  if (!dispute) {
    dispute = problem(kind);
  }
}

void Run::rely_on(const Value& value, const char* role) {
  if (value.trust > Trust::Wrapped && !instability) {
    const char* const cause = value.trust == Trust::Disputed ? "a disputed value" : "rounding";
    instability = problem("unstable run", std::string(role) + " depends on " + cause);
  }
}

Number Number::constant(double number) const {
  return type.is_float() ? Number{run, type, rounded_real(format_of(type), number)}
                         : Number{run, ir::kFloat64, exact_real(number)}.as(type);
}

Number Number::attribute(double number) const {
  const bool may_round = type == ir::kFloat64 && std::isfinite(number);
  return constant(number).widened(
      may_round ? 2 * std::abs(number - round_to(format_of(ir::kFloat32), number)) : 0);
}

Number Number::as(ir::Type other) const {
  if (other == type) {
    return *this;
  }
  // A tensor's element comes from memory, so it cannot have been folded to a literal.
  Value operand = value;
  operand.is_computed = operand.is_computed && !other.is_bool();
  Number result{run, other};
  const Event event = convert(type, other, operand, result.value);
  result.value.distrust(value.trust);
  if (event != Event::None || is_nan(*this)) {
    run->raise(event == Event::None ? Event::NotFinite : event, other, result.value);
  }
  return result;
}

Number Number::widened(double slack) const {
  Number result = *this;
  if (std::isfinite(slack)) {
    result.value.error += slack;
  } else {
    result.value.distrust(Trust::Uncompared);
  }
  return result;
}

double Number::center() const {
  return type.is_float() ? value.center : static_cast<double>(widen(type, value.bits));
}

double Number::radius() const {
  return type.is_float() ? reference::radius(format_of(type), value) : 0;
}

double Number::magnitude() const { return value.terms != 0 ? value.magnitude : std::abs(center()); }

Number compute(ir::Op op, const Number& a, const Number& b) {
  Run& run = *a.run;
  --run.fuel_left;
  Number result{a.run, ir::info(op).type_rule == ir::TypeRule::Predicate ? ir::kBool : a.type};
  const Trust trust = std::max(a.value.trust, b.value.trust);
  Event event = Event::None;
  if (a.type.is_float()) {
    event = real_operation(op, format_of(a.type), a.value, b.value, {}, result.value);
    event = is_nan(a) || is_nan(b) ? Event::NotFinite : event;
  } else {
    const IntegerResult whole = integer_operation(op, a.type, a.value.bits, b.value.bits);
    result.value.bits = whole.bits;
    event = whole.event;
    if (ir::is_division(op)) {
      run.rely_on(b.value, "a divisor");
    }
    if (trust == Trust::Wrapped && is_decided_by_ranges(op)) {
      run.leave_open("wrapped operand", result.value);
    }
  }
  result.value.distrust(trust);
  if (event != Event::None) {
    run.raise(event, a.type, result.value);
  }
  return result;
}

Number select(const Number& condition, const Number& a, const Number& b) {
  return {a.run, a.type, selected(a.type, condition.value, a.value, b.value)};
}

Number mean_of(const Number& sum, int64_t count) {
  const Number divisor{sum.run, ir::kInt64, {count}};
  const ir::Type wide = sum.type.is_float()    ? sum.type
                        : sum.type.is_signed() ? ir::kInt64
                                               : ir::kUInt64;
  return (sum.as(wide) / divisor.as(wide)).as(sum.type);
}

} // namespace tirade::reference::graph
