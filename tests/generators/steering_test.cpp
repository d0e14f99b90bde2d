#include "compiler/ir/hash.h"
#include "compiler/ir/walk.h"
#include "fuzz/generators/steering.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

TEST(Steering, ThinsWhatKeepsFailingAndNothingElse) {
  constexpr int kCases = 3000;
  Steering steering;
  struct {
    int failing = 0, other = 0;
  } offered, run;
  const auto count = [](auto& tally, const corpus::Case& test_case) {
    const bool fails = ir::contains(test_case.function, ir::Op::While);
    tally.failing += fails ? 1 : 0;
    tally.other += ir::contains(test_case.function, ir::Op::Select) ? 1 : 0;
    return fails;
  };
  for (uint64_t number = 0; number < kCases; ++number) {
    const auto candidate = [number](uint64_t attempt) {
      Choices choices(ir::mix_hash(number, attempt));
      return generate_tir_case(choices, {});
    };
    count(offered, candidate(0));
    const corpus::Case chosen = steering.choose(candidate, number);
    steering.record(chosen, count(run, chosen));
  }
  EXPECT_LT(run.failing, offered.failing / 4);
  EXPECT_GT(run.failing, 3) << "other bugs may lie behind the same trait";
  EXPECT_GT(run.other, offered.other * 8 / 10);
}

} // namespace
} // namespace tirade::fuzz
