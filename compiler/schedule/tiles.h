#pragma once

#include "compiler/schedule/indices.h"

namespace tirade::schedule {

/// Exactly the instances of a block that some loops run: the points of a box that pass the guards.
struct Tile {
  std::vector<Window> box; ///< For each axis, over the variables outside those loops.
  ir::Nodes guards;        ///< Over the axes and the same variables.
  bool repeats = false;    ///< Whether an instance may run more than once.
};

/// Undoes the splits and fuses in the block's bindings. Empty if that leaves no box. The analyzer
/// knows what holds outside the loops.
std::optional<Tile> tile_of(const ir::Block& block, std::span<const ir::Node> loops,
                            arith::Analyzer& analyzer);

} // namespace tirade::schedule
