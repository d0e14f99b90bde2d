#pragma once

#include "compiler/ir/node.h"
#include "fuzz/generators/choices.h"
#include "fuzz/generators/value_range.h"

namespace tirade::fuzz {

/// What kind of numbers to draw. Floats are dyadic and exact in their type, whatever the flavor.
enum class Flavor : uint8_t {
  Small,    ///< Around zero, with negatives where the type has them; quarters, for floats.
  Positive, ///< Small, and at least 1.
  Ties,     ///< Only -1, 0, 1 and 2, so that equal values and zeros abound; halves, for floats.
  Medium,   ///< Up to some hundreds, with the powers of two and their neighbours.
  Edges,    ///< The ends of this type and of the narrower ones, among small values.
};

/// Mostly `Small`; `Edges` only if allowed.
Flavor random_flavor(Choices& choices, bool edges);

/// A literal of any number type; for a vector type, a broadcast of one.
ir::Node random_literal(Choices& choices, ir::Type type, Flavor flavor = Flavor::Small);

/// From 1 to `limit`: mostly small and awkward, at times a power of two.
int64_t random_extent(Choices& choices, int64_t limit);

ir::Tensor random_tensor(Choices& choices, ir::Type type, std::vector<int64_t> shape,
                         Flavor flavor = Flavor::Small);

/// What an output holds before the run: one value that programs seldom compute, so that an element
/// that is wrongly written or wrongly skipped shows. It is small enough to accumulate onto.
ir::Tensor junk_tensor(ir::Type type, std::vector<int64_t> shape);

/// The literal for one element.
ir::Node element_literal(const ir::Tensor& tensor, size_t index);

} // namespace tirade::fuzz
