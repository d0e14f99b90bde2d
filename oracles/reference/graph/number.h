#pragma once

#include "oracles/reference/interpreter.h"
#include "oracles/reference/reals.h"

// The reference's scalar arithmetic in a form in which an operator's formula can be written down.
namespace tirade::reference::graph {

/// What one run has met so far.
struct Run {
  Options options;
  int64_t fuel_left = options.fuel;
  /// The operator that is being computed, and the nearest known place.
  ir::Node site = {};
  ir::Span span = {};
  std::optional<ir::Problem> dispute = {}, instability = {};

  void spend(int64_t steps);
  [[noreturn]] void stop(Status status, std::string kind, std::string detail) const;
  void raise(Event event, ir::Type type, Value& result);
  /// The target leaves the value open, for the reason that `kind` names.
  void leave_open(const char* kind, Value& result);
  /// The value decides a shape or a branch, so compiled code may go another way if it is in doubt.
  void rely_on(const Value& value, const char* role);
  ir::Problem problem(std::string kind, std::string detail = {}) const;
};

struct Number {
  Run* run;
  ir::Type type;
  Value value;

  /// A constant of the same type.
  Number constant(double number) const;
  /// The same for a user's attribute, which may pass through float32 whatever the type.
  Number attribute(double number) const;
  Number as(ir::Type other) const;
  /// With more room, for the other ways in which it may rightly be computed.
  Number widened(double slack) const;

  double center() const;
  double radius() const;
  /// For a sum, the absolute values of its terms added up.
  double magnitude() const;
};

Number compute(ir::Op op, const Number& a, const Number& b);
inline Number compute(ir::Op op, const Number& a) { return compute(op, a, {a.run, a.type}); }
inline Number compute(ir::Op op, const Number& a, double b) {
  return compute(op, a, a.constant(b));
}
Number select(const Number& condition, const Number& a, const Number& b);
/// `sum / count`, which for integers rounds toward zero.
Number mean_of(const Number& sum, int64_t count);

Number operator+(const Number& a, const auto& b) { return compute(ir::Op::Add, a, b); }
Number operator-(const Number& a, const auto& b) { return compute(ir::Op::Sub, a, b); }
Number operator*(const Number& a, const auto& b) { return compute(ir::Op::Mul, a, b); }
Number operator/(const Number& a, const auto& b) { return compute(ir::Op::Div, a, b); }
Number operator<(const Number& a, const auto& b) { return compute(ir::Op::Lt, a, b); }
Number operator>(const Number& a, const auto& b) { return compute(ir::Op::Gt, a, b); }
Number least(const Number& a, const auto& b) { return compute(ir::Op::Min, a, b); }
Number greatest(const Number& a, const auto& b) { return compute(ir::Op::Max, a, b); }
inline Number exp(const Number& a) { return compute(ir::Op::Exp, a); }
inline Number log(const Number& a) { return compute(ir::Op::Log, a); }

} // namespace tirade::reference::graph
