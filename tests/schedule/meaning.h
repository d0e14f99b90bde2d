#pragma once

#include "oracles/reference/compare.h"

namespace tirade::testing {

/// Why the scheduled function is not a defined equal of the original; empty if it is.
inline std::string fault_of(const ir::Node& original, const ir::Arguments& inputs,
                            const reference::Execution& expected, const ir::Node& scheduled) {
  if (const std::optional<ir::Problem> problem = ir::verify(scheduled)) {
    return problem->kind + ": " + problem->detail;
  }
  const reference::Execution run = reference::execute(
      scheduled, inputs, {.semantics = reference::Semantics::Builtin, .fuel = 100'000'000});
  if (run.status != reference::Status::Finished) {
    return run.status == reference::Status::Unstable
               ? ""
               : run.problem->kind + ": " + run.problem->detail;
  }
  ir::Arguments values;
  for (const reference::Outcome& parameter : run.parameters) {
    values.push_back(parameter.value);
  }
  const auto wrong = reference::compare(original, expected, values).wrong;
  return wrong ? wrong->description : "";
}

} // namespace tirade::testing
