#include "cli/commands.h"
#include "cli/common.h"
#include "fuzz/generator_table.h"
#include "reports/reproducer.h"

#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {

int run_gen(const GenArguments& arguments, bool json) {
  const std::vector<fuzz::Generator> generators = fuzz::generators_named(arguments.generators);
  const fuzz::Profile profile{.dialect = parse_dialect(arguments.dialect), .size = arguments.size};
  std::vector<std::string> files;
  uint64_t defined = 0;
  for (uint64_t number = 0; number < arguments.count; ++number) {
    const fuzz::Generator& generator = generators[number % generators.size()];
    const corpus::Case test_case = fuzz::generate_case(generator, arguments.seed, number, profile);
    const oracles::Expectation expectation =
        oracles::expect(test_case, {.semantics = profile.semantics});
    defined += expectation.valid == true ? 1 : 0;
    files.push_back(std::filesystem::path(arguments.output) /
                    fmt::format("{}_{}_{:05}.py", generator.name, arguments.seed, number));
    corpus::write_file(files.back(),
                       reports::write_checked_case(test_case, expectation, profile.dialect));
  }
  if (json) {
    print_json({{"cases", files.size()}, {"defined", defined}, {"files", files}});
  } else {
    fmt::print("Wrote {} cases to {}\n", files.size(), printable(arguments.output));
  }
  return kNothingFound;
}

} // namespace tirade::cli
