#include "compiler/schedule/flow.h"

#include "compiler/arith/linear.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/regions.h"
#include "compiler/schedule/tiles.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

std::unordered_set<Name> aliased_buffers(const Node& function) {
  std::unordered_set<Name> aliased;
  walk(function, [&](const Node& node) {
    if (node.is(Op::View) || node.is(Op::Match) || node.is(Op::Opaque)) {
      walk(node, [&](const Node& inner) {
        if (inner.is(Op::BufferRef)) {
          aliased.insert(inner.name());
        }
      });
    }
  });
  return aliased;
}

/// Whether the tile has every instance of the block that differs only in these axes.
bool spans_axes(const Tile& tile, const Block& block, const Names& axes, Context& context) {
  const arith::Analyzer::Scope scope(context);
  for (size_t index = 0; index < block.axes.size(); ++index) {
    const Node axis = Axis::of(block.axes[index]).variable;
    if (has(axes, axis.name())) {
      if (!can_prove_inside(domain_of(block.axes[index]), tile.box[index], context)) {
        return false;
      }
      context.bind(axis, Range::of(Axis::of(block.axes[index]).domain));
    }
  }
  return std::ranges::all_of(tile.guards, [&](const Node& guard) {
    return !mentions_any(guard, axes) || context.can_prove(guard);
  });
}

/// For an axis that is not among the store's indices: a value at which an instance runs if it does
/// at any. Null if there may be none.
Node deciding_value(const Node& axis, const Window& window, const Nodes& guards) {
  if (is_constant(domain_of(axis).extent, 1)) {
    return domain_of(axis).start;
  }
  const Node name = Axis::of(axis).variable;
  const auto spares_the_start = [&](const Node& guard) {
    if (!guard.is(Op::Lt) || !guard[0].type().is_signed()) {
      return !mentions(guard, name.name());
    }
    return std::ranges::all_of(
        arith::linear_form(guard[0] - guard[1]).terms, [&](const arith::LinearTerm& term) {
          return term.atom == name ? term.coefficient > 0 : !mentions(term.atom, name.name());
        });
  };
  return std::ranges::all_of(guards, spares_the_start) ? window.start : Node();
}

/// Whether the access, which is in bounds, stays inside the box.
bool is_inside(const Touch& touch, const std::vector<Window>& box, const Nodes& shape,
               Context& context) {
  const Box reach = box_of(touch, touch.inner, context);
  for (size_t dim = 0; dim < box.size(); ++dim) {
    context.assume(conjunction(Window{int32(0), shape[dim]}.holds(touch.indices[dim])));
  }
  for (size_t dim = 0; dim < box.size(); ++dim) {
    const auto is_proved = [&](const Node& end, size_t side) {
      return (end && context.can_prove(box[dim].holds(end)[side])) ||
             context.can_prove(box[dim].holds(touch.indices[dim])[side]);
    };
    if (!is_proved(reach[dim].lower, 0) || !is_proved(reach[dim].upper, 1)) {
      return false;
    }
  }
  return true;
}

} // namespace

Nodes Patch::guards_at(const Nodes& indices) const {
  Substitution values;
  Names unknown;
  for (size_t dim = 0; dim < coordinates.size(); ++dim) {
    if (indices[dim]) {
      values[coordinates[dim].name()] = as_type(coordinates[dim].type(), indices[dim]);
    } else {
      unknown.push_back(coordinates[dim].name());
    }
  }
  Nodes placed;
  for (const Node& guard : guards) {
    if (!mentions_any(guard, unknown)) {
      placed.push_back(substitute(guard, values));
    }
  }
  return placed;
}

Flow::Flow(const State& state)
    : state_(state), function_(state.function), aliased_(aliased_buffers(function_)) {
  const Function function = Function::of(function_);
  units_ = units_in(function.body);
  walk(list(function.params), [&](const Node& node) {
    if (node.is(Op::Var)) {
      symbols_.insert(node.name());
    } else if (node.is(Op::Buffer)) {
      buffers_.emplace(defined_name(node), Buffer::of(node));
    }
  });
  for (const Node& statement : function.body.operands()) {
    if (!statement.is(Op::Allocate)) {
      break;
    }
    buffers_.emplace(defined_name(statement), Buffer::of(statement));
    temporaries_.insert(defined_name(statement));
  }
}

std::string Flow::describe(const Unit& unit) const {
  return unit.statement.is(Op::Block) ? "block " + state_.title(unit.statement.name())
                                      : "a statement outside any block";
}

