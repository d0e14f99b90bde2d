#pragma once

#include "fuzz/reduction.h"
#include "reports/finding.h"

namespace tirade::fuzz {

struct Examined {
  /// The verdict on the case alone. Unless it is a finding, the rest is empty.
  oracles::Verdict verdict;
  reports::Finding finding = {};
  reports::FindingFiles files = {};
};

/// Confirms a case that failed in a batch, reduces it, and writes it up. A finding's reproducer has
/// itself been run, and seen to fail.
Examined examine(const corpus::Case& test_case, oracles::Target& target, int64_t fuel,
                 const std::function<bool()>& should_stop);

/// The failure's `repro.py`, if one can be written that fails when it is run.
std::optional<std::string> failing_reproducer(const Failure& failure, oracles::Target& target);

} // namespace tirade::fuzz
