#include "reports/reproducer.h"

#include <algorithm>
#include <cmath>

namespace tirade::reports {
namespace {

std::vector<double> tolerance_of(const reference::Outcome& outcome) {
  std::vector<double> tolerance(outcome.value.size());
  for (size_t index = 0; index < tolerance.size(); ++index) {
    if (!outcome.certainty.empty() && outcome.certainty[index] != reference::Certainty::Promised) {
      tolerance[index] = INFINITY;
    } else if (!outcome.radius.empty() && outcome.radius[index] > 0) {
      tolerance[index] =
          outcome.radius[index] + std::abs(outcome.center[index] - outcome.value.real(index));
    }
  }
  if (std::ranges::all_of(tolerance, [](double allowed) { return allowed == 0; })) {
    tolerance.clear();
  }
  return tolerance;
}

/// Asserts the buffers that the program writes, and one that only the faulty code writes.
corpus::ScriptOptions script_options(const corpus::Case& test_case,
                                     const oracles::Expectation& expectation,
                                     const std::optional<reference::Mismatch>& wrong,
                                     script::Dialect dialect) {
  corpus::ScriptOptions options{.dialect = dialect,
                                .runs = oracles::job_for(test_case, expectation).runs};
  options.expects_assertion = expectation.status == reference::Status::AssertionFailed;
  for (size_t run = 0; run < expectation.runs.size(); ++run) {
    const std::vector<reference::Outcome>& parameters = expectation.runs[run].parameters;
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].written || (wrong && wrong->parameter == index)) {
        options.expectations.push_back(
            {run, index, parameters[index].value, tolerance_of(parameters[index])});
      }
    }
  }
  return options;
}

} // namespace

std::string write_checked_case(const corpus::Case& test_case,
                               const oracles::Expectation& expectation, script::Dialect dialect) {
  return corpus::write_case(test_case,
                            script_options(test_case, expectation, std::nullopt, dialect));
}

int reproducer_seconds(const corpus::Case& test_case, const oracles::Expectation& expectation) {
  const oracles::Job job = oracles::with_more_room(oracles::job_for(test_case, expectation));
  return static_cast<int>(std::ceil(job.compile_seconds + job.run_seconds));
}

std::string write_reproducer(const corpus::Case& test_case, const oracles::Judgement& judgement,
                             const oracles::TargetInfo& target, bool guarded) {
  corpus::ScriptOptions options =
      script_options(test_case, judgement.expectation, judgement.comparison.wrong, target.dialect);
  options.checks_margins = guarded;
  if (judgement.verdict == oracles::Verdict::Hang) {
    options.deadline_seconds = reproducer_seconds(test_case, judgement.expectation);
  }
  if (target.python.empty()) {
    options.tirade_target = target.spec;
  }
  options.dependencies = target.requirements;
  options.known = {{target.compiler,
                    std::string(to_string(judgement.verdict)),
                    judgement.signature,
                    {target.version}}};
  options.comment = judgement.message;
  return corpus::write_case(test_case, options);
}

} // namespace tirade::reports
