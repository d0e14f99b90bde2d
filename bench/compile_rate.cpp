// How many generated programs a second the compiler takes from IR to callable code, and whether the
// process grows meanwhile.
// Usage: bench_compile_rate [COUNT [LLVM_LEVEL [SIZE]]]

#include "bench/compile_stages.h"
#include "fuzz/generators/generator.h"

#include <fmt/core.h>
#include <sys/resource.h>

namespace {

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

} // namespace

int main(int argc, char** argv) try {
  using namespace tirade;
  const int count = argc > 1 ? std::stoi(argv[1]) : 2000;
  const int level = argc > 2 ? std::stoi(argv[2]) : 0;
  const fuzz::Profile profile{.semantics = reference::Semantics::Builtin,
                              .size = argc > 3 ? std::stoi(argv[3]) : 0};
  bench::Stages sum;
  double nodes = 0;
  double megabytes_halfway = 0;
  for (int seed = 0; seed < count; ++seed) {
    fuzz::Choices choices(seed);
    corpus::Case test_case = fuzz::generate_tir_case(choices, profile);
    test_case.recipe = {.llvm_opt_level = level};
    const bench::Stages stages = bench::time_compiling(test_case);
    sum.lower += stages.lower;
    sum.llvm += stages.llvm;
    nodes += test_case.function.size();
    megabytes_halfway = seed == count / 2 ? peak_megabytes() : megabytes_halfway;
  }
  fmt::print("{} programs of {:.0f} nodes on average, at level {}\n", count, nodes / count, level);
  fmt::print("{:.3f} ms in passes and {:.3f} ms in LLVM: {:.0f} programs a second\n",
             sum.lower / count, sum.llvm / count, 1e3 * count / sum.total());
  fmt::print("peak memory {:.1f} MB halfway, {:.1f} MB at the end\n", megabytes_halfway,
             peak_megabytes());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
