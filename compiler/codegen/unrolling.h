#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/ir/views.h"

namespace tirade::codegen {

/// Tells LLVM how far to unroll the loop whose last instruction is `back_edge`. On its own it takes
/// a vector of any length for one instruction, and multiplies the code of a scheduled loop nest,
/// and the time to compile it, for no gain in speed.
void advise_unrolling(Module& module, Value back_edge, const ir::Loop& loop);

} // namespace tirade::codegen
