#include "minimizer/standing.h"

#include "oracles/reference/inputs.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using reference::Status;

/// What a candidate may use beyond its parent's share, and all that it gets if that was not valid.
constexpr int64_t kSpareFuel = 200'000;

Standing standing_of(const reference::Execution& run, Standing if_out_of_fuel) {
  switch (run.status) {
  case Status::Finished:
  case Status::AssertionFailed: return run.dispute ? Standing::Disputed : Standing::Valid;
  case Status::Unstable:
  case Status::Unknown: return Standing::Unknown;
  case Status::OutOfFuel: return if_out_of_fuel;
  case Status::Undefined: break;
  }
  return Standing::Undefined;
}

Assessment assess_within(const corpus::Case& test_case, const reference::Options& options,
                         Standing if_out_of_fuel) {
  if (ir::verify(test_case.function)) {
    return {Standing::IllFormed};
  }
  std::vector<ir::Arguments> invented;
  try {
    if (test_case.inputs.empty()) {
      invented = reference::invent_inputs(test_case.function, 1, options);
    }
  } catch (const ir::InputError&) {
    return {if_out_of_fuel}; // Its buffers are too large to make.
  }
  Assessment result{Standing::Valid};
  for (const ir::Arguments& arguments : invented.empty() ? test_case.inputs : invented) {
    const reference::Execution run = reference::execute(test_case.function, arguments, options);
    result = {std::max(result.standing, standing_of(run, if_out_of_fuel)),
              std::max(result.fuel_used, run.fuel_used)};
  }
  return result;
}

} // namespace

Assessment assess(const corpus::Case& test_case, reference::Semantics semantics) {
  return assess_within(test_case, {semantics}, Standing::Unknown);
}

std::optional<Assessment> assess_candidate(const corpus::Case& candidate, const Assessment& best,
                                           reference::Semantics semantics) {
  const int64_t fuel = kSpareFuel + (best.standing < Standing::Unknown ? 2 * best.fuel_used : 0);
  // A run that is cut short shows no improvement.
  const Standing if_out_of_fuel = std::clamp(best.standing, Standing::Unknown, Standing::Undefined);
  try {
    const Assessment result = assess_within(candidate, {semantics, false, fuel}, if_out_of_fuel);
    return result.standing <= best.standing ? std::optional(result) : std::nullopt;
  } catch (const ir::InputError&) {
    return std::nullopt; // No inputs could be made to fit its parameters.
  }
}

} // namespace tirade::minimizer
