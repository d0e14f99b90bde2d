#pragma once

#include "fuzz/generators/draft.h"

// Random expressions over a draft's scope, within its features. `size` is about the number of
// operators. They are defined by construction, as far as interval arithmetic can tell: an operator
// that could overflow is swapped for another, and only an operand that needs a guard gets one.
namespace tirade::fuzz {

/// A scalar type among those that the features allow.
ir::Type random_type(Draft& draft);

/// Of any number type, scalar or vector.
ir::Node random_value(Draft& draft, ir::Type type, int size);

ir::Node random_condition(Draft& draft, int size, int lanes = 1);

/// An integer of the kind that addresses are made of: sums, multiples, quotients, remainders,
/// minima and maxima of variables and small constants.
ir::Node random_index(Draft& draft, ir::Type type, int size);

/// The integer as it is if it lies in `[0, extent)`; else shifted, wrapped or clamped into that.
ir::Node confine(Draft& draft, const ir::Node& index, int64_t extent);

/// A load within the readable box. `lanes` are those of the last index.
ir::Node random_load(Draft& draft, const Readable& source, int size, int lanes = 1);

/// The value in another element type, first brought into that type's range if need be.
ir::Node convert(Draft& draft, const ir::Node& value, ir::Type element);

/// The value, combined with each of `draft.unused` but the first `keep`, which are struck off.
ir::Node use_up(Draft& draft, const ir::Node& value, size_t keep = 0);

/// `a op b` in either spelling, or, if that could be undefined, another operator on the same two.
ir::Node combine(Draft& draft, ir::Op op, const ir::Node& a, const ir::Node& b);

} // namespace tirade::fuzz
