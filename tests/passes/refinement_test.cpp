#include "compiler/passes/pipeline.h"
#include "compiler/script/printer.h"
#include "fuzz/generators/generator.h"
#include "tests/passes/meaning.h"

#include <gtest/gtest.h>

namespace tirade::testing {
namespace {

using Generator = corpus::Case (*)(fuzz::Choices&, const fuzz::Profile&);

/// Lowers the case after these passes, and holds the result of every pass to the source's meaning.
void check_order(const corpus::Case& sample, const Meaning& meaning, std::vector<ir::Step> order) {
  ir::Recipe recipe = sample.recipe;
  recipe.passes = std::move(order);
  ir::Node last = sample.function;
  const auto check = [&](std::string_view pass, const ir::Node& function) {
    if (function != last && !::testing::Test::HasFailure()) {
      EXPECT_EQ(meaning.difference(function), "") << pass << " turned\n"
                                                  << script::print(last) << "into\n"
                                                  << script::print(function);
    }
    last = function;
  };
  EXPECT_EQ(unlowered_part(passes::lower(sample.function, recipe, {.after = check})), "");
}

void check_generated(Generator generate, uint64_t cases) {
  const std::span<const passes::Pass> table = passes::all_passes();
  uint64_t checked = 0;
  for (uint64_t seed = 0; seed < cases && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    fuzz::Choices choices(seed);
    const corpus::Case sample = generate(choices, {.semantics = reference::Semantics::Builtin});
    const Meaning meaning(sample.function, sample.inputs);
    std::vector<ir::Step> order = {{table[seed % table.size()].name}};
    for (uint64_t more = choices.below(table.size()); more > 0; --more) {
      order.push_back({choices.pick(table).name});
    }
    try {
      check_order(sample, meaning, order);
      checked += meaning.is_known() ? 1 : 0;
    } catch (const ir::Unsupported& declined) {
      EXPECT_FALSE(sample.recipe.schedule.empty()) << declined.what();
    }
  }
  EXPECT_GT(checked, cases / 2);
}

TEST(AnyOrderOfPasses, KeepsTheMeaningOfLoopPrograms) {
  check_generated(fuzz::generate_tir_case, 600);
}

TEST(AnyOrderOfPasses, KeepsTheMeaningOfScheduledPrograms) {
  check_generated(fuzz::generate_schedule_case, 300);
}

} // namespace
} // namespace tirade::testing
