#pragma once

#include "compiler/schedule/state.h"

namespace tirade::schedule {

/// An outermost block, or any other statement but a plain loop, with the loops around it.
struct Unit {
  ir::Node statement;
  ir::Nodes loops;
  /// Its place in the outermost body, and then in each loop's. These compare in program order.
  std::vector<size_t> position;
  Uses uses;

  std::span<const ir::Node> outer(size_t depth) const { return std::span(loops).first(depth); }
  std::span<const ir::Node> inner(size_t depth) const { return std::span(loops).subspan(depth); }
  /// How many loops stand outside that one, if it is among them.
  std::optional<size_t> depth_of(ir::Name loop) const;
  bool touches(ir::Name buffer) const { return uses.reads_from(buffer) || uses.writes_to(buffer); }
};

using Units = std::vector<const Unit*>;

/// In program order.
std::vector<Unit> units_in(const ir::Node& body);

size_t shared_depth(const Unit& a, const Unit& b);

/// An index that is an axis plus an offset or, with no axis, the offset alone.
struct Placement {
  std::optional<size_t> axis;
  ir::Node offset;
};

/// Empty if the index uses the axes in any other way, or reads memory.
std::optional<Placement> placement_of(const ir::Node& index, const ir::Block& block);

/// A block that stores one element, and reads no other element of that buffer.
struct Stage {
  ir::Block block;
  ir::Access store;      ///< With the body's bindings turned into lets.
  ir::Node initial = {}; ///< What `init` stores to the same element, or null.
  bool accumulates = false;

  static std::optional<Stage> of(const ir::Node& statement);
  ir::Name output() const { return store.buffer.name(); }
  Names axes(ir::AxisKind kind) const;
  /// Whether all instances for an element, together, give it a value that depends on no earlier
  /// one.
  bool is_self_contained() const;
  /// For each dimension, if each spatial axis that varies has one to itself.
  std::optional<std::vector<Placement>> placements() const;
};

/// A reduction by an associative and commutative operator: `element = op(element, term)`.
struct Reducer {
  ir::Op op;
  ir::Node term;
  static std::optional<Reducer> of(const Stage& stage);
  ir::Node identity() const;
};

/// The loops that drive the reduction axes, provided that they drive nothing else and that only
/// their common first iteration is the reduction's initial point. In any order of such loops, the
/// initial point still comes first.
std::optional<Names> reduction_loops(const ir::Node& function, const Stage& stage,
                                     const ir::Nodes& loops);

Names axis_names(const ir::Block& block);

/// The one way in which the stage loads from the buffer. Refuses if there are several, or if some
/// instances load nothing.
ir::Access sole_load(const Stage& stage, ir::Name buffer);

/// Replaces the block's axes by their values.
ir::Node with_bindings(const ir::Node& node, const ir::Block& block);

/// Replaces the chosen loops' variables by their first values.
ir::Node at_first_iteration(ir::Node node, const ir::Nodes& loops, const Names& chosen);

/// Puts the block under new loops that run its instances in the box, one for each axis, and guards
/// it so that they stay in its domain. `guards` are over the axes. The analyzer knows what holds
/// where the result will stand.
ir::Node nest_over(State& state, ir::Block block, const std::vector<Window>& box, ir::Nodes guards,
                   bool keeps_unit_loops, arith::Analyzer& analyzer);

} // namespace tirade::schedule
