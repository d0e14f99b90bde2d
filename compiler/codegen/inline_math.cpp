#include "compiler/codegen/operators.h"

#include <cmath>
#include <numbers>

namespace tirade::codegen {
namespace {

/// So few bits that the product with any exponent is exact.
constexpr double kLn2Head = 0x1.62e4p-1;
constexpr double kLn2Tail = std::numbers::ln2 - kLn2Head;

/// `e^x = 2^power * (1 + excess)`.
struct Exponential {
  Value power, excess;
};

Value multiply_add(Builder& builder, Value a, Operand b, Operand c) {
  return builder.intrinsic("llvm.fmuladd", {a, b.like(a), c.like(a)});
}

/// The highest order comes first.
Value polynomial(Builder& builder, Value x, std::initializer_list<double> coefficients) {
  Value sum = nullptr;
  for (const double coefficient : coefficients) {
    sum = sum ? multiply_add(builder, sum, x, coefficient) : Operand(coefficient).like(x);
  }
  return sum;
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
  Value rounded = multiply_add(builder, x, std::numbers::log2e, kRounder);
  Value power = builder.binary(LLVMFSub, rounded, kRounder);
  Value rest = multiply_add(builder, power, -kLn2Head, x);
  rest = multiply_add(builder, power, -kLn2Tail, rest);

  // The eighth-order term counts only where rest^2 is near this, so it can ride on the sixth.
  constexpr double kLargeSquare = 0.11;
  Value series =
      polynomial(builder, rest,
                 {1.0 / 5040, 1.0 / 720 + kLargeSquare / 40320, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5});
  return {builder.binary(LLVMSub, builder.convert(LLVMBitCast, rounded, ir::kInt32), kRounderBits),
          multiply_add(builder, series, builder.binary(LLVMFMul, rest, rest), rest)};
}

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

Value inline_erf(Builder& builder, Value x) {
  // Minimax fits: of erf x / x - 1 in x^2, below 1; and of ln erfc x in x - 1, from 1 to 4.
  Value magnitude = at_most(builder, builder.intrinsic("llvm.fabs", {x}), 4);
  Value excess = polynomial(builder, builder.binary(LLVMFMul, magnitude, magnitude),
                            {7.85379452e-5, -8.01017566e-4, 5.18832589e-3, -0.026853811,
                             0.112835854, -0.37612626, 0.128379166});
  Value log_rest = polynomial(builder, builder.binary(LLVMFSub, magnitude, 1),
                              {1.85579192e-4, -1.82618492e-3, 9.89092514e-3, -0.04150071,
                               -0.84311831, -2.6389668, -1.84960556});
  const Exponential rest = split_exponential(builder, log_rest);
  Value scale = power_of_two(builder, rest.power);
  Value large = builder.binary(LLVMFSub, Operand(1).like(x),
                               multiply_add(builder, rest.excess, scale, scale));
  Value result = builder.select(builder.compare(LLVMRealOGE, magnitude, 1), large,
                                multiply_add(builder, excess, magnitude, magnitude));
  return builder.intrinsic("llvm.copysign", {result, x});
}

Value inline_log(Builder& builder, Value x) {
  // x = 2^power * (1 + excess), with 1 + excess between the roots of 1/2 and of 2.
  constexpr int kRootOfHalfBits = 0x3f3504f3;
  Value is_subnormal = builder.compare(LLVMRealOLT, x, 0x1p-126);
  Value normal =
      builder.binary(LLVMFMul, x, builder.select(is_subnormal, 0x1p24, Operand(1).like(x)));
  Value bits = builder.convert(LLVMBitCast, normal, ir::kInt32);
  Value exponent = builder.binary(LLVMAShr, builder.binary(LLVMSub, bits, kRootOfHalfBits), 23);
  Value near_one = builder.binary(LLVMSub, bits, builder.binary(LLVMShl, exponent, 23));
  Value excess = builder.binary(LLVMFSub, builder.convert(LLVMBitCast, near_one, ir::kFloat32), 1);
  Value power = builder.binary(LLVMFSub, builder.convert(LLVMSIToFP, exponent, ir::kFloat32),
                               builder.select(is_subnormal, 24, Operand(0).like(x)));

  // ln(1 + excess) = 2 atanh s, and 2s = excess - s * excess, of which the first part is exact.
  Value s = builder.binary(LLVMFDiv, excess, builder.binary(LLVMFAdd, excess, 2));
  Value square = builder.binary(LLVMFMul, s, s);
  Value series = polynomial(builder, square, {2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3});
  Value factor = builder.binary(LLVMFSub, builder.binary(LLVMFMul, series, square), excess);
  Value small = multiply_add(builder, s, factor, builder.binary(LLVMFMul, power, kLn2Tail));
  Value result = multiply_add(builder, power, kLn2Head, builder.binary(LLVMFAdd, excess, small));

  result = builder.select(builder.compare(LLVMRealOEQ, x, HUGE_VAL), x, result);
  result = builder.select(builder.compare(LLVMRealOEQ, x, 0), -HUGE_VAL, result);
  return builder.select(builder.compare(LLVMRealULT, x, 0), double{NAN}, result);
}

} // namespace

Value inline_function(Builder& builder, ir::Op op, Value x) {
  switch (op) {
  case ir::Op::Exp: return inline_exp(builder, x);
  case ir::Op::Tanh: return inline_tanh(builder, x);
  case ir::Op::Erf: return inline_erf(builder, x);
  case ir::Op::Log: return inline_log(builder, x);
  default: return nullptr;
  }
}

} // namespace tirade::codegen
