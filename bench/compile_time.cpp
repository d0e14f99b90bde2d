// Prints, as JSON, the time from one script's text to callable code. `versus_tvm.py` runs it.

#include "bench/compile_stages.h"
#include "corpus/files.h"

#include <fmt/core.h>

int main(int argc, char** argv) try {
  using namespace tirade;
  if (argc != 3) {
    throw std::invalid_argument("usage: bench_compile_time SCRIPT RUNS");
  }
  const bench::Stages stages = bench::time_script(corpus::read_file(argv[1]), std::stoi(argv[2]));
  fmt::print("{{\"read\": {}, \"lower\": {}, \"llvm\": {}}}\n", stages.read, stages.lower,
             stages.llvm);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
