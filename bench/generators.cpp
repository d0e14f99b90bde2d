// For each generator: its speed, the size of its cases, and how many are defined and read back.
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "fuzz/generator_table.h"

#include <algorithm>
#include <ctime>
#include <fmt/core.h>

namespace {

using namespace tirade;

constexpr int kCases = 10'000;

void measure(const fuzz::Generator& generator, reference::Semantics semantics) {
  std::clock_t spent = 0;
  std::vector<uint32_t> sizes;
  int defined = 0, disputed = 0, unchanged = 0;
  for (int number = 0; number < kCases; ++number) {
    const std::clock_t start = std::clock();
    const corpus::Case test_case = fuzz::generate_case(generator, 0, number, {semantics});
    spent += std::clock() - start;
    const ir::Node& function = test_case.function;
    const reference::Execution run =
        reference::execute(function, test_case.inputs.front(), {semantics});
    sizes.push_back(function.size());
    defined += run.status == reference::Status::Finished ? 1 : 0;
    disputed += run.dispute ? 1 : 0;
    unchanged += script::read_function(script::print(function)) == function ? 1 : 0;
  }
  std::ranges::sort(sizes);
  fmt::print("{:10}{:9}{:8.0f}{:14}{:9}{:10}{:11}\n", generator.name,
             semantics == reference::Semantics::Tvm ? "tvm" : "builtin",
             1e6 * static_cast<double>(spent) / CLOCKS_PER_SEC / kCases, sizes[kCases / 2], defined,
             disputed, unchanged);
}

} // namespace

int main() {
  fmt::print(
      "Of {} cases:\ngenerator target    CPU us  median nodes  defined  disputed  read back\n",
      kCases);
  for (const fuzz::Generator& generator : fuzz::generators_named({})) {
    measure(generator, reference::Semantics::Tvm);
    measure(generator, reference::Semantics::Builtin);
  }
}
