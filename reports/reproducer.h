#pragma once

#include "corpus/case_writer.h"
#include "oracles/judge.h"

namespace tirade::reports {

/// A script that asserts what the reference expects of the case, and runs it only if it may.
std::string write_checked_case(const corpus::Case& test_case,
                               const oracles::Expectation& expectation, script::Dialect dialect);

/// `repro.py` for a finding: it fails while the bug is there, and records the finding. `guarded`
/// puts the arguments between canaries and guard pages.
std::string write_reproducer(const corpus::Case& test_case, const oracles::Judgement& judgement,
                             const oracles::TargetInfo& target, bool guarded);

/// How long such a script may take before it gives up.
int reproducer_seconds(const corpus::Case& test_case, const oracles::Expectation& expectation);

} // namespace tirade::reports
