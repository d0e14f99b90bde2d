#pragma once

#include "compiler/schedule/stages.h"

namespace tirade::schedule {

/// Exactly the elements that a stage writes: the points of a box that pass the guards.
struct Patch {
  std::vector<Window> box; ///< For each dimension of the buffer.
  ir::Nodes coordinates;   ///< The variables by which the guards name an element.
  ir::Nodes guards;

  /// The guards for the element with these indices. Where an index is null, the guards that depend
  /// on it are left out.
  ir::Nodes guards_at(const ir::Nodes& indices) const;
};

/// Who writes and reads each buffer of a function, and when. It is a snapshot: after a change, make
/// a new one.
class Flow {
public:
  explicit Flow(const State& state);

  const std::vector<Unit>& units() const { return units_; }
  /// Refuses a block that stands in anything but plain loops, or uses an outer binding.
  const Unit& unit(ir::Name block) const;
  /// Refuses a block that is not a `Stage`, or whose body uses more than its axes.
  Stage stage(const Unit& unit) const;
  Units writers(ir::Name buffer) const;
  /// Leaves out a block's reads of what it writes itself.
  Units consumers(const Unit& producer, ir::Name buffer) const;
  /// How many of the unit's loops hold other statements too.
  size_t shared_loops(const Unit& unit) const;

  /// Refuses a buffer that is local to a statement, or that has another name too.
  const ir::Buffer& buffer(ir::Name name) const;
  bool is_temporary(ir::Name buffer) const;
  bool is_aliased(ir::Name buffer) const { return aliased_.contains(buffer); }
  /// Whether the expression uses only the function's symbols, and the `allowed` variables.
  bool is_invariant(const ir::Node& expression, const Names& allowed = {}) const;
  /// The parts of the block's predicate that are invariant.
  ir::Nodes invariant_guards(const ir::Block& block) const;

  /// What one iteration of the stage's `depth` outermost loops writes.
  std::optional<Patch> patch(const Unit& writer, size_t depth) const;
  /// Whether the block runs every instance in its domain, if its invariant guards hold.
  bool is_whole(const Unit& unit) const;
  /// Whether one iteration of the `depth` outermost loops holds the whole of each reduction.
  bool is_complete_within(const Unit& unit, size_t depth) const;
  /// Whether all that the reader reads of the writer's buffer was written before, in the same
  /// iteration of the loops that they share.
  bool covers(const Unit& writer, const Unit& reader) const;

  /// Refuses unless all that the reader reads of the buffer has its final value by then, and that
  /// value does not depend on when it was computed. A step that moves a computation asks this
  /// before and after: where it holds both times, every read gives the same value.
  void require_settled(ir::Name buffer, const Unit& reader) const;
  void require_inputs_settled(const Unit& reader) const;

private:
  std::optional<Stage> closed_stage(const Unit& unit) const;
  bool is_closed(const Unit& unit) const;
  std::string describe(const Unit& unit) const;
  void require_final(const Units& writers, const Unit& reader) const;

  const State& state_;
  ir::Node function_;
  std::vector<Unit> units_;
  std::unordered_map<ir::Name, ir::Buffer> buffers_;
  std::unordered_set<ir::Name> temporaries_, symbols_, aliased_;
  /// Units whose inputs are known to be settled; a diamond of stages is checked once.
  mutable std::unordered_set<const Unit*> fed_;
};

} // namespace tirade::schedule
