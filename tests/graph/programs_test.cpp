#include "compiler/ir/graph/types.h"
#include "oracles/reference/compare.h"
#include "oracles/reference/graph/stepper.h"
#include "oracles/reference/inputs.h"

#include <gmock/gmock.h>

namespace tirade::ir::graph {
namespace {

using reference::Certainty;
using reference::Execution;
using reference::Status;
using ::testing::ElementsAre;

Tensor array(Type dtype, std::vector<int64_t> shape, const std::vector<double>& elements) {
  Tensor tensor(dtype, std::move(shape));
  for (size_t index = 0; index < elements.size(); ++index) {
    if (dtype.is_float()) {
      tensor.set_real(index, elements[index]);
    } else {
      tensor.set_integer(index, static_cast<int64_t>(elements[index]));
    }
  }
  return tensor;
}

Node floats(std::vector<int64_t> shape, const std::vector<double>& elements) {
  return tensor_constant(array(kFloat32, std::move(shape), elements));
}

Node ints(std::vector<int64_t> shape, const std::vector<double>& elements) {
  return tensor_constant(array(kInt32, std::move(shape), elements));
}

std::vector<double> elements_of(const reference::Outcome& outcome) {
  std::vector<double> elements(outcome.value.size());
  for (size_t index = 0; index < elements.size(); ++index) {
    elements[index] = outcome.value.real(index);
  }
  return elements;
}

Node x() { return value_name("x"); }
Node n() { return variable("n", kInt64); }
Node float_param(const Nodes& shape) {
  return Param{x(), TensorType{kFloat32, shape}.node()}.node();
}

Node program(Nodes params, Nodes bindings, Node result, Nodes others = {}) {
  others.push_back(Graph{.params = std::move(params),
                         .body = Scope{std::move(bindings), std::move(result)}.node()}
                       .node());
  return Module{std::move(others)}.node();
}

Execution run(const Node& module, const Arguments& arguments = {}) {
  EXPECT_EQ(verify(module).value_or(Problem{}).detail, "");
  return reference::execute(module, arguments);
}

Execution run_value(const Node& value) { return run(program({}, {}, value)); }

TEST(GraphTypes, SymbolicExtentsComeOutInOneForm) {
  Types types;
  ASSERT_TRUE(types.define(float_param({n(), int64(6)})));
  const auto inferred = [&](const Node& value) { return type_text(types.type_of(value).value()); };
  const Node twice = apply_operator("concat", {tuple({x(), x()})});
  const Node halved = apply_operator("reshape", {x(), shape({int64(-1), int64(3)})});
  EXPECT_EQ(inferred(twice), "float32[(n * 2), 6]");
  EXPECT_EQ(inferred(apply_operator("matmul", {apply_operator("permute_dims", {twice}), halved})),
            "float32[6, 3]");
  EXPECT_EQ(inferred(apply_operator("split", {x(), int64(3), int64(-1)})),
            "(float32[n, 2], float32[n, 2], float32[n, 2])");
  EXPECT_EQ(inferred(apply_operator("nonzero", {x()})), "int64[2, ?]");
  EXPECT_EQ(inferred(apply_operator("exp", {Node(Op::Opaque, {}, Name("f"), kHandle)})), "unknown");
}

TEST(GraphTypes, AnIllTypedUseIsLocated) {
  const Node matrix = floats({2, 3}, {});
  const std::pair<Node, const char*> uses[] = {
      {apply_operator("add", {matrix, floats({2}, {})}), "shape mismatch"},
      {apply_operator("add", {matrix, ints({3}, {})}), "type mismatch"},
      {apply_operator("exp", {ints({3}, {})}), "type mismatch"},
      {apply_operator("exp", {tuple({matrix})}), "type mismatch"},
      {apply_operator("matmul", {matrix, matrix}), "shape mismatch"},
      {apply_operator("sum", {matrix, int64(-3)}), "bad axis"},
      {apply_operator("sum", {matrix, list(integers({1, -1}))}), "bad axis"},
      {apply_operator("reshape", {matrix, list(integers({4, -1}))}), "shape mismatch"},
      {apply_operator("nn.pad", {matrix, list(integers({-2, -1, 0, 0}))}), "bad shape"},
      {apply_operator("nn.conv1d", {matrix, matrix}), "rank mismatch"},
      {apply_operator("astype", {matrix, string_constant("float")}), "bad attribute"},
      {apply_operator("einsum", {tuple({matrix}), string_constant("ij->k")}), "bad attribute"},
      {item(tuple({matrix}), 1), "bad tuple index"},
      {Call{string_constant("missing"), {}}.node(), "undefined name"},
  };
  for (const auto& [use, kind] : uses) {
    const Node binding = Define{.variable = x(), .value = use, .span = {7, 1}}.node();
    const Problem problem = verify(program({}, {binding}, x())).value_or(Problem{});
    EXPECT_EQ(problem.kind, kind) << problem.detail;
    EXPECT_EQ(problem.span.line, 7);
  }
}

TEST(GraphReference, GivesKnownValues) {
  const Node row = ints({4}, {1, 2, 3, 4});
  const Node unused = floats({2}, {9, 9});
  const std::pair<Node, std::vector<double>> uses[] = {
      {apply_operator("ewise_fma", {row, row, row}), {2, 6, 12, 20}},
      {apply_operator("nn.pixel_shuffle", {ints({4, 1, 2}, {0, 1, 2, 3, 4, 5, 6, 7}), int64(2)}),
       {0, 2, 1, 3, 4, 6, 5, 7}},
      {apply_operator("nn.pad", {row, list(integers({-1, 1}))}), {2, 3, 4, 0}},
      {apply_operator("mean", {row}), {2}},
      {apply_operator("sum", {ints({2, 0}, {}), int64(1)}), {0, 0}},
      {apply_operator("arange", {int64(5), int64(0), int64(-2)}), {5, 3, 1}},
      {apply_operator("nn.avg_pool1d", {ints({1, 1, 3}, {2, 4, 9}), int64(2), int64(2)},
                      {attr("ceil_mode", boolean(true))}),
       {3, 9}},
      {apply_operator("nn.layer_norm", {floats({2}, {1, 5}), unused, unused, int64(0), int64(0),
                                        boolean(false), boolean(false)}),
       {-1, 1}},
      {apply_operator("topi.nn.global_pool", {tensor_constant(array(kInt8, {1, 1, 32, 32}, {100})),
                                              string_constant("avg")}),
       {0}},
  };
  for (const auto& [use, elements] : uses) {
    EXPECT_EQ(elements_of(run_value(use).results.at(0)), elements) << use.name().text();
  }
}

TEST(GraphReference, ReportsWhatIsUndefinedWithItsLine) {
  const Node row = ints({2}, {1, 0});
  const std::pair<Node, const char*> uses[] = {
      {apply_operator("take", {row, ints({1}, {-1})}, {}, {5, 1}), "index out of range"},
      {apply_operator("topi.divide", {row, row}, {}, {5, 1}), "division by zero"},
      {apply_operator("square", {ints({}, {65536})}, {}, {5, 1}), "int32 overflow"},
  };
  for (const auto& [use, kind] : uses) {
    const Execution execution = run_value(use);
    EXPECT_EQ(execution.status, Status::Undefined);
    EXPECT_EQ(execution.problem.value_or(Problem{}).kind, kind);
    EXPECT_EQ(execution.problem.value_or(Problem{}).span.line, 5);
    EXPECT_EQ(execution.culprit, use);
  }
}

TEST(GraphReference, PromisesNoMoreThanRoundingAndRelaxDo) {
  const Node sums =
      apply_operator("sum", {floats({2, 3}, {0.1, 0.2, 0.3, 0.3, 0.2, 0.1}), int64(1)});
  const auto certainty = [](const Node& value) { return run_value(value).results.at(0).certainty; };
  EXPECT_THAT(certainty(apply_operator("argmax", {sums})), ElementsAre(Certainty::Uncompared));
  EXPECT_THAT(certainty(apply_operator("sort", {sums})), ElementsAre());
  EXPECT_THAT(certainty(apply_operator("argmax", {floats({2}, {3, 3})})), ElementsAre());
  EXPECT_THAT(certainty(apply_operator("argsort", {floats({3}, {3, 3, 1})})),
              ElementsAre(Certainty::Promised, Certainty::Disputed, Certainty::Disputed));
}

TEST(GraphReference, ARadiusCoversRegroupedMatmuls) {
  // The first product cancels exactly; the other grouping rounds before it cancels.
  const Node a = floats({1, 2}, {1, -1});
  const Node b = floats({2, 1}, {4097, 4096});
  const Node c = floats({1, 1}, {0.1});
  const auto product = [](const Node& left, const Node& right) {
    return apply_operator("matmul", {left, right});
  };
  const Node module = program({}, {}, product(product(a, b), c));
  const Execution expected = run(module);
  const Tensor regrouped = run_value(product(a, product(b, c))).results.at(0).value;
  EXPECT_NE(regrouped, expected.results.at(0).value);
  EXPECT_FALSE(reference::compare(module, expected, {regrouped}).wrong);
  EXPECT_TRUE(reference::compare(module, expected, {array(kFloat32, {1, 1}, {0.101})}).wrong);
}

TEST(GraphReference, AWrongShapeDtypeOrInputIsWrong) {
  const Node module = program({float_param({n()})}, {}, apply_operator("negative", {x()}));
  const Tensor input = array(kFloat32, {2}, {1, 2});
  const Tensor right = array(kFloat32, {2}, {-1, -2});
  const auto fault = [&](const Arguments& actual) {
    return reference::compare(module, run(module, {input}), actual)
        .wrong.value_or(reference::Mismatch{})
        .description;
  };
  EXPECT_EQ(fault({input, right}), "");
  EXPECT_EQ(fault({right, right}), "x[0] is -1, and must be 1");
  EXPECT_EQ(fault({input, array(kFloat64, {2, 1}, {-1, -2})}),
            "output0 is float64[2, 1], and must be float32[2]");
  EXPECT_EQ(fault({input}), "there are 0 results, and must be 1");
  EXPECT_EQ(run(module, reference::invent_inputs(module, 1).at(0)).status, Status::Finished);
}

TEST(GraphReference, FollowsBranchesAndCalls) {
  const Node y = value_name("y");
  const Node doubled = Graph{.name = "doubled",
                             .params = {float_param({n()})},
                             .body = Scope{{}, apply_operator("tile", {x(), int64(2)})}.node()}
                           .node();
  const Node is_positive =
      apply_operator("greater", {apply_operator("sum", {x()}), floats({}, {0})});
  const Node choice =
      Choose{is_positive, Scope{{}, Call{string_constant("doubled"), {x()}}.node()}.node(),
             Scope{{}, x()}.node()}
          .node();
  const Node m = variable("m", kInt64);
  const Node cast = Define{y, choice, TensorType{kFloat32, {m}}.node(), Op::MatchCast}.node();
  const Node module =
      program({float_param({int64(3)})}, {cast}, tuple({y, shape({m + 1})}), {doubled});
  const Execution taken = run(module, {array(kFloat32, {3}, {1, 2, 3})});
  EXPECT_THAT(elements_of(taken.results.at(0)), ElementsAre(1, 2, 3, 1, 2, 3));
  EXPECT_THAT(elements_of(taken.results.at(1)), ElementsAre(7));
  EXPECT_THAT(elements_of(run(module, {array(kFloat32, {3}, {-1})}).results.at(1)), ElementsAre(4));
  EXPECT_EQ(run(module, {array(kFloat32, {3}, {1e9, 1, -1e9})}).status, Status::Unstable);
}

TEST(GraphReference, CarriesRadiiThroughTirFunctions) {
  const Buffer from{buffer_ref("A", kFloat32), {n()}};
  const Buffer to{buffer_ref("B", kFloat32), {int64(2)}};
  const Node i = variable("i", kInt64);
  const Node copy =
      Function{.name = "copy",
               .params = {from.node(), to.node()},
               .body =
                   Loop{.variable = i, .stop = n(), .body = store(to.ref, {i}, load(from.ref, {i}))}
                       .node()}
          .node();
  const auto copied = [&](const Node& value) {
    return run(
        program({}, {}, CallTir{"copy", {value}, tensor_type(kFloat32, {2})}.node(), {copy}));
  };
  const Node inexact = apply_operator("exp", {floats({2}, {1, 2})});
  EXPECT_EQ(copied(inexact).results.at(0).radius, run_value(inexact).results.at(0).radius);
  EXPECT_GT(copied(inexact).results.at(0).radius.at(0), 0);
  EXPECT_EQ(copied(floats({1}, {1})).problem.value_or(Problem{}).kind, "uninitialised read");
  EXPECT_EQ(copied(floats({3}, {1})).problem.value_or(Problem{}).kind, "out-of-bounds write");
}

TEST(GraphReference, AStepThatFailsDefinesNothing) {
  reference::GraphStepper stepper;
  const Tensor input = array(kFloat32, {2}, {1, 2});
  stepper.bind(float_param({n()}), {&input, 1});
  const auto step = [&](const Node& value) { return stepper.run(Define{x(), value}.node()); };
  EXPECT_EQ(step(apply_operator("topi.take", {x(), ints({}, {2})})).status, Status::Undefined);
  EXPECT_THAT(
      elements_of(step(apply_operator("reshape", {x(), shape({n(), int64(1)})})).results.at(0)),
      ElementsAre(1, 2));
}

} // namespace
} // namespace tirade::ir::graph
