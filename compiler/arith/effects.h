#pragma once

#include "compiler/arith/analyzer.h"

namespace tirade::arith {

/// Whether a store could change the value: it has a load or an opaque call.
bool reads_memory(const ir::Node& expression);

/// Whether it must be evaluated even if its value is unused: it has an opaque call.
bool has_side_effects(const ir::Node& expression);

/// Whether it may be evaluated where the program would not have evaluated it. That rules out loads,
/// opaque calls, and divisors, shift counts and the like that may be invalid. It allows overflow,
/// which is harmless until the value is used in an output, an address, a guard or a divisor.
bool can_speculate(const ir::Node& expression);
/// The same, where the analyzer knows what holds at the place that the expression moves to.
bool can_speculate(const ir::Node& expression, Analyzer& analyzer);

} // namespace tirade::arith
