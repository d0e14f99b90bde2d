#pragma once

#include "compiler/ir/recipe.h"

namespace tirade::schedule {

/// Why TVM does not promise that the scheduled function still means what this verified one does:
/// a step changes the interface or the meaning by its documentation, or rests on a claim that is
/// not shown to be true. Empty if a difference would be TVM's fault.
std::optional<std::string> broken_contract(const ir::Node& function,
                                           std::span<const ir::Step> steps);

} // namespace tirade::schedule
