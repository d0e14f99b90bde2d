#pragma once

#include "compiler/ir/op.h"
#include "compiler/ir/tensor.h"

// The generators' own interval arithmetic. It shares nothing with `compiler/arith`, whose mistakes
// the programs are to expose, and it may be slightly off past 2^53: the reference has the last
// word.
namespace tirade::fuzz {

/// Inclusive bounds on every lane of a number; false and true are 0 and 1.
struct ValueRange {
  double lower = 0;
  double upper = 0;
  /// Zero is left out, even if it lies between the bounds.
  bool nonzero = false;

  bool empty() const { return lower > upper; }
  bool may_be_zero() const { return !nonzero && lower <= 0 && upper >= 0; }
  bool within(double first, double last) const { return lower >= first && upper <= last; }
  /// Whether the type holds all of these values.
  bool fits(ir::Type type) const;
  double magnitude() const { return upper > -lower ? upper : -lower; }
  /// The number of integers, which must be modest.
  int64_t count() const { return static_cast<int64_t>(upper - lower) + 1; }
};

ValueRange exactly(double value);
ValueRange from_to(int64_t first, int64_t last);
/// Every finite value of the type.
ValueRange range_of_type(ir::Type type);
ValueRange range_of_tensor(const ir::Tensor& tensor);
ValueRange hull(ValueRange a, ValueRange b);
ValueRange intersection(ValueRange a, ValueRange b);

/// The exact results of an operator on operands of that type, before any wrapping; an operator that
/// it does not model gives the whole type.
ValueRange unary_range(ir::Op op, ir::Type type, ValueRange a);
ValueRange binary_range(ir::Op op, ir::Type type, ValueRange a, ValueRange b);

} // namespace tirade::fuzz
