#include "cli/commands.h"
#include "cli/common.h"
#include "reports/reproducer.h"

#include <nlohmann/json.hpp>

namespace tirade::cli {

int run_convert(const ConvertArguments& arguments, bool json) {
  const script::Dialect dialect = parse_dialect(arguments.dialect);
  refuse_overwriting(arguments.file, arguments.output);
  corpus::Case test_case = read_main_case(arguments.file).test_case;
  if (arguments.output.ends_with(".onnx")) {
    throw FileError(arguments.file, {}, "unsupported: a loop-level program has no ONNX form");
  }
  const std::string script = with_file(arguments.file, [&] {
    oracles::supply_inputs(test_case, {});
    return reports::write_checked_case(test_case, oracles::expect(test_case, {}), dialect);
  });
  corpus::write_file(arguments.output, script);
  if (json) {
    print_json({{"file", arguments.file},
                {"output", arguments.output},
                {"dialect", release_name(dialect)}});
  }
  return kNothingFound;
}

} // namespace tirade::cli
