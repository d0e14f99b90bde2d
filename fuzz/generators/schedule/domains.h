#pragma once

#include "fuzz/generators/draft.h"

// The iteration domain of one block, grown from the way it reads its main operand.
namespace tirade::fuzz::schedule_case {

struct Extent {
  int64_t size;
  ir::Node symbol = {}; ///< The variable that stands for it, if any.
};

/// A buffer, and the box from its origin that holds values.
struct Operand {
  ir::Buffer buffer;
  std::vector<Extent> extents;
};

struct Dimension {
  ir::Node axis;
  Extent extent;
  ir::AxisKind kind = ir::AxisKind::Spatial;
};

/// How one dimension of an operand is indexed.
enum class Reading : uint8_t {
  Plain,
  Sliced,
  Strided,
  Wrapped,
  Reversed,
  Repeated,
  Fixed,
  Unflattened,
  Flattened, ///< Together with the dimensions after it.
  Padded,
  Clamped,
  Stencil,
  Reduced,
  Windowed,
};

struct Domain {
  std::vector<Dimension> dimensions;
  /// The indices of each read of the main operand; a stencil has several.
  std::vector<ir::Nodes> taps = {{}};
  /// Where the reads are in bounds.
  ir::Nodes conditions = {};

  std::vector<Dimension> of_kind(ir::AxisKind kind) const;
};

ir::Node extent_node(const Extent& extent, ir::Type type);

/// Adds a dimension, and returns its axis.
ir::Node add_dimension(Draft& draft, Domain& domain, const Extent& extent,
                       ir::AxisKind kind = ir::AxisKind::Spatial);

/// A reading that does not suit its dimension counts as `Plain`.
Domain domain_reading(Draft& draft, const Operand& source, const std::vector<Reading>& readings);

template <class Item> void shuffle(Choices& choices, std::vector<Item>& items) {
  for (size_t index = 0; index + 1 < items.size(); ++index) {
    std::swap(items[index], items[index + choices.below(items.size() - index)]);
  }
}

} // namespace tirade::fuzz::schedule_case
