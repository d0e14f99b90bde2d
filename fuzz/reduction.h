#pragma once

#include "oracles/judge.h"

namespace tirade::fuzz {

struct Failure {
  corpus::Case test_case;
  oracles::Judgement judgement;
};

struct ReductionHooks {
  /// Hears each smaller case that is expected to fail as the original does.
  std::function<void(const corpus::Case&)> on_progress = {};
  std::function<bool()> should_stop = {};
};

struct Reduction {
  Failure failure;
  int64_t target_runs = 0;
};

/// Judges the case alone, from its text, in a process that has seen no other.
oracles::Judgement confirm(const corpus::Case& test_case, oracles::Target& target, int64_t fuel);

/// Shrinks a confirmed failure while its symptom stays. The result is confirmed too.
Reduction reduce_failure(const Failure& failure, oracles::Target& target,
                         const ReductionHooks& hooks);

} // namespace tirade::fuzz
