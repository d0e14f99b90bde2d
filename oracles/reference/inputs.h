#pragma once

#include "oracles/reference/interpreter.h"

namespace tirade::reference {

/// Several seeded sets of arguments for a verified function that came without any. It prefers
/// values on which the function is defined, and gives at least one set even if it found none.
std::vector<ir::Arguments> invent_inputs(const ir::Node& function, uint64_t seed,
                                         const Options& options = {});

/// Arguments from the arrays that a user gave for some of the parameters. An array of another type
/// is converted if that changes no value, and shapes give the symbols theirs. A missing array is
/// that of `fallback`, if it has one that fits, or else zeros. Throws `ir::InputError`.
ir::Arguments complete_arguments(const ir::Node& function,
                                 std::span<const std::optional<ir::Tensor>> given,
                                 const ir::Arguments& fallback);

} // namespace tirade::reference
