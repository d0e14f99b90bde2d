#include "compiler/ir/build.h"
#include "compiler/script/reader.h"
#include "corpus/case_reader.h"
#include "corpus/case_writer.h"
#include "corpus/files.h"
#include "tests/support/support.h"
#include "tests/support/tvm.h"

#include <cmath>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sstream>

namespace tirade::corpus {
namespace {

using ir::Tensor;

/// A script to write, and whether real TVM must get through it.
struct Trial {
  std::string title;
  Case test_case;
  ScriptOptions options = {};
  bool succeeds = true;
};

Tensor tensor_of(ir::Type type, std::vector<int64_t> shape,
                 const std::vector<double>& values = {}) {
  Tensor tensor(type, std::move(shape));
  for (size_t index = 0; index < values.size(); ++index) {
    type.is_float() ? tensor.set_real(index, values[index])
                    : tensor.set_integer(index, static_cast<int64_t>(values[index]));
  }
  return tensor;
}

ir::Node function_of(const std::string& text) {
  return script::read_function("@T.prim_func(s_tir=True)\ndef " + text);
}

/// Copies a buffer of each type, holding that type's edges.
Trial every_type() {
  Trial trial{"every type", {.inputs = {{}}}};
  std::string params;
  std::string body;
  for (const ir::Type type : {ir::kBool, ir::kInt8, ir::kInt64, ir::kUInt16, ir::kUInt64,
                              ir::kFloat16, ir::kBFloat16, ir::kFloat32, ir::kFloat64}) {
    params += fmt::format("A_{0}: T.Buffer((6,), '{0}'), B_{0}: T.Buffer((6,), '{0}'), ",
                          to_string(type));
    body += fmt::format("    B_{0}[i] = A_{0}[i]\n", to_string(type));
    Tensor values =
        tensor_of(type, {6},
                  type.is_float() ? std::vector{0.1, -0.0, HUGE_VAL, std::nan(""), 1e-7, 3e38}
                                  : std::vector{-1.0, 0.0, -128.0, -0x1p63});
    if (type == ir::kFloat32) {
      values.set_integer(3, 0x7FC01234);
    }
    ir::Arguments& run = trial.test_case.inputs.front();
    run.insert(run.end(), {values, Tensor(type, {6})});
    trial.options.expectations.push_back({0, run.size() - 1, values});
  }
  trial.test_case.function = function_of("main(" + params + "):\n  for i in range(6):\n" + body);
  return trial;
}

/// Symbolic and empty shapes, a buffer of vectors, scalars, and a name that the script needs.
Trial odd_parameters() {
  const ir::Node function =
      function_of("np(a: T.handle, V: T.Buffer((2,), 'int32x2'), Z: T.Buffer((), 'float32'), k: "
                  "T.int64, x: T.int16):\n"
                  "  n = T.int32()\n  A = T.match_buffer(a, (n, 2), 'int32')\n"
                  "  V[1] = T.Broadcast(n + k, 2)\n  Z[()] = x\n");
  const auto run = [](int64_t rows) -> ir::Arguments {
    return {Tensor(ir::kInt32, {rows, 2}), Tensor(ir::kInt32, {2, 2}), Tensor(ir::kFloat32, {}),
            tensor_of(ir::kInt64, {}, {-5}), tensor_of(ir::kInt16, {}, {7})};
  };
  return {"odd parameters",
          {function, {run(0), run(3)}},
          {.expectations = {{0, 1, tensor_of(ir::kInt32, {2, 2}, {0, 0, -5, -5})},
                            {1, 1, tensor_of(ir::kInt32, {2, 2}, {0, 0, -2, -2})},
                            {1, 2, tensor_of(ir::kFloat32, {}, {7})}}}};
}

Case halving(const std::string& last_line = "") {
  return {
      function_of("halve(A: T.Buffer((3,), 'float32')):\n  for i in range(3):\n"
                  "    with T.sblock('A'):\n      vi = T.axis.S(3, i)\n      A[vi] = A[vi] / 2\n" +
                  last_line),
      {{tensor_of(ir::kFloat32, {3}, {2, 4, 6})}}};
}

ScriptOptions expecting(const std::vector<double>& values, std::vector<double> tolerance = {}) {
  return {.expectations = {{0, 0, tensor_of(ir::kFloat32, {3}, values), std::move(tolerance)}}};
}

Case with_recipe(const std::string& lines) {
  Case result = halving();
  result.recipe =
      read_cases(write_case({result.function}) + "sch = tvm.s_tir.Schedule(halve)\n" + lines)
          .back()
          .test_case.recipe;
  return result;
}

/// The graph in the data file, held to the script's own assertions.
Trial graph_trial() {
  const ScriptCase read = read_case_file(testing::source_path("tests/data/cases/graph.py")).front();
  EXPECT_EQ(read.assertions.size(), 3);
  Trial trial{"a graph", read.test_case};
  for (const Assertion& assertion : read.assertions) {
    trial.options.expectations.push_back({assertion.run, assertion.parameter, assertion.expected});
  }
  return trial;
}

std::vector<Trial> trials() {
  std::vector<Trial> all = {every_type(),     odd_parameters(), every_type(),
                            odd_parameters(), graph_trial(),    graph_trial()};
  all[2].options.checks_margins = all[3].options.checks_margins = true;
  all[5].options.expectations.back().value.set_integer(0, 9);
  all[5].succeeds = false;
  std::string nest = "main(A: T.Buffer((3,), 'float32')):\n";
  for (size_t depth = 1; depth < 24; ++depth) {
    nest += std::string(depth, ' ') + fmt::format("for i{} in range(1, 2):\n", depth);
  }
  const Case recipe = with_recipe(R"(sch.vectorize(sch.split(sch.get_loops("A")[0], [1, 3])[1])
with tvm.transform.PassContext(1, config={"tirx.UnrollLoop": {"auto_max_step": 4}}):
    tvm.compile(tvm.s_tir.transform.LowerInitBlock()(sch.mod), "llvm -opt-level=0 -mattr=+sse2"))");
  const Case refused = with_recipe("sch.compute_inline('A')\ntvm.compile(sch.mod)");
  const std::string stray = "  V = T.decl_buffer((4,), data=A.data)\n  V[3] = 1\n";
  all.insert(
      all.end(),
      {
          {"a wrong value", halving(), expecting({1, 2, 4}), false},
          {"within one tolerance", halving(), expecting({1, 2, 3.25}, {0.5, 0.5, 0.5})},
          {"within each tolerance", halving(), expecting({9, 2, 3.25}, {HUGE_VAL, 0, 0.5})},
          {"outside its own tolerance", halving(), expecting({9, 2.25, 3}, {HUGE_VAL, 0, 0.5}),
           false},
          {"a recipe", recipe, expecting({1, 2, 3})},
          {"a refusal", refused, expecting({0, 0, 0})},
          {"a deep nest",
           {function_of(nest + std::string(24, ' ') + "A[0] = 1\n"), halving().inputs},
           expecting({1, 4, 6})},
          {"a stray write", halving(stray), {.checks_margins = true}, false},
          {"no run", halving("  assert A[0] < 0, 'no'\n"), {.runs = false}},
          {"a diagnostic", halving("  A[0] = T.Add(A[0], 1)\n"), {.runs = false}},
          {"an assertion", halving("  assert A[0] < 0, 'no'\n"), {.expects_assertion = true}},
          {"a lost assertion", halving(), {.expects_assertion = true}, false},
          {"a hang",
           halving("  while A[0] > 0:\n    A[0] = A[0] + 1\n"),
           {.deadline_seconds = 1},
           false},
      });
  return all;
}

TEST(CaseWriter, EverySettingReadsBack) {
  for (Trial& trial : trials()) {
    for (const script::Dialect dialect : script::kDialects) {
      trial.options.dialect = dialect;
      trial.options.tirade_target = dialect == script::Dialect::Tvm26 ? "builtin" : "";
      const std::string written = write_case(trial.test_case, trial.options);
      const ScriptCase read = read_cases(written).front();
      EXPECT_TRUE(read.test_case == as_written(trial.test_case, dialect)) << written;
      EXPECT_TRUE(read.unknown_calls.empty()) << written;
    }
  }
}

class WrittenScripts : public ::testing::TestWithParam<script::Dialect> {};

TEST_P(WrittenScripts, EndAsTheyShouldOnTvm) {
  const testing::ScratchFolder folder;
  std::vector<Trial> all = trials();
  std::vector<std::string> arguments = {testing::source_path("tests/cases/run_scripts.py")};
  for (Trial& trial : all) {
    trial.options.dialect = GetParam();
    arguments.push_back(folder / fmt::format("{}.py", arguments.size()));
    write_file(arguments.back(), write_case(trial.test_case, trial.options));
  }
  const auto completed =
      testing::run_tvm_python(std::string(script::release_name(GetParam())), arguments);
  std::istringstream endings(completed.output);
  for (const Trial& trial : all) {
    std::string ending;
    std::getline(endings, ending);
    EXPECT_EQ(ending, trial.succeeds ? "ok" : "failed") << trial.title;
  }
  EXPECT_FALSE(HasFailure()) << completed.errors;
}

INSTANTIATE_TEST_SUITE_P(Releases, WrittenScripts, ::testing::ValuesIn(script::kDialects));

} // namespace
} // namespace tirade::corpus
