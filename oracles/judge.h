#pragma once

#include "oracles/blame.h"
#include "oracles/verdict.h"

namespace tirade::oracles {

struct Judgement {
  Verdict verdict = Verdict::Pass;
  Expectation expectation = {};
  /// For a crash or a hang, only `pass` is set: the one that was running.
  Blame blame = {};
  /// For a finding. The symptom holds while a case shrinks; the signature adds what tells two bugs
  /// with one symptom apart, and is sharp only once the case is reduced.
  std::string symptom = {}, signature = {};
  std::string message = {};
  std::string log = {};
  reference::Comparison comparison = {};
  /// Whether the compiled code touched memory outside its arguments.
  bool strayed = false;
};

struct JudgeOptions {
  Route route = Route::Alone;
  int64_t fuel = reference::Options().fuel;
  /// False gives a case that runs out of time or memory no second try; for reducing a known hang.
  bool retries = true;
};

/// Holds what the target makes of each case to the reference. Cases need their inputs (see
/// `supply_inputs`). Throws `ir::InputError` if those do not suit the function.
std::vector<Judgement> judge(std::span<const corpus::Case> cases, Target& target,
                             const JudgeOptions& options = {});
Judgement judge(const corpus::Case& test_case, Target& target, const JudgeOptions& options = {});

/// The target's part in judging a case: whether it may run, and its first limits.
Job job_for(const corpus::Case& test_case, const Expectation& expectation);

/// Why the target does not promise that a well-formed case's schedule keeps its meaning, if so.
std::optional<std::string> unpromised_step(const corpus::Case& test_case, const TargetInfo& target);

/// The limits of a second try.
Job with_more_room(Job job);

/// The verdict on a case whose results cannot be judged, given that the compiler survived it.
Judgement judge_unrunnable(const Expectation& expectation);

} // namespace tirade::oracles
