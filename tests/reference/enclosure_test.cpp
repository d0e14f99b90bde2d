#include "compiler/ir/build.h"
#include "compiler/script/reader.h"
#include "fuzz/generators/choices.h"
#include "oracles/reference/compare.h"
#include "oracles/reference/inputs.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <gtest/gtest.h>

namespace tirade::reference {
namespace {

using ir::Op;

ir::Tensor random_floats(fuzz::Choices& choices, ir::Type type, int64_t count, bool is_dyadic) {
  ir::Tensor tensor(type, {count});
  for (int64_t index = 0; index < count; ++index) {
    const auto whole = static_cast<double>(choices.between(-1000, 1000));
    tensor.set_real(index, is_dyadic ? std::ldexp(whole, choices.between(-8, 0)) : whole / 317);
  }
  return tensor;
}

ir::Node dot_product(int64_t length) {
  return script::read_function(fmt::format(R"(
@T.prim_func
def main(A: T.Buffer(({0},), "float32"), B: T.Buffer(({0},), "float32"), C: T.Buffer((1,), "float32")):
    for k in range({0}):
        C[0] = C[0] + A[k] * B[k]
)",
                                           length));
}

/// In a random order, with a random number of partial sums, and with some operations fused.
float regrouped_dot_product(fuzz::Choices& choices, const ir::Tensor& a, const ir::Tensor& b) {
  std::vector<float> sums(choices.between(1, 4));
  std::vector<size_t> left(a.size());
  std::ranges::generate(left, [next = size_t{0}]() mutable { return next++; });
  for (; !left.empty(); left.pop_back()) {
    std::swap(left[choices.below(left.size())], left.back());
    const auto x = static_cast<float>(a.real(left.back()));
    const auto y = static_cast<float>(b.real(left.back()));
    float& sum = sums[choices.below(sums.size())];
    sum = choices.below(2) == 0 ? sum + x * y : std::fma(x, y, sum);
  }
  float total = 0;
  for (const float sum : sums) {
    total += sum;
  }
  return total;
}

TEST(Enclosure, HoldsEveryOrderOfASum) {
  fuzz::Choices choices(1);
  for (int round = 0; round < 300; ++round) {
    const int64_t length = choices.between(2, 12);
    const ir::Node function = dot_product(length);
    ir::Arguments arguments = {random_floats(choices, ir::kFloat32, length, round % 2 == 0),
                               random_floats(choices, ir::kFloat32, length, round % 2 == 0),
                               ir::Tensor(ir::kFloat32, {1})};
    const Execution run = execute(function, arguments);
    for (int order = 0; order < 20; ++order) {
      arguments[2].set_real(0, regrouped_dot_product(choices, arguments[0], arguments[1]));
      const Comparison comparison = compare(function, run, arguments);
      ASSERT_FALSE(comparison.wrong) << comparison.wrong->description;
    }
  }
}

TEST(Enclosure, ExcludesAnErrorOfOneInTenThousand) {
  fuzz::Choices choices(2);
  const ir::Node function = dot_product(1000);
  const ir::Tensor values = random_floats(choices, ir::kFloat32, 1000, false);
  ir::Arguments arguments = {values, values, ir::Tensor(ir::kFloat32, {1})};
  const Execution run = execute(function, arguments);
  arguments[2].set_real(0, run.parameters[2].value.real(0) * 1.0001);
  const Comparison comparison = compare(function, run, arguments);
  ASSERT_TRUE(comparison.wrong);
  EXPECT_EQ(comparison.wrong->parameter, 2);
  EXPECT_TRUE(comparison.wrong->description.starts_with("C[0] is "));
}

ir::Node random_formula(fuzz::Choices& choices, const ir::Node& input, int depth) {
  if (depth == 0) {
    return ir::load(input, {ir::int32(choices.between(0, 3))});
  }
  std::vector<Op> ops = {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max};
  if (choices.below(2) == 0) {
    const auto op =
        static_cast<Op>(choices.between(static_cast<int>(Op::Abs), static_cast<int>(Op::Fma)));
    ops = {op == Op::NextAfter ? Op::Abs : op};
  }
  const Op op = ops[choices.below(ops.size())];
  ir::Nodes operands(ir::info(op).arity());
  std::ranges::generate(operands, [&] { return random_formula(choices, input, depth - 1); });
  return {op, operands};
}

Outcome run_formula(uint64_t seed, ir::Type type, const ir::Tensor& values) {
  fuzz::Choices choices(seed);
  const ir::Buffer input{ir::buffer_ref("A", type), {ir::int32(4)}};
  const ir::Buffer output{ir::buffer_ref("B", type), {}};
  const ir::Function function{.params = {input.node(), output.node()},
                              .body =
                                  ir::store(output.ref, {}, random_formula(choices, input.ref, 3))};
  ir::Tensor converted(type, {4});
  for (size_t index = 0; index < 4; ++index) {
    converted.set_real(index, values.real(index));
  }
  return execute(function.node(), {converted, ir::Tensor(type, {})}, {Semantics::Builtin})
      .parameters[1];
}

TEST(Enclosure, HoldsBothTheNaturalResultAndOneWithExcessPrecision) {
  fuzz::Choices choices(3);
  int compared = 0;
  for (uint64_t seed = 0; seed < 9000; ++seed) {
    const ir::Type type = std::array{ir::kFloat16, ir::kBFloat16, ir::kFloat32}[seed % 3];
    const ir::Tensor values = random_floats(choices, type, 4, false);
    const Outcome narrow = run_formula(seed, type, values);
    if (!narrow.certainty.empty()) {
      continue;
    }
    ++compared;
    const double center = narrow.radius.empty() ? narrow.value.real(0) : narrow.center[0];
    const double radius = narrow.radius.empty() ? 0 : narrow.radius[0];
    EXPECT_NEAR(narrow.value.real(0), center, radius) << seed;
    EXPECT_NEAR(run_formula(seed, ir::kFloat64, values).value.real(0), center, radius) << seed;
  }
  EXPECT_GT(compared, 4000);
}

TEST(Inputs, AreTamedUntilTheFunctionIsDefined) {
  const ir::Node function = script::read_function(R"(
@T.prim_func
def main(a: T.handle, b: T.handle, n: T.int32):
    A = T.match_buffer(a, (n,), "int32")
    B = T.match_buffer(b, (n * 2,), "int32")
    for i in range(n):
        B[A[i]] = 100 // A[i]
)");
  const std::vector<ir::Arguments> sets = invent_inputs(function, 5);
  EXPECT_GT(sets.size(), 1);
  for (const ir::Arguments& arguments : sets) {
    EXPECT_EQ(execute(function, arguments).status, Status::Finished);
  }
  EXPECT_EQ(sets, invent_inputs(function, 5));
  EXPECT_NE(sets, invent_inputs(function, 6));
}

TEST(Reference, GivesUpAnEndlessLoopLongBeforeItsFuelIsSpent) {
  const ir::Node function =
      ir::Function{.body = ir::WhileLoop{ir::boolean(true), {}}.node()}.node();
  const Execution run = execute(function, {});
  EXPECT_EQ(run.status, Status::OutOfFuel);
  EXPECT_LT(run.fuel_used, Options().fuel / 10);
}

TEST(Inputs, AreCompletedFromThoseGiven) {
  const ir::Node function = script::read_function(R"(
@T.prim_func
def main(a: T.handle, b: T.handle, n: T.int32):
    A = T.match_buffer(a, (2 * n + 1,), "int8")
    B = T.match_buffer(b, (n, 2), "float32")
)");
  std::vector<std::optional<ir::Tensor>> given(3);
  EXPECT_THROW(complete_arguments(function, given, {}), ir::InputError);
  given[0] = ir::Tensor(ir::kInt64, {7});
  given[0]->set_integer(6, -128);
  const ir::Arguments arguments = complete_arguments(function, given, {});
  EXPECT_EQ(arguments[0].type(), ir::kInt8);
  EXPECT_EQ(arguments[0].integer(6), -128);
  EXPECT_EQ(arguments[1], ir::Tensor(ir::kFloat32, {3, 2}));
  EXPECT_EQ(arguments[2].integer(0), 3);
  given[0]->set_integer(6, 128);
  EXPECT_THROW(complete_arguments(function, given, {}), ir::InputError);
}

TEST(Inputs, OfAnotherShapeOrTypeAreRefused) {
  const ir::Tensor three(ir::kFloat32, {3});
  const ir::Tensor one(ir::kFloat32, {1});
  EXPECT_THROW(execute(dot_product(3), {three, three}), ir::InputError);
  EXPECT_THROW(execute(dot_product(3), {three, one, one}), ir::InputError);
  EXPECT_THROW(execute(dot_product(3), {three, ir::Tensor(ir::kInt32, {3}), one}), ir::InputError);
}

} // namespace
} // namespace tirade::reference
