#include "compiler/ir/verify.h"
#include "oracles/reference/compare.h"
#include "tests/codegen/running.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace tirade::codegen::testing {
namespace {

using Compute = std::function<ir::Node(const ir::Nodes&)>;

constexpr ir::Type kNumberTypes[] = {
    ir::kBool,  ir::kInt8,   ir::kUInt8,   ir::kInt16,    ir::kUInt16,  ir::kInt32,  ir::kUInt32,
    ir::kInt64, ir::kUInt64, ir::kFloat16, ir::kBFloat16, ir::kFloat32, ir::kFloat64};
const reference::Options kBuiltin{.semantics = reference::Semantics::Builtin};

ir::Tensor telling_values(ir::Type type) {
  ir::Tensor values(type, {9});
  const uint64_t top_bit = uint64_t{1} << (type.bits - 1);
  const uint64_t integers[] = {0, 1, 2, 7, 100, ~uint64_t{0}, ~uint64_t{6}, top_bit, top_bit - 1};
  const double reals[] = {0, 1, -1, 0.5, -0.375, 2.5, -3.5, 7, 200};
  for (size_t index = 0; index < values.size(); ++index) {
    if (type.is_float()) {
      values.set_real(index, reals[index]);
    } else {
      values.set_integer(index, static_cast<int64_t>(integers[index]));
    }
  }
  return values;
}

ir::Arguments arguments_for(const std::vector<std::vector<size_t>>& picks, const ir::Tensor& values,
                            ir::Type result) {
  ir::Arguments arguments(picks.front().size(), ir::Tensor(values.type(), {std::ssize(picks)}));
  for (size_t row = 0; row < picks.size(); ++row) {
    for (size_t operand = 0; operand < arguments.size(); ++operand) {
      arguments[operand].set_integer(row, values.integer(picks[row][operand]));
    }
  }
  arguments.emplace_back(result, std::vector{std::ssize(picks)});
  return arguments;
}

/// Runs the computation, on scalars and on vectors, on all pairs of values for which it is defined.
void expect_as_reference(ir::Type type, size_t arity, const Compute& compute) {
  constexpr int kLanes = 3;
  const std::vector<ir::Type> types(arity, type);
  const ir::Tensor values = telling_values(type);
  const ir::Node single = elementwise(types, 1, 1, compute);
  const ir::Type result = ir::Buffer::of(ir::Function::of(single).params.back()).element_type();
  std::vector<std::vector<size_t>> defined;
  for (size_t pair = 0; pair < (arity == 1 ? 9 : 81); ++pair) {
    std::vector<size_t> pick = {pair % 9, pair / 9, pair % 7};
    pick.resize(arity);
    if (reference::execute(single, arguments_for({pick}, values, result), kBuiltin).status ==
        reference::Status::Finished) {
      defined.push_back(pick);
    }
  }
  ASSERT_GE(defined.size(), 3);
  defined.resize((defined.size() + kLanes - 1) / kLanes * kLanes, defined.front());
  const std::vector<ir::Recipe> settings = every_setting();
  for (const int lanes : {1, kLanes}) {
    const ir::Node function = elementwise(types, std::ssize(defined), lanes, compute);
    const ir::Arguments inputs = arguments_for(defined, values, result);
    const reference::Execution expected = reference::execute(function, inputs, kBuiltin);
    // The other settings differ only in LLVM's work, and would take four times as long.
    const ir::Recipe& recipe = settings[lanes == 1 ? 0 : type.is_float() ? 3 : 2];
    ir::Arguments actual = inputs;
    ASSERT_EQ(run_guarded(Kernel(function, recipe), actual), std::nullopt);
    const reference::Comparison comparison = reference::compare(function, expected, actual);
    EXPECT_GT(comparison.compared, 0);
    EXPECT_FALSE(comparison.wrong) << comparison.wrong->description << ", " << describe(recipe);
  }
}

bool is_left_after_lowering(const ir::OpInfo& row, ir::Type type) {
  using enum ir::Op;
  constexpr ir::Op kLowered[] = {FloorDiv, FloorMod, Sigmoid,        Rsqrt,
                                 IsInf,    IsFinite, QMultiplyShift, QMultiplyShiftPerAxis,
                                 Likely};
  const bool computes = row.type_rule == ir::TypeRule::Same ||
                        row.type_rule == ir::TypeRule::Predicate ||
                        row.type_rule == ir::TypeRule::Count;
  return computes && in_domain(type, row.domain) && !(type.is_float() && type.bits == 16) &&
         std::ranges::count(kLowered, row.op) == 0;
}

TEST(Operators, AgreeWithTheReferenceOnEveryType) {
  for (const ir::OpInfo& row : ir::all_ops()) {
    for (const ir::Type type : kNumberTypes) {
      if (is_left_after_lowering(row, type)) {
        SCOPED_TRACE(std::string(row.name) + " on " + to_string(type));
        expect_as_reference(type, row.arity(),
                            [&](const ir::Nodes& operands) { return ir::Node(row.op, operands); });
      }
    }
  }
}

TEST(Operators, EveryCastAgreesWithTheReference) {
  for (const ir::Type from : kNumberTypes) {
    for (const ir::Type to : kNumberTypes) {
      SCOPED_TRACE(to_string(from) + " to " + to_string(to));
      expect_as_reference(from, 1, [&](const ir::Nodes& operands) {
        return ir::cast(to.with_lanes(operands[0].type().lanes), operands[0]);
      });
    }
  }
}

} // namespace
} // namespace tirade::codegen::testing