bool Flow::is_closed(const Unit& unit) const {
  return std::ranges::all_of(free_names(under_loops(unit.loops, unit.statement)),
                             [&](const Node& leaf) {
                               return symbols_.contains(leaf.name()) ||
                                      (buffers_.contains(leaf.name()) && !is_aliased(leaf.name()));
                             });
}

const Unit& Flow::unit(Name block) const {
  find_block(function_, block);
  const auto found = std::ranges::find_if(units_, [&](const Unit& unit) {
    return unit.statement.is(Op::Block) && unit.statement.name() == block;
  });
  require(found != units_.end(),
          fmt::format("block {} stands in something other than plain loops", state_.title(block)));
  require(is_closed(*found),
          describe(*found) + " uses an outer binding, a local buffer or an aliased one");
  return *found;
}

std::optional<Stage> Flow::closed_stage(const Unit& unit) const {
  std::optional<Stage> stage = Stage::of(unit.statement);
  if (!stage || !is_closed(unit)) {
    return std::nullopt;
  }
  Block without_bindings = stage->block;
  without_bindings.predicate = {};
  for (Node& node : without_bindings.axes) {
    Axis axis = Axis::of(node);
    axis.value = int32(0);
    node = axis.node();
    if (!is_invariant(axis.domain)) {
      return std::nullopt;
    }
  }
  return mentions_any(without_bindings.node(), variables_of(unit.loops)) ? std::nullopt : stage;
}

Stage Flow::stage(const Unit& unit) const {
  const std::optional<Stage> stage = closed_stage(unit);
  require(stage.has_value(), describe(unit) + " is not one store that depends on its axes alone");
  return *stage;
}

Units Flow::writers(Name buffer) const {
  Units found;
  for (const Unit& unit : units_) {
    if (unit.uses.writes_to(buffer)) {
      found.push_back(&unit);
    }
  }
  return found;
}

Units Flow::consumers(const Unit& producer, Name buffer) const {
  Units found;
  for (const Unit& unit : units_) {
    if (&unit != &producer && unit.uses.reads_from(buffer)) {
      found.push_back(&unit);
    }
  }
  return found;
}

size_t Flow::shared_loops(const Unit& unit) const {
  size_t depth = 0;
  for (const Unit& other : units_) {
    depth = &other == &unit ? depth : std::max(depth, shared_depth(unit, other));
  }
  return depth;
}

const Buffer& Flow::buffer(Name name) const {
  require(buffers_.contains(name) && !is_aliased(name),
          fmt::format("the buffer {} is local to a statement, or is aliased", name.text()));
  return buffers_.at(name);
}

bool Flow::is_temporary(Name buffer) const { return temporaries_.contains(buffer); }

bool Flow::is_invariant(const Node& expression, const Names& allowed) const {
  return !any_node(expression, [&](const Node& node) {
    return node.is(Op::Load) || node.is(Op::Opaque) ||
           (node.is(Op::Var) && !symbols_.contains(node.name()) && !has(allowed, node.name()));
  });
}

Nodes Flow::invariant_guards(const Block& block) const {
  Nodes guards = conjuncts(block.predicate);
  std::erase_if(guards, [&](const Node& guard) { return !is_invariant(guard); });
  return guards;
}

std::optional<Patch> Flow::patch(const Unit& writer, size_t depth) const {
  const std::optional<Stage> stage = closed_stage(writer);
  const auto placements = stage ? stage->placements() : std::nullopt;
  Context context(function_, writer.outer(depth));
  const auto tile = placements ? tile_of(stage->block, writer.inner(depth), context) : std::nullopt;
  if (!tile) {
    return std::nullopt;
  }
  Patch patch;
  Substitution axes;
  for (const auto& [axis, offset] : *placements) {
    patch.coordinates.push_back(variable("@" + std::to_string(patch.box.size()), offset.type()));
    patch.box.push_back(axis ? Window{plus(tile->box[*axis].start, offset), tile->box[*axis].extent}
                             : Window{offset, constant(offset.type(), 1)});
    if (axis) {
      const Node name = Axis::of(stage->block.axes[*axis]).variable;
      axes[name.name()] = as_type(name.type(), minus(patch.coordinates.back(), offset));
    }
  }
  Nodes guards = tile->guards;
  for (size_t index = 0; index < tile->box.size(); ++index) {
    const Node& axis = stage->block.axes[index];
    const Node name = Axis::of(axis).variable;
    if (axes.contains(name.name())) {
      continue;
    }
    const Node witness = deciding_value(axis, tile->box[index], tile->guards);
    if (!witness) {
      return std::nullopt;
    }
    axes[name.name()] = as_type(name.type(), witness);
    std::ranges::copy(tile->box[index].holds(witness), std::back_inserter(guards));
  }
  for (const Node& guard : guards) {
    if (const Node placed = substitute(guard, axes); !context.can_prove(placed)) {
      patch.guards.push_back(placed);
    }
  }
  return patch;
}

