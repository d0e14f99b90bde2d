#include "oracles/expectation.h"

#include "oracles/reference/inputs.h"

namespace tirade::oracles {

Expectation expect(const corpus::Case& test_case, const reference::Options& options) {
  using reference::Status;
  if (std::optional<ir::Problem> problem = ir::verify(test_case.function)) {
    return {.valid = false,
            .status = Status::Undefined,
            .problem = std::move(problem),
            .well_formed = false};
  }
  Expectation expectation{.valid = true};
  for (const ir::Arguments& arguments : test_case.inputs) {
    const reference::Execution& run =
        expectation.runs.emplace_back(reference::execute(test_case.function, arguments, options));
    expectation.fuel_used += run.fuel_used;
    if (run.status == Status::Finished) {
      continue;
    }
    expectation.status = run.status;
    expectation.problem = run.problem;
    if (run.status != Status::AssertionFailed) {
      expectation.valid = run.status == Status::Undefined ? std::optional(false) : std::nullopt;
    }
    break;
  }
  return expectation;
}

reference::Comparison compare_runs(const corpus::Case& test_case, const Expectation& expectation,
                                   std::span<const ir::Arguments> outputs) {
  reference::Comparison total;
  for (size_t run = 0; run < outputs.size(); ++run) {
    reference::Comparison one =
        reference::compare(test_case.function, expectation.runs[run], outputs[run]);
    if (one.wrong) {
      return one;
    }
    total.compared += one.compared;
    total.uncompared += one.uncompared;
    total.disputed = total.disputed ? total.disputed : one.disputed;
  }
  return total;
}

ir::Arguments values_of(const reference::Execution& run) {
  ir::Arguments values;
  for (const reference::Outcome& parameter : run.parameters) {
    values.push_back(parameter.value);
  }
  for (const reference::Outcome& result : run.results) {
    values.push_back(result.value);
  }
  return values;
}

void supply_inputs(corpus::Case& test_case, const reference::Options& options) {
  if (test_case.inputs.empty() && !ir::verify(test_case.function)) {
    // One seed for all programs: a renamed or ported program must get the same values.
    test_case.inputs = reference::invent_inputs(test_case.function, 1, options);
  }
}

} // namespace tirade::oracles
