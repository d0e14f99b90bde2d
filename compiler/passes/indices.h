#pragma once

#include "compiler/passes/passes.h"

// Builders for index arithmetic. Unlike those of the IR they fold, promote, and keep ramps ramps.
namespace tirade::passes {

/// A signed type whose arithmetic does not wrap, so that sums can be read exactly.
inline bool is_exact(Type type) { return type.is_signed() && type.bits >= 32; }

/// The largest value of an integer type that an int64 can hold.
int64_t largest(Type type);

/// int32 if it holds all values of both, and otherwise int64.
Type index_type(Type a, Type b = kInt32);

/// The value with that element type, in as many lanes as it has.
Node converted(Type element, const Node& value);

/// A scalar in every lane; a vector as it is.
Node in_lanes(const Node& value, int64_t lanes);

/// `Add`, `Sub` or `Mul` of operands with one element type, either of which may be a scalar.
Node lanewise(Op op, const Node& a, const Node& b);

/// `lanewise` for integers of any types, in their `index_type`.
Node plus(const Node& a, const Node& b);
Node times(const Node& a, const Node& b);

/// As int64.
Node element_count(const Buffer& buffer);

/// The declared strides, or those of row-major order, as int64.
Nodes strides_of(const Buffer& buffer);

/// The place of an element in the buffer's storage.
Node element_offset(Type type, const Node& offset, const Nodes& strides, const Nodes& indices);

} // namespace tirade::passes
