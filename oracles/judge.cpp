#include "oracles/judge.h"

#include "compiler/codegen/kernel.h"
#include "compiler/ir/graph/views.h"
#include "compiler/schedule/contracts.h"
#include "oracles/failure.h"
#include "oracles/signature.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::oracles {
namespace {

using reference::Status;

bool cpu_can_run(const ir::Recipe& recipe) {
  try {
    return (recipe.mcpu.empty() && recipe.mattr.empty()) || codegen::host_can_run(recipe);
  } catch (const ir::InputError&) {
    return false; // The target's LLVM may know a CPU that ours does not.
  }
}

bool ran_out(const Outcome& outcome) {
  return outcome.ending == Ending::OutOfTime || outcome.ending == Ending::OutOfMemory;
}

std::string describe(const ir::Problem& problem) {
  return problem.detail.empty() ? problem.kind : problem.kind + ": " + problem.detail;
}

Judgement judge_run(const corpus::Case& test_case, const Expectation& expectation,
                    const Outcome& outcome) {
  Judgement result{.verdict = Verdict::Miscompile, .log = outcome.log};
  const bool must_raise = expectation.status == Status::AssertionFailed;
  if (must_raise && outcome.ending == Ending::Raised) {
    return {};
  }
  if (outcome.ending != Ending::Done) {
    result.verdict = ran_out(outcome) ? Verdict::Hang : Verdict::Miscompile;
    result.message =
        fmt::format("the compiled code {}{}", outcome.ending == Ending::Raised ? "raised: " : "",
                    failure_message(outcome));
    result.strayed = outcome.ending == Ending::Died && outcome.message == "SIGSEGV";
    return result;
  }
  if (must_raise) {
    // TVM has a switch that drops assertions.
    if (ir::find_attr(test_case.recipe.config, "disable_assert")) {
      return {.verdict = Verdict::Disputed, .message = "assertions are disabled, and one fails"};
    }
    result.message = "the compiled code ignored a failing assertion";
    return result;
  }
  result.comparison = compare_runs(test_case, expectation, outcome.outputs);
  result.strayed = outcome.stray_write.has_value();
  if (result.comparison.wrong) {
    result.message = result.comparison.wrong->description;
  } else if (result.strayed) {
    const ir::Node parameter = ir::graph::parameters_of(test_case.function)[*outcome.stray_write];
    result.message = "the compiled code wrote outside " + ir::defined_name(parameter).string();
  } else if (result.comparison.disputed) {
    result.verdict = Verdict::Disputed;
    result.message = result.comparison.disputed->description;
  } else if (result.comparison.compared == 0 && result.comparison.uncompared > 0) {
    result.verdict = Verdict::Inconclusive;
    result.message = "no output is stable enough to compare";
  } else {
    result.verdict = Verdict::Pass;
  }
  return result;
}

std::string fault_key(const Blame& blame) {
  switch (blame.fault) {
  case Fault::IllFormed: return "leaves a name undefined";
  case Fault::Undefined: return blame.detail.substr(0, blame.detail.find(':'));
  case Fault::None:
  case Fault::WrongResult: break;
  }
  return "wrong result";
}

bool goes_right(const corpus::Case& test_case, const Expectation& expectation, Target& target,
                Route route) {
  const Outcome outcome = target.execute(std::array{job_for(test_case, expectation)}, route)[0];
  return outcome.phase == Phase::Run &&
         !is_finding(judge_run(test_case, expectation, outcome).verdict);
}

/// Whether the case goes right once LLVM no longer optimizes it.
bool passes_unoptimized(corpus::Case test_case, const Expectation& expectation, Target& target,
                        Route route) {
  if (test_case.recipe.llvm_opt_level.value_or(route == Route::Batch ? 0 : 2) == 0) {
    return false;
  }
  test_case.recipe.llvm_opt_level = 0;
  return goes_right(test_case, expectation, target, route);
}

/// The first of a graph's own passes without which it goes right. Passes that plan memory leave IR
/// that the reference cannot run, so their stages could not be judged.
std::string pass_to_drop(const corpus::Case& test_case, const Expectation& expectation,
                         Target& target) {
  for (size_t index = 0; index < test_case.recipe.passes.size(); ++index) {
    corpus::Case without = test_case;
    without.recipe.passes.erase(without.recipe.passes.begin() + static_cast<std::ptrdiff_t>(index));
    if (goes_right(without, expectation, target, Route::Alone)) {
      return test_case.recipe.passes[index].name.string();
    }
  }
  return "";
}

void blame_wrong_code(Judgement& result, const Job& job, const Expectation& expectation,
                      Target& target, Route route) {
  const corpus::Case& test_case = *job.test_case;
  result.blame = test_case.function.is(ir::Op::Module)
                     ? Blame{pass_to_drop(test_case, expectation, target)}
                     : blame_stages(test_case, expectation, target.trace(job, route),
                                    {.semantics = target.info().semantics});
  if (result.blame.pass == kCodegenPass &&
      passes_unoptimized(test_case, expectation, target, route)) {
    result.blame.pass = kOptimizerPass;
  }
  const Blame& blame = result.blame;
  result.symptom = fmt::format("{}: {}", to_string(result.verdict),
                               blame.pass.empty() ? "unknown pass" : blame.pass);
  const std::string key = blame.pass.starts_with("sch.")
                              ? fault_key(blame) + block_key(blame.before)
                          : blame.after ? change_key(blame.before, blame.after)
                                        : operator_key(test_case.function);
  result.signature = key.empty() ? result.symptom : result.symptom + ": " + key;
}

/// A step that leaves broken IR is at fault, not the later one that trips over it.
void blame_crash(Judgement& result, const Job& job, const Expectation& expectation,
                 Target& target) {
  const Blame blame = blame_stages(*job.test_case, expectation, target.trace(job, Route::Alone),
                                   {.semantics = target.info().semantics});
  if (blame.fault == Fault::IllFormed ||
      (blame.fault == Fault::Undefined && blame.pass.starts_with("sch."))) {
    result.blame = blame;
    result.signature = fmt::format("crash: {}: {}", blame.pass, fault_key(blame));
  }
}

Judgement judge_outcome(Job job, Expectation expectation, Outcome outcome, Target& target,
                        const JudgeOptions& options) {
  if (ran_out(outcome) && options.retries) {
    outcome = target.execute(std::array{with_more_room(job)}, options.route)[0];
  }
  Judgement result;
  if (outcome.ending == Ending::Killed || outcome.phase != Phase::Run) {
    result = judge_failed_compile(*job.test_case, outcome, expectation.valid);
    if (result.verdict == Verdict::Invalid) {
      result.message = describe(*expectation.problem);
    } else if (result.verdict == Verdict::Crash && expectation.may_run() &&
               options.route == Route::Alone && outcome.phase > Phase::Schedule &&
               !job.test_case->function.is(ir::Op::Module)) {
      blame_crash(result, job, expectation, target);
    }
  } else if (!job.runs) {
    result = judge_unrunnable(expectation);
  } else {
    result = judge_run(*job.test_case, expectation, outcome);
    if (is_finding(result.verdict)) {
      blame_wrong_code(result, job, expectation, target, options.route);
    }
  }
  if (is_finding(result.verdict) && expectation.well_formed) {
    if (std::optional<std::string> reason = unpromised_step(*job.test_case, target.info())) {
      result = {.verdict = Verdict::Unsupported, .message = std::move(*reason)};
    }
  }
  result.expectation = std::move(expectation);
  return result;
}

} // namespace

