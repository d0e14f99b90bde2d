#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "fuzz/generators/generator.h"
#include "minimizer/minimizer.h"
#include "oracles/reference/compare.h"
#include "oracles/reference/inputs.h"

#include <algorithm>
#include <fmt/core.h>
#include <gtest/gtest.h>

namespace tirade::minimizer {
namespace {

using ir::Op;

corpus::Case case_of(const std::string& text) {
  const ir::Node function = script::read_function(text);
  return {function, reference::invent_inputs(function, 1)};
}

bool is_defined(const corpus::Case& test_case) {
  return !ir::verify(test_case.function) &&
         std::ranges::all_of(test_case.inputs, [&](const ir::Arguments& arguments) {
           return reference::execute(test_case.function, arguments).status ==
                  reference::Status::Finished;
         });
}

/// The first wrong element under a compiler that rounds `//` toward zero.
std::optional<Element> truncation_shows(const corpus::Case& test_case) {
  EXPECT_TRUE(is_defined(test_case)) << script::print(test_case.function);
  const ir::Node compiled = ir::rewrite(test_case.function, [](const ir::Node& node) {
    return node.is(Op::FloorDiv) ? ir::truncdiv(node[0], node[1]) : node;
  });
  for (size_t run = 0; run < test_case.inputs.size(); ++run) {
    ir::Arguments actual;
    for (const reference::Outcome& outcome :
         reference::execute(compiled, test_case.inputs[run]).parameters) {
      actual.push_back(outcome.value);
    }
    const reference::Execution expected =
        reference::execute(test_case.function, test_case.inputs[run]);
    if (actual.size() == expected.parameters.size()) {
      if (const auto wrong = reference::compare(test_case.function, expected, actual).wrong) {
        return Element{run, wrong->parameter, wrong->element};
      }
    }
  }
  return std::nullopt;
}

const Options kTruncation{
    [](const corpus::Case& candidate) { return truncation_shows(candidate).has_value(); }};

/// A failure of the compiler wherever the function has all these operators.
Options crash_on(const std::vector<Op>& ops) {
  return {[ops](const corpus::Case& candidate) {
    return std::ranges::all_of(ops, [&](Op op) { return ir::contains(candidate.function, op); });
  }};
}

std::string reduced_text(const corpus::Case& failing, const Options& options) {
  EXPECT_TRUE(options.still_fails(failing));
  const Result result = minimize(failing, options);
  EXPECT_TRUE(options.still_fails(result.best));
  EXPECT_LE(result.target_runs, 60);
  EXPECT_TRUE(minimize(result.best, options).best == result.best);
  return script::print(result.best.function);
}

constexpr const char* kNested = R"(
@T.prim_func(s_tir=True)
def kernel(X: T.Buffer((6, 5), "int64"), Y: T.Buffer((6,), "int64"), Z: T.Buffer((9,), "float32")):
    T.func_attr({"tirx.noalias": True})
    W = T.alloc_buffer((6,), "int64")
    for p in T.parallel(6):
        W[p] = T.int64(0)
        for q in T.unroll(5):
            W[p] = W[p] + X[p, q]
    for p in range(1, 9, 2):
        Z[p] = T.exp(Z[p - 1])
    for p in range(6):
        v: T.let[T.int64] = W[p] * T.int64(3) - T.int64(1000)
        if p != 1:
            Y[p] = T.max(v // T.int64(7) + X[p, 0], T.int64(-5000))
)";

constexpr const char* kBlocks = R"(
@T.prim_func(s_tir=True)
def main(a: T.handle, out: T.Buffer((4,), "int16")):
    size = T.int32()
    data = T.match_buffer(a, (4, size), "int16")
    for row, col in T.grid(4, size):
        with T.sblock("sum"):
            r, c = T.axis.remap("SR", [row, col])
            with T.init():
                out[r] = T.int16(0)
            out[r] = out[r] + (data[r, c] - T.int16(20)) // T.int16(6)
)";

TEST(Minimizer, EndsCasesOfOneMiscompileAsOneText) {
  const std::string text = reduced_text(case_of(kNested), kTruncation);
  EXPECT_LE(std::ranges::count(text, '\n'), 3) << text;
  EXPECT_EQ(reduced_text(case_of(kBlocks), kTruncation), text);
}

TEST(Minimizer, KeepsWhatACrashNeeds) {
  const std::string text = reduced_text(case_of(kNested), crash_on({Op::Bind, Op::Exp}));
  EXPECT_LE(std::ranges::count(text, '\n'), 5) << text;
}

TEST(Minimizer, SlicesALongProgramBackFromTheWrongElement) {
  std::string text = R"(
@T.prim_func(s_tir=True)
def main(A: T.Buffer((8,), "int32"), B: T.Buffer((2000,), "int32")):
    W = T.alloc_buffer((2001,), "int32")
    W[0] = A[0]
)";
  for (int index = 0; index < 1000; ++index) {
    text +=
        fmt::format("    W[{0} + 1] = (W[{0}] + A[{1}]) % 5\n    B[{0}] = (W[{0}] - 9) {2} 11\n",
                    index, index % 8, index == 617 ? "//" : "*");
  }
  const corpus::Case failing = case_of(text);
  Options options = kTruncation;
  const Result plain = minimize(failing, options);
  options.wrong_element = truncation_shows(failing);
  const Result sliced = minimize(failing, options);
  EXPECT_LE(node_count(plain.best), 30);
  EXPECT_LE(node_count(sliced.best), 30);
  EXPECT_LE(plain.target_runs, 60);
  EXPECT_LT(sliced.target_runs, plain.target_runs);
}

