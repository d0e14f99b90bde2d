// How the time from text to callable code grows with the length of a chain of expressions.
// Usage: bench_compile_growth [CHAIN [DEPTH]]

#include "bench/compile_stages.h"

#include <cmath>
#include <fmt/core.h>

namespace {

using namespace tirade;

/// In `link`, {0} stands for the previous value and {1} for a small constant that keeps changing.
/// In `use`, {0} stands for the last value.
struct Chain {
  std::string_view name, first, link, use;
  bool is_one_expression = false;
};

constexpr Chain kChains[] = {
    {"nested-divisions", "A[i]", "{0} // D[i, {1}] % D[{1}, i]", "B[i] = {0}", true},
    {"nested-constant-divisions", "A[i]", "{0} * 11 // {1} % 100{1}", "B[i] = {0}", true},
    {"bound-divisions", "A[i]", "({0} * 7 + A[{1}]) // {1} % 1009", "B[i] = {0}"},
    {"index-divisions", "i", "({0} // {1} + {0} % {1} * 5 + i) % 16", "B[i] = A[{0}]"},
    {"shared-values", "A[i]", "({0} * {0} + {0} + {1}) % 1009", "B[i] = {0}"},
    {"shared-indices", "i", "T.min({0} + {1}, T.max({0} * 2 - i, 15 - {0}))", "B[i] = A[{0} % 16]"},
};

std::string script_for(const Chain& chain, int depth, int level) {
  std::string body;
  std::string value(chain.first);
  for (int link = 0; link < depth; ++link) {
    value = fmt::format(fmt::runtime(chain.link), value, 3 + link * 5 % 7);
    if (!chain.is_one_expression) {
      body += fmt::format("        x{}: T.let[T.int32] = {}\n", link, value);
      value = fmt::format("x{}", link);
    }
  }
  return fmt::format(R"(import tvm
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(A: T.Buffer((16,), "int32"), D: T.Buffer((16, 16), "int32"), B: T.Buffer((16,), "int32")):
    for i in range(16):
{}        {}

lib = tvm.compile(main, target={{"kind": "llvm", "opt-level": {}}})
)",
                     body, fmt::format(fmt::runtime(chain.use), value), level);
}

void measure(const Chain& chain, int level, const std::vector<int>& depths) {
  double previous = 0;
  for (const int depth : depths) {
    const bench::Stages stages =
        bench::time_script(script_for(chain, depth, level), depth < 1000 ? 3 : 1);
    fmt::print("{:26} {:5} {:5} {:8.2f} {:8.2f} {:8.2f} {:8.2f} {:>7}\n", chain.name, level, depth,
               stages.read, stages.lower, stages.llvm, stages.total(),
               previous > 0 ? fmt::format("{:.1f}x", stages.total() / previous) : "");
    std::fflush(stdout);
    previous = stages.total();
  }
}

} // namespace

int main(int argc, char** argv) try {
  const std::vector<int> depths =
      argc > 2 ? std::vector{std::stoi(argv[2])} : std::vector{10, 100, 1000};
  fmt::print("{:26} level depth  read ms lower ms  LLVM ms total ms  growth\n", "chain");
  for (const Chain& chain : kChains) {
    if (argc < 2 || chain.name == argv[1]) {
      measure(chain, 0, depths);
      measure(chain, 3, depths);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
