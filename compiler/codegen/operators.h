#pragma once

#include "compiler/codegen/builder.h"
#include "compiler/ir/op.h"

// Operations on values that are already computed: they read no memory and never branch.
namespace tirade::codegen {

/// What the choice of instructions depends on.
struct Tuning {
  bool optimizes = false;
  bool converts_float16 = false; ///< The CPU does so in one instruction.
};

/// An operator or intrinsic whose operands all have this type.
Value apply_operator(Builder& builder, ir::Op op, ir::Type type, const Values& operands,
                     Tuning tuning);

/// Rounds at most once, to the nearest, ties to even.
Value cast_value(Builder& builder, Value value, ir::Type from, ir::Type to, Tuning tuning);

/// Between a value and its form in memory.
Value to_stored(Builder& builder, Value value, ir::Type type);
Value from_stored(Builder& builder, Value stored, ir::Type type);

/// A float32 function as straight-line code, which vectorizes where a call to libm would not; null
/// if there is none for it.
Value inline_function(Builder& builder, ir::Op op, Value x);

} // namespace tirade::codegen
