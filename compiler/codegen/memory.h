#pragma once

#include "compiler/codegen/environment.h"

namespace tirade::codegen {

/// The scalars that one load or store reaches. Positions are int64, and count scalars.
struct Place {
  Definition buffer;
  ir::Type type;  ///< Of the whole value.
  Value position; ///< Of the first lane; or a vector, with that of every lane.
  /// From one lane to the next, where `position` is a scalar.
  int64_t stride = 1;
};

/// With a mask, the lanes that it leaves out touch no memory, and are zero.
Value load_from(Builder& builder, const Place& place, Value mask = nullptr);
/// Where lanes collide, the last one stays.
void store_to(Builder& builder, const Place& place, Value value);

/// A value for `Definition::alias_class`.
Value alias_class_named(Module& module, ir::Name name);

/// `base + stride * lane`, wrapping.
Value ramp_value(Builder& builder, Value base, Value stride, int lanes);

} // namespace tirade::codegen
