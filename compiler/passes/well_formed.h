#pragma once

#include "compiler/passes/passes.h"

namespace tirade::passes {

/// Restores what any pass that copies or substitutes may disturb, and the next may rely on: names
/// are unique, vectorized and unrolled loops show their constant extents, and no literal is a bad
/// extent or step. Such a literal can only have come about in code that is never run.
Node restore_form(const Node& function);

} // namespace tirade::passes