Job job_for(const corpus::Case& test_case, const Expectation& expectation) {
  // Both are about a hundred times what such a program usually needs.
  return {.test_case = &test_case,
          .runs = expectation.may_run() && cpu_can_run(test_case.recipe),
          .compile_seconds = (test_case.function.is(ir::Op::Module) ? 5 : 0.3) +
                             test_case.function.size() * 2e-3 +
                             std::min(static_cast<double>(expectation.fuel_used) * 2e-5, 20.0),
          .run_seconds = 0.1 + static_cast<double>(expectation.fuel_used) * 1e-7};
}

std::optional<std::string> unpromised_step(const corpus::Case& test_case,
                                           const TargetInfo& target) {
  if (target.semantics != reference::Semantics::Tvm || test_case.recipe.schedule.empty()) {
    return std::nullopt;
  }
  return schedule::broken_contract(test_case.function, test_case.recipe.schedule);
}

Job with_more_room(Job job) {
  job.compile_seconds = 10 + job.compile_seconds * 8;
  job.run_seconds = 2 + job.run_seconds * 8;
  job.memory_bytes *= 2;
  return job;
}

Judgement judge_unrunnable(const Expectation& expectation) {
  if (!expectation.problem) {
    return {.verdict = Verdict::Inconclusive,
            .message = "compiled, but this machine cannot run code for that CPU"};
  }
  const Verdict verdict = expectation.valid == false              ? Verdict::Invalid
                          : expectation.status == Status::Unknown ? Verdict::Unsupported
                                                                  : Verdict::Inconclusive;
  return {.verdict = verdict, .message = describe(*expectation.problem)};
}

std::vector<Judgement> judge(std::span<const corpus::Case> cases, Target& target,
                             const JudgeOptions& options) {
  std::vector<Expectation> expectations;
  std::vector<Job> jobs;
  for (const corpus::Case& test_case : cases) {
    expectations.push_back(
        expect(test_case, {.semantics = target.info().semantics, .fuel = options.fuel}));
    jobs.push_back(job_for(test_case, expectations.back()));
  }
  // Only text can say an ill-formed program, and only its parser may be trusted to refuse it.
  const bool all_well_formed = std::ranges::all_of(expectations, &Expectation::well_formed);
  JudgeOptions taken = options;
  taken.route = all_well_formed ? options.route : Route::Alone;
  std::vector<Outcome> outcomes = target.execute(jobs, taken.route);
  std::vector<Judgement> results;
  results.reserve(cases.size());
  for (size_t index = 0; index < cases.size(); ++index) {
    results.push_back(judge_outcome(jobs[index], std::move(expectations[index]),
                                    std::move(outcomes[index]), target, taken));
  }
  return results;
}

Judgement judge(const corpus::Case& test_case, Target& target, const JudgeOptions& options) {
  return std::move(judge(std::span(&test_case, 1), target, options).front());
}

} // namespace tirade::oracles
