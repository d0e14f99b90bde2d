#include "compiler/passes/pipeline.h"
#include "fuzz/generators/mutator.h"

#include <cstdio>
#include <fmt/core.h>

// Lowers generated cases with their own recipes, in this process, so that `bench/coverage` can see
// what they reach. The argument is the number of cases from each generator.
int main(int argc, char** argv) try {
  using namespace tirade;
  const uint64_t cases = argc > 1 ? std::stoull(argv[1]) : 1000;
  const fuzz::Profile profile{.semantics = reference::Semantics::Builtin};
  uint64_t lowered = 0;
  uint64_t declined = 0;
  const auto lower = [&](const corpus::Case& sample) {
    try {
      passes::lower(sample.function, sample.recipe);
      ++lowered;
    } catch (const ir::Unsupported&) {
      ++declined;
    }
  };
  for (const auto generate :
       {fuzz::generate_expr_case, fuzz::generate_tir_case, fuzz::generate_schedule_case}) {
    for (uint64_t seed = 0; seed < cases; ++seed) {
      fuzz::Choices choices(seed);
      const corpus::Case sample = generate(choices, profile);
      lower(sample);
      if (seed % 4 == 0) {
        lower(fuzz::mutate_case(sample, choices, profile));
      }
    }
  }
  fmt::print("{} cases lowered, {} declined\n", lowered, declined);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
