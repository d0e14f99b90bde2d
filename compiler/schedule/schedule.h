#pragma once

#include "compiler/ir/recipe.h"

#include <functional>

namespace tirade::schedule {

/// Applies the steps to a verified function, and calls `after_step` with each result. Throws
/// `ir::Unsupported`, with the reason, for a step that is illegal there or is not implemented.
ir::Node
apply_schedule(const ir::Node& function, std::span<const ir::Step> steps,
               const std::function<void(const ir::Step&, const ir::Node&)>& after_step = {});

} // namespace tirade::schedule
