#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/codegen/machine.h"
#include "compiler/codegen/signature.h"

// Each fills an empty module with a function named `entry_name`, not yet optimized.
namespace tirade::codegen {

/// It takes the words from `Signature::bind`, so that we can call any function through one type.
using PackedEntry = const char* (*)(const uint64_t* words);

void define_packed_entry(Module& module, const Machine& machine, const ir::Function& function,
                         const Signature& signature);

/// This one takes the signature's inputs as its parameters.
void define_c_entry(Module& module, const Machine& machine, const ir::Function& function,
                    const Signature& signature);

} // namespace tirade::codegen
