#include "compiler/schedule/contracts.h"
#include "compiler/schedule/schedule.h"
#include "compiler/script/printer.h"
#include "corpus/case_writer.h"
#include "fuzz/generators/generator.h"
#include "tests/schedule/meaning.h"

#include <gtest/gtest.h>
#include <map>
#include <set>

namespace tirade {
namespace {

constexpr auto kBuiltin = reference::Semantics::Builtin;

corpus::Case seeded_case(uint64_t seed, reference::Semantics semantics) {
  fuzz::Choices choices(seed);
  return fuzz::generate_schedule_case(choices, {.semantics = semantics});
}

TEST(RandomSchedules, KeepTheMeaningAndStayDefinedAfterEveryStep) {
  constexpr uint64_t kCases = 1200;
  std::map<std::string, int> accepted;
  uint64_t defined = 0;
  for (uint64_t seed = 0; seed < kCases; ++seed) {
    const corpus::Case test_case = seeded_case(seed, kBuiltin);
    ASSERT_FALSE(ir::verify(test_case.function)) << "seed " << seed;
    const reference::Execution expected =
        reference::execute(test_case.function, test_case.inputs.front(), {.semantics = kBuiltin});
    if (expected.status != reference::Status::Finished) {
      continue;
    }
    ++defined;
    schedule::Schedule schedule(test_case.function);
    for (const ir::Step& step : test_case.recipe.schedule) {
      const ir::Node before = schedule.function();
      try {
        schedule.apply(step);
      } catch (const ir::Unsupported&) {
        ASSERT_TRUE(schedule.function().same(before));
        break;
      }
      ++accepted[step.name.string()];
      const ir::Node after = schedule.function();
      ASSERT_EQ(after.same(before) ? ""
                                   : testing::fault_of(test_case.function, test_case.inputs.front(),
                                                       expected, after),
                "")
          << "seed " << seed << ", " << step.name.text() << "\n"
          << script::print(before) << script::print(after);
    }
  }
  EXPECT_GE(defined, kCases * 98 / 100);
  for (const char* name :
       {"split", "fuse", "reorder", "parallel", "vectorize", "unroll", "cache_read", "cache_write",
        "compute_at", "reverse_compute_at", "compute_inline", "reverse_compute_inline",
        "decompose_reduction", "rfactor", "reindex", "storage_align", "transform_layout"}) {
    EXPECT_GE(accepted[name], 20) << name;
  }
}

TEST(RandomSchedules, UseTheRarePrimitivesOfTvmWithinTheirContracts) {
  std::set<std::string> used;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const corpus::Case test_case = seeded_case(seed, reference::Semantics::Tvm);
    EXPECT_EQ(schedule::broken_contract(test_case.function, test_case.recipe.schedule).value_or(""),
              "")
        << "seed " << seed;
    for (const ir::Step& step : test_case.recipe.schedule) {
      if (used.insert(step.name.string()).second) {
        EXPECT_NE(corpus::write_case(test_case).find("sch." + step.name.string()),
                  std::string::npos);
      }
    }
  }
  for (const char* name :
       {"merge", "loop_partition", "reorder_block_iter_var", "add_unit_loop", "reindex_cache_read",
        "reindex_cache_write", "cache_inplace", "cache_index", "fuse_reduction_epilogue",
        "set_scope", "blockize", "annotate", "unannotate", "transform_block_layout",
        "decompose_padding", "pad_einsum", "rolling_buffer", "annotate_buffer_access"}) {
    EXPECT_TRUE(used.contains(name)) << name;
  }
}

} // namespace
} // namespace tirade
