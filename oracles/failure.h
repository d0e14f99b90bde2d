#pragma once

#include "oracles/judge.h"

namespace tirade::oracles {

/// Whether an exception is the compiler's way of declining the case, not a fault of its own.
bool is_refusal(const Outcome& outcome, bool program_is_valid);

/// The verdict on a compile that raised, died or ran out of time or memory.
Judgement judge_failed_compile(const corpus::Case& test_case, const Outcome& outcome,
                               std::optional<bool> valid);

/// The exception's own words, or the signal with whatever the process last said.
std::string failure_message(const Outcome& outcome);

} // namespace tirade::oracles
