#include "compiler/ir/walk.h"
#include "fuzz/planner.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

struct Tally {
  int failing = 0;
  int unrelated = 0;
};

/// Plans a campaign in which every `Min` hits a known bug, or none does.
Tally planned_cases(bool has_bug) {
  const CampaignOptions options{.generators = generators_named(std::array{std::string("tir")}),
                                .runs = 2000};
  Planner planner(options, {{.semantics = reference::Semantics::Builtin}}, 1, 0);
  Tally tally;
  for (std::vector<Parcel> batch; !(batch = planner.next_batch()).empty();) {
    for (const Parcel& parcel : batch) {
      std::vector<bool> repeats;
      for (const corpus::Case& test_case : parcel.cases) {
        const bool has_trait = ir::contains(test_case.function, ir::Op::Min);
        repeats.push_back(has_bug && has_trait);
        tally.failing += has_trait ? 1 : 0;
        tally.unrelated += ir::contains(test_case.function, ir::Op::FloorMod) ? 1 : 0;
      }
      planner.learn(parcel, repeats, 0.1);
    }
  }
  return tally;
}

TEST(Feedback, ThinsWhatKeepsFailingAndLittleElse) {
  const Tally plain = planned_cases(false);
  const Tally steered = planned_cases(true);
  EXPECT_LT(steered.failing, plain.failing / 4);
  EXPECT_GT(steered.failing, 3) << "other bugs may lie behind the same trait";
  EXPECT_GT(steered.unrelated, plain.unrelated * 7 / 10);
}

} // namespace
} // namespace tirade::fuzz
