#include "tests/codegen/running.h"

#include <bit>
#include <cmath>
#include <gtest/gtest.h>

namespace tirade::codegen::testing {
namespace {

ir::Tensor apply(const ir::Tensor& input, ir::Type result, int lanes, const ir::Recipe& recipe,
                 const std::function<ir::Node(const ir::Node&)>& compute) {
  const ir::Node function = elementwise({input.type()}, input.shape().front(), lanes,
                                        [&](const ir::Nodes& in) { return compute(in[0]); });
  ir::Arguments arguments = {input, ir::Tensor(result, input.shape())};
  EXPECT_EQ(run_guarded(Kernel(function, recipe), arguments), std::nullopt);
  return arguments.back();
}

/// Holds a cast to what `Tensor` makes of each value.
void expect_rounding_once(const ir::Tensor& input, ir::Type to) {
  ir::Tensor expected(to, input.shape());
  for (size_t index = 0; index < input.size(); ++index) {
    expected.set_real(index, input.real(index));
  }
  for (const ir::Recipe& recipe : every_setting()) {
    const ir::Tensor actual =
        apply(input, to, recipe.mcpu.empty() ? 1 : 4, recipe,
              [&](const ir::Node& x) { return ir::cast(to.with_lanes(x.type().lanes), x); });
    for (size_t index = 0; index < input.size(); ++index) {
      ASSERT_TRUE(actual.integer(index) == expected.integer(index) ||
                  (std::isnan(actual.real(index)) && std::isnan(expected.real(index))))
          << to_string(input.type()) << " " << input.real(index) << " to " << to_string(to) << ", "
          << describe(recipe);
    }
  }
}

ir::Tensor every_value_of(ir::Type half) {
  ir::Tensor all(half, {65536});
  for (size_t bits = 0; bits < all.size(); ++bits) {
    all.set_integer(bits, static_cast<int64_t>(bits));
  }
  return all;
}

/// Each value of `half`, each tie between two of them, and that tie's neighbours in `wide`.
ir::Tensor values_around_ties(ir::Type half, ir::Type wide) {
  const ir::Tensor all = every_value_of(half);
  ir::Tensor values(wide, {4 * all.shape().front()});
  for (size_t index = 1; index < all.size(); ++index) {
    const double value = all.real(index);
    values.set_real(4 * index, value);
    values.set_real(4 * index + 1, value + (value - all.real(index - 1)) / 2);
    values.set_integer(4 * index + 2, values.integer(4 * index + 1) + 1);
    values.set_integer(4 * index + 3, values.integer(4 * index + 1) - 1);
  }
  values.set_real(1, 1e300);
  values.set_real(2, -1e-300);
  values.set_real(3, 1e9);
  return values;
}

TEST(Floats, EverySixteenBitValueWidensExactly) {
  expect_rounding_once(every_value_of(ir::kFloat16), ir::kFloat32);
  expect_rounding_once(every_value_of(ir::kFloat16), ir::kBFloat16);
  expect_rounding_once(every_value_of(ir::kBFloat16), ir::kFloat64);
}

TEST(Floats, NarrowingRoundsOnceAtEveryTie) {
  for (const ir::Type half : {ir::kFloat16, ir::kBFloat16}) {
    expect_rounding_once(values_around_ties(half, ir::kFloat32), half);
    expect_rounding_once(values_around_ties(half, ir::kFloat64), half);
  }
}

TEST(Floats, LargeIntegersRoundOnceToBFloat16) {
  // One past a tie: rounding to float32 or float64 first would land on the tie, and then go down.
  for (const auto& [type, power] :
       {std::pair(ir::kInt32, 30), {ir::kUInt32, 31}, {ir::kInt64, 62}, {ir::kUInt64, 63}}) {
    const uint64_t tie = (uint64_t{1} << power) + (uint64_t{1} << (power - 8));
    ir::Tensor input(type, {3});
    input.set_integer(0, static_cast<int64_t>(tie));
    input.set_integer(1, static_cast<int64_t>(tie + 1));
    input.set_integer(2, static_cast<int64_t>(type.is_signed() ? -(tie + 1) : tie + 1));
    const ir::Tensor output = apply(input, ir::kBFloat16, 1, {},
                                    [](const ir::Node& x) { return ir::cast(ir::kBFloat16, x); });
    const double above = std::ldexp(129, power - 7);
    EXPECT_EQ(output.real(0), std::ldexp(1, power));
    EXPECT_EQ(output.real(1), above);
    EXPECT_EQ(output.real(2), type.is_signed() ? -above : above);
  }
}

/// The worst error of a float32 function, in last places, over a spread of all bit patterns.
double worst_error(ir::Op op, double (*exact)(double), const ir::Recipe& recipe) {
  ir::Tensor input(ir::kFloat32, {1 << 18});
  for (size_t index = 0; index < input.size(); ++index) {
    input.set_integer(index, static_cast<int64_t>(index << 14 | (index * 7919 % 16384)));
  }
  input.set_real(1, HUGE_VAL);
  input.set_real(2, -HUGE_VAL);
  input.set_real(3, -0.0);
  const ir::Tensor output =
      apply(input, ir::kFloat32, 8, recipe, [op](const ir::Node& x) { return ir::unary(op, x); });
  double worst = 0;
  for (size_t index = 0; index < input.size(); ++index) {
    const double wanted = exact(input.real(index));
    const double actual = output.real(index);
    if (std::isnan(wanted) || std::isinf(static_cast<float>(wanted)) || wanted == 0) {
      const bool same = std::isnan(wanted) ? std::isnan(actual)
                                           : actual == static_cast<float>(wanted) &&
                                                 std::signbit(actual) == std::signbit(wanted);
      worst = same ? worst : HUGE_VAL;
      continue;
    }
    const double last_place = std::ldexp(1, std::max(std::ilogb(wanted), -126) - 23);
    worst = std::isnan(actual) ? HUGE_VAL : std::max(worst, std::abs(actual - wanted) / last_place);
  }
  return worst;
}

TEST(Floats, InlineFunctionsKeepTheirStatedAccuracy) {
  for (const ir::Recipe& recipe : {ir::Recipe{}, ir::Recipe{.mcpu = "native"}}) {
    EXPECT_LT(worst_error(ir::Op::Exp, std::exp, recipe), 1.0) << describe(recipe);
    EXPECT_LT(worst_error(ir::Op::Log, std::log, recipe), 1.5) << describe(recipe);
    EXPECT_LT(worst_error(ir::Op::Erf, std::erf, recipe), 1.5) << describe(recipe);
    EXPECT_LT(worst_error(ir::Op::Tanh, std::tanh, recipe), 3.0) << describe(recipe);
  }
}

} // namespace
} // namespace tirade::codegen::testing
