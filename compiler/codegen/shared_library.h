#pragma once

#include "compiler/codegen/builder.h"

namespace tirade::codegen {

/// If the module has parallel loops, gives it a thread pool that is not Tirade's: OpenMP's.
void define_parallel_for(Module& module);

/// Runs the system's linker. Throws `ir::Unsupported` if that fails.
std::string link_shared_library(std::string_view object_file);

} // namespace tirade::codegen
