#include "compiler/ir/scopes.h"
#include "compiler/ir/tensor.h"
#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"

#include <cmath>
#include <gtest/gtest.h>

namespace tirade::ir {
namespace {

const Node kI = variable("i");
const Node kOut = buffer_ref("B", kInt32);

Node function_with(const Nodes& body, const Node& extent = int32(4)) {
  return Function{.params = {Buffer{kOut, {extent}}.node()}, .body = seq(body)}.node();
}

Node loop_over_i(const Node& body) {
  return Loop{.variable = kI, .stop = int32(4), .body = body}.node();
}

std::string problem_kind(const Nodes& body) {
  return verify(function_with(body)).value_or(Problem{}).kind;
}

TEST(Node, EqualityIsStructuralAndIgnoresSpans) {
  EXPECT_EQ(kI + 1, (variable("i") + 1).with_span({3, 4}));
  EXPECT_NE(kI + 1, (kI + 1).with_payload(Verbatim{}));
  EXPECT_NE(real_constant(kFloat32, 0.0), real_constant(kFloat32, -0.0));
  EXPECT_EQ(real_constant(kFloat32, NAN), real_constant(kFloat32, NAN));
}

TEST(Node, TypesFollowChangedOperands) {
  const Node scalar = load(kOut, {kI});
  EXPECT_EQ(substitute(scalar, {{"i", ramp(int32(0), int32(1), 4)}}).type(), kInt32.with_lanes(4));
}

TEST(Verify, NamesEachKindOfFault) {
  EXPECT_EQ(problem_kind({loop_over_i(store(kOut, {kI}, kI))}), "");
  EXPECT_EQ(problem_kind({loop_over_i({}), store(kOut, {kI}, kI)}), "undefined name");
  EXPECT_EQ(problem_kind({store(kOut, {int32(0)}, int64(1))}), "type mismatch");
  EXPECT_EQ(problem_kind({store(kOut, {int32(0), int32(0)}, int32(1))}), "rank mismatch");
  EXPECT_EQ(problem_kind({store(kOut, {int32(0)}, int32(int64_t{1} << 31))}), "bad literal");
  EXPECT_EQ(problem_kind({store(kOut, {int32(0)}, shuffle({int32(1)}, {int32(1)}))}),
            "bad shuffle lane");
}

TEST(Scopes, ABindingLastsToTheEndOfItsSequence) {
  const Node use = store(kOut, {int32(0)}, kI);
  EXPECT_EQ(problem_kind({bind_variable(kI, int32(1)), use}), "");
  EXPECT_EQ(problem_kind({if_statement(boolean(true), bind_variable(kI, int32(1))), use}),
            "undefined name");
}

TEST(Scopes, AParameterDefinesItsSymbolicExtent) {
  const Node extent = variable("n");
  EXPECT_FALSE(verify(function_with({store(kOut, {int32(0)}, extent)}, extent)));
}

TEST(Scopes, RenamingFollowsEachUseToItsDefinition) {
  const Node loop = loop_over_i(store(kOut, {kI}, kI));
  const Node siblings = function_with({loop, loop});
  EXPECT_EQ(without_shadowing(siblings), siblings);
  EXPECT_EQ(unique_names(siblings),
            function_with({loop, substitute(loop, {{"i", variable("i_1")}})}));
  EXPECT_EQ(free_names(loop), Nodes{kOut});
}

TEST(Tensor, NarrowFloatsRoundToEven) {
  Tensor brain(kBFloat16, {2});
  brain.set_real(0, 257);
  brain.set_real(1, 257.0000001);
  EXPECT_EQ(brain.real(0), 256);
  EXPECT_EQ(brain.real(1), 258);
  Tensor half(kFloat16, {});
  half.set_real(0, 2051);
  EXPECT_EQ(half.real(0), 2052);
}

TEST(Tensor, RefusesHugeShapes) {
  EXPECT_THROW(Tensor(kInt8, {int64_t{1} << 40, int64_t{1} << 40}), InputError);
}

} // namespace
} // namespace tirade::ir
