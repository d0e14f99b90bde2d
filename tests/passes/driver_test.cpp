#include "compiler/ir/walk.h"
#include "compiler/passes/pipeline.h"
#include "compiler/script/reader.h"

#include <algorithm>
#include <gmock/gmock.h>

namespace tirade::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

ir::Node with_body(const std::string& body) {
  return script::read_function("@T.prim_func(s_tir=True)\n"
                               "def main(A: T.Buffer((8,), 'int32'), x: T.int32):\n" +
                               body);
}

ir::Node vector_loop() { return with_body("  for i in T.vectorized(8):\n    A[i] = i // x\n"); }

std::vector<std::string> passes_run(const ir::Node& function, const ir::Recipe& recipe) {
  std::vector<std::string> names;
  passes::apply_recipe(function, recipe,
                       {.before = [&](std::string_view name) { names.emplace_back(name); }});
  return names;
}

TEST(PassDriver, DeclinesByName) {
  EXPECT_THAT([] { passes::lower(vector_loop(), {.passes = {{"InjectPrefetch"}}}); },
              ThrowsMessage<ir::Unsupported>(HasSubstr("InjectPrefetch")));
  EXPECT_THAT([] { passes::lower(with_body("  A[0] = T.call_extern('int32', 'f')\n"), {}); },
              ThrowsMessage<ir::Unsupported>(HasSubstr("call_extern")));
  EXPECT_THAT([] { passes::lower(vector_loop(), {.disabled_passes = {"LowerIntrin"}}); },
              ThrowsMessage<ir::Unsupported>(HasSubstr("LowerIntrin")));
}

TEST(PassDriver, RejectsAnIllFormedFunction) {
  const ir::Node function = ir::substitute(vector_loop(), {{"A", ir::buffer_ref("A", ir::kInt8)}});
  EXPECT_THROW(passes::lower(function, {}), ir::InputError);
}

TEST(PassDriver, SkipsWhatIsDisabled) {
  const auto has_vectors = [](const ir::Recipe& recipe) {
    return ir::contains(passes::lower(vector_loop(), recipe), ir::Op::Ramp);
  };
  EXPECT_TRUE(has_vectors({.disabled_passes = {"FlattenBuffer"}}));
  EXPECT_FALSE(has_vectors({.disabled_passes = {"VectorizeLoop"}}));
  EXPECT_FALSE(has_vectors({.config = {ir::attr("disable_vectorize", ir::boolean(true))}}));
  EXPECT_THAT(passes_run(vector_loop(), {.passes = {{"VectorizeLoop", {ir::boolean(false)}},
                                                    {"NarrowDataType", {ir::int32(32)}}}}),
              ElementsAre("NarrowDataType"));
}

TEST(PassDriver, ReadsTheConfiguration) {
  const ir::Node function = with_body("  assert x > 0, 'x'\n  for i in range(8):\n    A[i] = i\n");
  const ir::Node unroll = ir::list({ir::attr("auto_max_extent", ir::int32(8))});
  const ir::Node plain = passes::lower(function, {});
  const ir::Node configured = passes::lower(
      function,
      {.config = {ir::attr("UnrollLoop", unroll), ir::attr("disable_assert", ir::boolean(true))}});
  for (const ir::Op op : {ir::Op::For, ir::Op::Assert}) {
    EXPECT_TRUE(ir::contains(plain, op));
    EXPECT_FALSE(ir::contains(configured, op));
  }
}

TEST(PassDriver, LowersBlocksForAPassThatNeedsIt) {
  const ir::Node function = with_body("  with T.sblock('b'):\n    A[0] = x\n");
  EXPECT_THAT(passes_run(function, {.passes = {{"UnrollLoop"}}}), Contains("LowerOpaqueBlock"));
  EXPECT_THAT(passes_run(function, {.passes = {{"StmtSimplify"}}}), ElementsAre("StmtSimplify"));
}

TEST(PassDriver, CatchesAPassThatBreaksTheFunction) {
  std::vector<passes::Pass> table(passes::all_passes().begin(), passes::all_passes().end());
  std::ranges::find(table, "RemoveNoOp", &passes::Pass::name)->run = [](const ir::Node& function,
                                                                        const ir::Recipe&) {
    return function.with_operand(0, ir::list({}));
  };
  EXPECT_THAT([&] { passes::lower(vector_loop(), {}, {}, table); },
              ThrowsMessage<ir::InternalError>(HasSubstr("RemoveNoOp")));
}

TEST(PassDriver, DeepChainsStayLinearInSize) {
  constexpr int kDepth = 300;
  const ir::Node x = ir::variable("x");
  ir::Node divisions = x;
  ir::Node shared = x;
  ir::Nodes statements;
  for (int level = 0; level < kDepth; ++level) {
    divisions = floordiv(divisions + level, x);
    const ir::Node next = ir::variable("v" + std::to_string(level));
    statements.push_back(bind_variable(next, maximum(shared * shared, shared - level)));
    shared = next;
  }
  statements.push_back(ir::store(ir::buffer_ref("A", ir::kInt32), {shared}, divisions));
  ir::Function function = ir::Function::of(vector_loop());
  function.body = ir::seq(statements);
  EXPECT_LT(passes::lower(function.node(), {}).size(), 10 * function.node().size());
}

} // namespace
} // namespace tirade::testing
