#pragma once

#include "fuzz/generators/generator.h"

namespace tirade::fuzz {

enum class Repair : uint8_t { NotNeeded, Done, Failed };

/// Runs a verified case in the reference and, until it finishes on every set of inputs, changes the
/// node that the reference reports: an operator is swapped, an index wrapped, a loop made serial,
/// or at worst a statement dropped. The case stays verified, even if the repair fails.
Repair check_and_repair(corpus::Case& test_case, const Profile& profile);

} // namespace tirade::fuzz
