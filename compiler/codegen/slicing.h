#pragma once

#include "compiler/ir/views.h"

namespace tirade::codegen {

/// Cuts a store whose vectors suit no register into stores that LLVM handles well. They are in the
/// order of their lanes, and all must be computed before the first is made. A store that has no
/// need of this, or whose lanes are not independent, comes back whole.
///
/// For the optimizer, 28 lanes become 16, 8 and 4: between basic blocks LLVM holds a vector of such
/// a length as scalars, which is ruinous for an accumulator. Without it, short awkward vectors
/// become scalars, which the fast instruction selector takes and the slow one would have made of
/// them.
std::vector<ir::Access> slice_store(const ir::Access& store, bool optimizes);

} // namespace tirade::codegen