TEST(Minimizer, KeepsGeneratedCasesDefinedAndEndsAtAFixedPoint) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    fuzz::Choices choices(seed);
    const corpus::Case failing =
        (seed % 3 == 0 ? fuzz::generate_expr_case : fuzz::generate_tir_case)(choices, {.size = 3});
    std::vector<Op> present;
    ir::walk(failing.function, [&](const ir::Node& node) { present.push_back(node.op()); });
    const Options crash = crash_on({choices.pick(present), choices.pick(present)});
    const Options checked{[&](const corpus::Case& candidate) {
      EXPECT_FALSE(ir::verify(candidate.function));
      EXPECT_NE(reference::execute(candidate.function, candidate.inputs[0]).status,
                reference::Status::Undefined);
      return crash.still_fails(candidate);
    }};
    if (is_defined(failing)) {
      const corpus::Case best = minimize(failing, checked).best;
      EXPECT_LE(std::ranges::count(script::print(best.function), '\n'), 10)
          << script::print(best.function);
      EXPECT_TRUE(minimize(best, checked).best == best) << script::print(best.function);
    }
  }
}

TEST(Minimizer, ShortensTheLoopsOfASlowProgramFirst) {
  const corpus::Case failing = case_of(R"(
@T.prim_func(s_tir=True)
def main(A: T.Buffer((200, 24), "int32"), B: T.Buffer((200,), "int32")):
    for i, j, k in T.grid(200, 24, 24):
        B[i] = B[i] + T.popcount(A[i, j] * A[i, k])
    B[0] = 1
)");
  int64_t fuel = 0;
  const Options options{[&](const corpus::Case& candidate) {
    fuel += reference::execute(candidate.function, candidate.inputs[0]).fuel_used;
    return ir::contains(candidate.function, Op::Popcount);
  }};
  minimize(failing, options);
  // Only the first two candidates, which each keep one set of inputs or change names, run in full.
  EXPECT_LT(fuel, 3 * reference::execute(failing.function, failing.inputs[0]).fuel_used);
}

TEST(Minimizer, PrefersAValidCaseToAnInvalidOne) {
  corpus::Case failing{script::read_function(R"(
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4,), "int32")):
    for i in range(4):
        A[i + 9] = T.Shuffle([T.Ramp(i, 1, 4), T.Broadcast(T.popcount(A[i]), 2)], [i]) // (i - i)
)")};
  ASSERT_TRUE(ir::verify(failing.function));
  corpus::Case best = minimize(failing, crash_on({Op::Popcount})).best;
  ASSERT_FALSE(ir::verify(best.function));
  best.inputs = reference::invent_inputs(best.function, 0);
  EXPECT_TRUE(is_defined(best));
}

TEST(Minimizer, ReducesTheRecipe) {
  const auto handle = [](ir::Name name) { return ir::variable(name, ir::kHandle); };
  const auto item = [&](ir::Name name, int64_t index) {
    return ir::Node(Op::Item, {handle(name)}, index);
  };
  corpus::Case failing = case_of(kBlocks);
  failing.recipe = {
      .schedule =
          {{"get_sblock", {ir::string_constant("sum")}, {}, "b"},
           {"cache_read", {handle("b"), ir::int32(0), ir::string_constant("local")}, {}, "c"},
           {"get_loops", {handle("b")}, {}, "ls"},
           {"parallel", {item("ls", 0)}},
           {"split", {item("ls", 1), ir::list({ir::none(), ir::int32(16)})}, {}, "parts"},
           {"unroll", {item("parts", 1)}}},
      .passes = {{"UnrollLoop"}, {"RemoveNoOp"}},
      .opt_level = 2,
      .mcpu = "skylake"};
  const Result result = minimize(failing, {[](const corpus::Case& candidate) {
                                   return candidate.recipe.mcpu == "skylake" &&
                                          std::ranges::count(candidate.recipe.schedule, "split",
                                                             &ir::Step::name) == 1;
                                 }});
  const ir::Recipe expected{.schedule = {{"get_sblock", {ir::string_constant("A")}, {}, "block"},
                                         {"get_loops", {handle("block")}, {}, "loops"},
                                         {"split",
                                          {item("loops", 0), ir::list({ir::none(), ir::int32(1)})},
                                          {},
                                          "split"}},
                            .mcpu = "skylake"};
  EXPECT_TRUE(result.best.recipe == expected);
  const ir::Node loop = ir::Function::of(result.best.function).body[0];
  const ir::Block block = ir::Block::of(ir::Loop::of(loop).body[0]);
  ASSERT_EQ(block.axes.size(), 1);
  EXPECT_TRUE(block.body[0].is(Op::Store));
  EXPECT_EQ(static_cast<bool>(block.init),
            ir::Axis::of(block.axes[0]).kind == ir::AxisKind::Reduce);
}

TEST(Minimizer, StopsWhenAskedWithTheBestCaseSoFar) {
  corpus::Case reported;
  int reports = 0;
  Options options = kTruncation;
  options.on_progress = [&](const corpus::Case& best) {
    reported = best;
    ++reports;
  };
  options.should_stop = [&] { return reports == 3; };
  EXPECT_TRUE(minimize(case_of(kNested), options).best == reported);
  EXPECT_EQ(reports, 3);
}

} // namespace
} // namespace tirade::minimizer
