#include "compiler/script/reader.h"
#include "fuzz/generators/constants.h"
#include "fuzz/generators/mutator.h"
#include "fuzz/generators/repair.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

ir::Node function_with_loop(const std::string& loop) {
  return script::read_function("@T.prim_func\n"
                               "def main(A: T.Buffer((4,), \"int32\")):\n"
                               "    for i in " +
                               loop + "\n");
}

TEST(Repair, ChangesOnlyTheReportedNode) {
  const std::pair<const char*, const char*> repairs[] = {
      {"range(4): A[i] = i", "range(4): A[i] = i"},
      {"range(4): A[i] = 5 // i + 1", "range(4): A[i] = T.min(5, i) + 1"},
      {"range(4): A[i] = i * 2147483647", "range(4): A[i] = T.min(i, 2147483647)"},
      {"range(4): A[i] = A[i - 1]", "range(4): A[i] = A[(i - 1) % 4]"},
      {"range(5): A[i] = 1", "range(5): A[i % 4] = 1"},
      {"T.parallel(4): A[0] = A[0] + i", "range(4): A[0] = A[0] + i"},
  };
  for (const auto& [before, after] : repairs) {
    SCOPED_TRACE(before);
    corpus::Case test_case{function_with_loop(before), {{junk_tensor(ir::kInt32, {4})}}};
    EXPECT_EQ(check_and_repair(test_case, {}),
              std::string_view(before) == after ? Repair::NotNeeded : Repair::Done);
    EXPECT_EQ(test_case.function, function_with_loop(after));
  }
}

TEST(Mutator, ChangesCasesAndKeepsThemDefined) {
  const Profile profile{.semantics = reference::Semantics::Builtin};
  int changed = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    corpus::Case test_case = generate_tir_case(choices, profile);
    if (check_and_repair(test_case, profile) == Repair::Failed) {
      continue;
    }
    for (int generation = 0; generation < 5; ++generation) {
      corpus::Case mutant = mutate_case(test_case, choices, profile);
      ASSERT_FALSE(ir::verify(mutant.function)) << seed;
      ASSERT_EQ(check_and_repair(mutant, profile), Repair::NotNeeded) << seed;
      changed += mutant.function != test_case.function ? 1 : 0;
      test_case = std::move(mutant);
    }
  }
  EXPECT_GT(changed, 800);
}

} // namespace
} // namespace tirade::fuzz
