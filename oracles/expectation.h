#pragma once

#include "corpus/case.h"
#include "oracles/reference/compare.h"

namespace tirade::oracles {

/// What the verifier and the reference say of a case, before any compiler sees it.
struct Expectation {
  /// Unknown where the reference could not follow the program to its end.
  std::optional<bool> valid;
  /// The status of the first run that did not finish, and why.
  reference::Status status = reference::Status::Finished;
  std::optional<ir::Problem> problem = {};
  bool well_formed = true;
  /// One for each run, up to and including that one.
  std::vector<reference::Execution> runs = {};
  int64_t fuel_used = 0;

  /// Whether compiled code may be run: nothing undefined happens, and it ends.
  bool may_run() const { return valid == true; }
};

/// Throws `ir::InputError` if the inputs do not suit the function.
Expectation expect(const corpus::Case& test_case, const reference::Options& options);

/// The comparison of the first run with a wrong element or, if there is none, the sum of all.
reference::Comparison compare_runs(const corpus::Case& test_case, const Expectation& expectation,
                                   std::span<const ir::Arguments> outputs);

/// The parameters after a finished run.
ir::Arguments values_of(const reference::Execution& run);

/// Gives seeded inputs to a well-formed case that has none.
void supply_inputs(corpus::Case& test_case, const reference::Options& options);

} // namespace tirade::oracles
