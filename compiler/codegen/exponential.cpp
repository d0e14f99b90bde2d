#include "compiler/codegen/operators.h"

#include <numbers>

namespace tirade::codegen {
namespace {

/// `e^x = 2^power * (1 + excess)`.
struct Exponential {
  Value power, excess;
};

Value multiply_add(Builder& builder, Value a, Operand b, Operand c) {
  return builder.intrinsic("llvm.fmuladd", {a, b.like(a), c.like(a)});
}

/// A NaN passes through.
Value at_most(Builder& builder, Value x, double limit) {
  return builder.select(builder.compare(LLVMRealOGT, x, limit), limit, x);
}

Value at_least(Builder& builder, Value x, double limit) {
  return builder.select(builder.compare(LLVMRealOLT, x, limit), limit, x);
}

/// For the exponents of normal numbers.
Value power_of_two(Builder& builder, Value exponent) {
  Value bits = builder.binary(LLVMShl, builder.binary(LLVMAdd, exponent, 127), 23);
  return builder.convert(LLVMBitCast, bits, ir::kFloat32);
}

/// Splits x into `power * ln 2 + rest`, and sums the Taylor series of `e^rest - 1`.
/// |rest| is at most ln 2 / 2.
Exponential split_exponential(Builder& builder, Value x) {
  // Adding this leaves the nearest integer in the last bits of the sum.
  constexpr double kRounder = 0x1.8p23;
  constexpr int kRounderBits = 0x4b400000;
  // So few bits that the product with any power is exact.
  constexpr double kLn2Head = 0x1.62e4p-1;
  Value rounded = multiply_add(builder, x, std::numbers::log2e, kRounder);
  Value power = builder.binary(LLVMFSub, rounded, kRounder);
  Value rest = multiply_add(builder, power, -kLn2Head, x);
  rest = multiply_add(builder, power, kLn2Head - std::numbers::ln2, rest);

  // The eighth-order term counts only where rest^2 is near this, so it can ride on the sixth.
  constexpr double kLargeSquare = 0.11;
  Value series = Operand(1.0 / 5040).like(x);
  for (const double term : {1.0 / 720 + kLargeSquare / 40320, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5}) {
    series = multiply_add(builder, series, rest, term);
  }
  return {builder.binary(LLVMSub, builder.convert(LLVMBitCast, rounded, ir::kInt32), kRounderBits),
          multiply_add(builder, series, builder.binary(LLVMFMul, rest, rest), rest)};
}

} // namespace

Value inline_exp(Builder& builder, Value x) {
  // Past these limits the result is infinite, or zero.
  const auto [power, excess] =
      split_exponential(builder, at_least(builder, at_most(builder, x, 89), -104));
  // Scaling in two steps reaches the subnormal and the infinite results.
  Value half_power = builder.binary(LLVMAShr, power, 1);
  Value scale = power_of_two(builder, half_power);
  return builder.binary(LLVMFMul, multiply_add(builder, excess, scale, scale),
                        power_of_two(builder, builder.binary(LLVMSub, power, half_power)));
}

Value inline_tanh(Builder& builder, Value x) {
  // tanh x = (e^2x - 1) / (e^2x + 1), which is 1 in float32 from 10 on. Computing e^2x - 1 from
  // the excess keeps the relative accuracy near zero.
  Value magnitude = at_most(builder, builder.intrinsic("llvm.fabs", {x}), 10);
  const auto [power, excess] = split_exponential(builder, builder.binary(LLVMFMul, magnitude, 2));
  Value scale = power_of_two(builder, power);
  Value above = multiply_add(builder, excess, scale, builder.binary(LLVMFSub, scale, 1));
  Value ratio = builder.binary(LLVMFDiv, above, builder.binary(LLVMFAdd, above, 2));
  return builder.intrinsic("llvm.copysign", {ratio, x});
}

} // namespace tirade::codegen
