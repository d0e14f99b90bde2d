#pragma once

#include "compiler/arith/analyzer.h"

#include <functional>

// Which elements of which buffers a statement may read and write. Names must be unique, and the
// analyzer should know the loops and conditions around the statement.
namespace tirade::schedule {

/// Inclusive bounds for each dimension. They read no memory and use only variables defined outside
/// the statement. A null end is unknown. Under a guard, a box may stick out of its buffer.
using Box = std::vector<arith::Interval>;

struct BufferRegion {
  ir::Node buffer; ///< A `BufferRef`.
  /// Empty if any element may be touched: by an opaque call, through a view, or at rank 0.
  Box box;
};

/// One entry for each buffer, in order of first use.
struct Footprint {
  std::vector<BufferRegion> reads, writes;
};

/// Covers every access, with the loops, axes, bindings and lanes inside the statement relaxed.
/// Buffers defined inside are left out, but an access to a `Match` or `View` made inside counts
/// for its source. Declared regions are not consulted.
Footprint footprint(const ir::Node& statement, arith::Analyzer& analyzer);

/// The same for the reads and writes of one buffer together; empty if there are none.
std::optional<Box> touched_box(const ir::Node& statement, ir::Name buffer,
                               arith::Analyzer& analyzer);

/// A box that holds both.
Box hull(const Box& a, const Box& b, arith::Analyzer& analyzer);

/// One access, as `for_each_touch` reports it.
struct Touch {
  ir::Node buffer;
  /// Over loop variables: axes and most bindings are replaced by their values. Empty as for a box.
  ir::Nodes indices;
  bool writes = false;
  /// The conditions, from inside the statement, under which the access happens.
  std::span<const ir::Node> guards;
  /// The variables defined inside the statement that the indices and guards may use.
  std::span<const ir::Name> inner;
};

/// While `visit` runs, the analyzer also knows the loops and guards around the access.
void for_each_touch(const ir::Node& statement, arith::Analyzer& analyzer,
                    const std::function<void(const Touch&)>& visit);

/// The elements that the access reaches as the `relaxed` variables vary. Call it from `visit`.
Box box_of(const Touch& touch, std::span<const ir::Name> relaxed, arith::Analyzer& analyzer);

/// The operands of nested `And`s, without `true` and `likely`.
ir::Nodes conjuncts(const ir::Node& condition);

bool mentions_any(const ir::Node& node, std::span<const ir::Name> names);

/// The integer expression in that type; a constant stays one.
ir::Node as_type(ir::Type type, const ir::Node& value);

} // namespace tirade::schedule
