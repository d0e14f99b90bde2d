#pragma once

#include "oracles/reference/interpreter.h"

namespace tirade::reference {

/// Several seeded sets of arguments for a verified function that came without any. It prefers
/// values on which the function is defined, and gives at least one set even if it found none.
std::vector<ir::Arguments> invent_inputs(const ir::Node& function, uint64_t seed,
                                         const Options& options = {});

} // namespace tirade::reference
