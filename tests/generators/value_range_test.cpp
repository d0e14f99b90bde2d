#include "compiler/ir/build.h"
#include "compiler/script/printer.h"
#include "fuzz/generators/expressions.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

/// A loop that stores one random integer or truth value, and the range that the generator claims.
std::pair<corpus::Case, ValueRange> stored_expression(uint64_t seed) {
  Choices choices(seed);
  const Profile profile{.semantics = reference::Semantics::Builtin};
  Draft draft{choices, profile, random_features(choices, profile)};
  draft.features.set(Feature::Floats, false);
  draft.features.set(Feature::HalfFloats, false);
  draft.max_inputs = 2;
  const ir::Type type = random_type(draft);
  const ir::Node output = add_output(draft, type, {12}).ref;
  const ir::Node i = ir::variable(loop_name(draft));
  draft.scope.terms.push_back({i, from_to(-4, 7)});
  const ir::Node value = random_value(draft, type, 5);
  const ir::Loop loop{.variable = i,
                      .start = ir::int32(-4),
                      .stop = ir::int32(8),
                      .body = ir::store(output, {i + 4}, value)};
  const ValueRange range = range_of(draft.scope, value);
  return {finish_case(draft, loop.node()), range};
}

TEST(ValueRange, HoldsWhatTheReferenceComputes) {
  constexpr int kCases = 5000;
  int finished = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    const auto [test_case, claimed] = stored_expression(seed);
    const reference::Execution run = reference::execute(
        test_case.function, test_case.inputs[0], {.semantics = reference::Semantics::Builtin});
    if (run.status != reference::Status::Finished) {
      continue;
    }
    ++finished;
    const ValueRange seen = range_of_tensor(run.parameters[0].value);
    // Past 2^53 the bounds are only as exact as a double.
    const double error = claimed.magnitude() * 1e-15;
    ASSERT_TRUE(seen.within(claimed.lower - error, claimed.upper + error))
        << claimed.lower << " to " << claimed.upper << "\n"
        << script::print(test_case.function);
  }
  EXPECT_GE(finished, kCases * 99 / 100) << "expressions are defined without any repair";
}

TEST(ValueRange, IsNarrowedByAGuard) {
  const ir::Node x = ir::variable("x");
  Scope scope{.terms = {{x, from_to(-5, 9)}}};
  {
    const NestedScope guarded(scope);
    assume(scope, ir::logical_or(ir::lt(x, 2), ir::ge(x, 7)), false);
    EXPECT_EQ(range_of(scope, x * 2).lower, 4);
    EXPECT_EQ(range_of(scope, x * 2).upper, 12);
  }
  EXPECT_TRUE(range_of(scope, x).may_be_zero());
  assume(scope, ir::ne(x, 0));
  EXPECT_FALSE(range_of(scope, x).may_be_zero());
}

} // namespace
} // namespace tirade::fuzz
