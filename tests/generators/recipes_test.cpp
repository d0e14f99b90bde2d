#include "compiler/ir/walk.h"
#include "fuzz/generator_table.h"
#include "fuzz/generators/recipes.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

TEST(Recipes, GeneratedPassOrdersAreLegalOnTvmAndAGapInTheLoweringIsNot) {
  int gaps = 0;
  for (const Generator& generator : generators_named({})) {
    for (uint64_t number = 0; number < 400; ++number) {
      corpus::Case test_case = generate_case(generator, 1, number, {});
      std::vector<ir::Step>& passes = test_case.recipe.passes;
      ASSERT_TRUE(is_legal_tvm_order(test_case.function, passes)) << generator.name << number;
      if (passes.size() > 8 && ir::contains(test_case.function, ir::Op::Block)) {
        passes.erase(passes.begin() + 3);
        EXPECT_FALSE(is_legal_tvm_order(test_case.function, passes));
        ++gaps;
      }
    }
  }
  EXPECT_GT(gaps, 3);
}

} // namespace
} // namespace tirade::fuzz
