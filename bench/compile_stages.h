#pragma once

#include "compiler/codegen/kernel.h"
#include "compiler/passes/pipeline.h"
#include "corpus/case_reader.h"

#include <ctime>

namespace tirade::bench {

/// The CPU time of this process.
inline double cpu_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// CPU milliseconds on the way from a script's text to callable code.
struct Stages {
  double read = 0;
  double lower = 0; ///< The schedule and the passes.
  double llvm = 0;  ///< Code generation, linking, and unloading.
  double total() const { return read + lower + llvm; }
};

inline Stages time_compiling(const corpus::Case& test_case) {
  const double start = cpu_milliseconds();
  const ir::Node lowered = passes::lower(test_case.function, test_case.recipe);
  const double lowered_at = cpu_milliseconds();
  {
    const codegen::Kernel kernel(lowered, test_case.recipe);
  }
  return {.lower = lowered_at - start, .llvm = cpu_milliseconds() - lowered_at};
}

/// The quickest of several runs; the others also measure the machine's noise, and LLVM's start.
inline Stages time_script(std::string_view text, int runs) {
  Stages best;
  for (int run = 0; run < runs; ++run) {
    const double start = cpu_milliseconds();
    const corpus::Case test_case = corpus::read_cases(text).at(0).test_case;
    const double read = cpu_milliseconds() - start;
    Stages stages = time_compiling(test_case);
    stages.read = read;
    best = run == 0 || stages.total() < best.total() ? stages : best;
  }
  return best;
}

} // namespace tirade::bench
