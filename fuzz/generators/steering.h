#pragma once

#include "fuzz/generators/generator.h"

#include <mutex>
#include <unordered_map>

namespace tirade::fuzz {

/// Stops a campaign from paying for bugs that it knows. A failing case costs as much as ten that
/// pass, and hides whatever else is wrong in it, while another case costs almost nothing to make.
///
/// It counts failures for each trait of a case, such as "a let of bfloat16" or "an allocation in a
/// vectorized loop", and turns away most cases with a trait that mostly fails. It never turns away
/// all, since other bugs may lie behind the same trait. Any thread may use it.
class Steering {
public:
  /// `repeated` says that the case failed in a way that was already known.
  void record(const corpus::Case& test_case, bool repeated);

  /// The percentage of cases like this one that are worth running.
  int share_to_run(const corpus::Case& test_case) const;

  /// The first of a few candidates that is let through, or else the last.
  corpus::Case choose(const std::function<corpus::Case(uint64_t attempt)>& candidate,
                      uint64_t seed) const;

private:
  struct Tally {
    double cases = 0;
    double failures = 0;
  };
  mutable std::mutex mutex_;
  Tally all_;
  std::unordered_map<uint64_t, Tally> traits_;
};

} // namespace tirade::fuzz