bool Flow::is_whole(const Unit& unit) const {
  const Block block = Block::of(unit.statement);
  Context context(function_);
  const std::optional<Tile> tile = tile_of(block, unit.loops, context);
  const Names axes = axis_names(block);
  context.assume(conjunction(invariant_guards(block)));
  return tile && spans_axes(*tile, block, axes, context) &&
         std::ranges::all_of(tile->guards, [&](const Node& guard) {
           return mentions_any(guard, axes) || context.can_prove(guard);
         });
}

bool Flow::is_complete_within(const Unit& unit, size_t depth) const {
  const std::optional<Stage> stage = closed_stage(unit);
  if (!stage || !stage->accumulates) {
    return stage && stage->is_self_contained();
  }
  Context context(function_, unit.outer(depth));
  const std::optional<Tile> tile = tile_of(stage->block, unit.inner(depth), context);
  return tile && !tile->repeats &&
         spans_axes(*tile, stage->block, stage->axes(AxisKind::Reduce), context);
}

bool Flow::covers(const Unit& writer, const Unit& reader) const {
  const size_t depth = shared_depth(writer, reader);
  std::optional<Patch> written = patch(writer, depth);
  if (!written || reader.position <= writer.position) {
    return false;
  }
  const Name output = writer.uses.writes.front().name();
  // If nothing else can give a temporary its first value, a valid program reads it only where the
  // writer's invariant guards hold.
  if (is_temporary(output) && std::ranges::all_of(writers(output), [&](const Unit* other) {
        const std::optional<Stage> stage = Stage::of(other->statement);
        return other == &writer || (stage && stage->accumulates && !stage->initial);
      })) {
    std::erase_if(written->guards, [&](const Node& guard) { return is_invariant(guard); });
  }
  Context context(function_, reader.outer(depth));
  bool is_covered = true;
  for_each_touch(under_loops(reader.inner(depth), reader.statement), context, [&](const Touch& at) {
    if (!is_covered || at.writes || at.buffer.name() != output) {
      return;
    }
    const arith::Analyzer::Scope scope(context);
    is_covered = at.indices.size() == written->box.size() &&
                 (at.indices.empty() || !at.indices.back().type().is_vector()) &&
                 is_inside(at, written->box, buffer(output).shape, context) &&
                 context.can_prove(conjunction(written->guards_at(at.indices)));
  });
  return is_covered;
}

void Flow::require_final(const Units& writers, const Unit& reader) const {
  const Unit& first = *writers.front();
  const Unit& last = *writers.back();
  const Name output = last.uses.writes.front().name();
  const size_t depth = shared_depth(last, reader);
  // A second writer is the update of a decomposed reduction.
  const bool is_one_computation =
      writers.size() <= 2 && stage(first).is_self_contained() &&
      (writers.size() == 1 || (!stage(first).accumulates && !stage(last).initial &&
                               Reducer::of(stage(last)) && covers(first, last)));
  require(is_one_computation,
          fmt::format("{} is not computed once and for all by one block", output.text()));
  const size_t own_depth = writers.size() == 1 ? depth : shared_depth(first, last);
  require(depth <= own_depth && is_complete_within(last, own_depth),
          fmt::format("{} may read {} before its reduction is complete", describe(reader),
                      output.text()));
  require(covers(last, reader), fmt::format("{} may read elements of {} that {} has not written",
                                            describe(reader), output.text(), describe(last)));
}

void Flow::require_settled(Name name, const Unit& reader) const {
  buffer(name);
  const Units all = writers(name);
  if (all.empty() || all.back()->position.front() < reader.position.front()) {
    return;
  }
  require(all.back()->position < reader.position,
          fmt::format("{} reads {} before {} writes it", describe(reader), name.text(),
                      describe(*all.back())));
  require_final(all, reader);
  for (const Unit* writer : all) {
    require_inputs_settled(*writer);
  }
}

void Flow::require_inputs_settled(const Unit& reader) const {
  if (!fed_.insert(&reader).second) {
    return;
  }
  for (const Node& input : reader.uses.reads) {
    if (!reader.uses.writes_to(input.name())) {
      require_settled(input.name(), reader);
    }
  }
}

} // namespace tirade::schedule
