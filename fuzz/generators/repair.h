#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz {

enum class Repair : uint8_t { NotNeeded, Done, Failed };

/// Runs a verified case in the reference and, until it finishes on every set of inputs, changes the
/// node that the reference reports: an operator is swapped, an index wrapped, a loop made serial,
/// or at worst a statement dropped. The case stays verified, even if the repair fails. Each
/// run gets this much fuel.
Repair check_and_repair(corpus::Case& test_case, const Profile& profile,
                        int64_t fuel = 500'000'000);

} // namespace tirade::fuzz
