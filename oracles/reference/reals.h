#pragma once

#include "compiler/ir/op.h"
#include "oracles/reference/value.h"

// Float arithmetic that encloses every result a correct compiler may give: with or without fused
// multiply-add, with sums and products in any order, with roundings left out, and with x / c as
// x * (1 / c). Each operation overwrites `result`, and gives it the trust that rounding leaves it.
namespace tirade::reference {

struct Format {
  int precision;    ///< Bits of the significand.
  int min_exponent; ///< Of normal numbers.
  double largest;
  /// The relative error of one rounding, with room for that of our own doubles.
  double unit;
  double tiny; ///< The smallest positive number.
};

const Format& format_of(ir::Type type);

/// To the nearest, ties to even.
double round_to(const Format& format, double value);

inline Value exact_real(double value) { return {std::bit_cast<int64_t>(value), value}; }

/// A number that the format may not hold. Compilers may keep it unrounded for a while.
Value rounded_real(const Format& format, double value);

/// How far from `center` a correct result may lie.
double radius(const Format& format, const Value& value);

/// Of a number other than zero: every term of it is a multiple of 2 to this power.
int grain_of_terms(const Value& value);

struct Interval {
  double low, high;
};
Interval interval_of(const Format& format, const Value& value);

/// The result of an operation whose true value is within `spread` of `center`, and which rounds
/// `roundings` times.
Event estimate(const Format& format, double natural, double center, double spread, double roundings,
               Value& result);

/// `natural`, where any number in the interval would be right too.
Value real_within(double natural, Interval interval);

Event add_reals(const Format& format, const Value& a, const Value& b, Value& result);
Event multiply_reals(const Format& format, const Value& a, const Value& b, Value& result);

/// Any operator but a cast on up to three operands of this format.
Event real_operation(ir::Op op, const Format& format, const Value& a, const Value& b,
                     const Value& c, Value& result);

/// The part of `real_operation` that is the mathematical library.
Event real_function(ir::Op op, const Format& format, const Value& a, const Value& b, Value& result);

} // namespace tirade::reference
