#pragma once

#include "tests/support/tvm.h"

#include <nlohmann/json.hpp>
#include <sstream>

namespace tirade::testing {

struct JsonRun {
  int status;
  std::vector<nlohmann::json> lines;
  std::string errors;
};

/// Runs `tirade` with `--json`. It throws if standard output holds anything but JSON.
inline JsonRun run_json(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const oracles::Completed completed = run_tirade(arguments);
  JsonRun run{exit_status(completed), {}, completed.errors};
  std::istringstream output(completed.output);
  for (std::string line; std::getline(output, line);) {
    run.lines.push_back(nlohmann::json::parse(line));
  }
  return run;
}

/// `tirade check` on these files, a line for each.
inline JsonRun check_files(const std::vector<std::string>& files, const std::string& target) {
  std::vector<std::string> arguments = {"check", "--target", target};
  arguments.insert(arguments.end(), files.begin(), files.end());
  return run_json(arguments);
}

} // namespace tirade::testing
