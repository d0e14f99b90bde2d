#include "compiler/arith/effects.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

/// A larger bound on a varying extent comes from the index type, not from the loops.
constexpr int64_t kWidestPaddedWindow = 4096;

/// What must hold both before and after a block moves.
void require_settled_around(const Flow& flow, const Unit& unit, bool checks_consumers) {
  const Name output = unit.uses.writes.front().name();
  flow.require_inputs_settled(unit);
  for (const Unit* consumer : checks_consumers ? flow.consumers(unit, output) : Units()) {
    flow.require_settled(output, *consumer);
  }
}

/// The stage of a block whose instances may run again, and in another order.
Stage movable_stage(const Flow& flow, const Unit& unit) {
  const Stage stage = flow.stage(unit);
  require(stage.is_self_contained(), "the block is neither elementwise nor a whole reduction");
  require(flow.writers(stage.output()).size() == 1,
          "another block writes " + stage.output().string());
  require(stage.placements().has_value(), "the block's indices are not its own axes");
  require(flow.is_complete_within(unit, flow.shared_loops(unit)),
          "the block's loops do not run its whole reduction once");
  require_settled_around(flow, unit, true);
  return stage;
}

/// The loop that a block moves into, once the block is gone from its old place.
struct Host {
  Nodes loops; ///< Outermost first, and the loop itself last.
  Node body;
};

Host take_out(State& state, const Unit& unit, Name loop) {
  replace_block(state, unit.statement.name(), seq({}));
  Site site = find_loop(state.function, loop);
  site.loops.push_back(site.node);
  return {site.loops, Loop::of(site.node).body};
}

/// Puts the nest after the block's producers and before its consumers.
void put_in(State& state, const Host& host, const Unit& unit, const Node& nest, int64_t index) {
  const Nodes& statements = host.body.operands();
  int64_t first = 0;
  int64_t last = std::ssize(statements);
  for (int64_t position = 0; position < std::ssize(statements); ++position) {
    const Uses uses = Uses::of(statements[position]);
    if (std::ranges::any_of(unit.uses.reads,
                            [&](const Node& input) { return uses.writes_to(input.name()); })) {
      first = position + 1;
    }
    if (uses.reads_from(unit.uses.writes.front().name())) {
      last = std::min(last, position);
    }
  }
  require(first <= last, "no place in the loop is after the producers and before the consumers");
  const int64_t position = index == -1 ? last : (index == -2 ? first : index);
  require(first <= position && position <= last,
          fmt::format("the index must be -1, -2, or from {} to {}", first, last));
  insert_statement(state, variables_of(host.loops).back(), position, nest);
}

/// A window of fixed extent that holds the needed part of the domain.
Window window_over(const arith::Interval& needed, const Window& domain, const Flow& flow,
                   Context& context) {
  if (!needed.lower || !needed.upper || !arith::can_speculate(list({needed.lower, needed.upper}))) {
    return domain;
  }
  const Node one = constant(domain.extent.type(), 1);
  const auto window_from = [&](const Node& lower, const Node& upper) {
    return Window{context.simplify(lower), context.simplify(plus(minus(upper, lower), one))};
  };
  const Node last = minus(domain.stop(), one);
  const bool is_fixed = flow.is_invariant(list({needed.lower, needed.upper}));
  Window window = window_from(
      is_fixed && context.can_prove(is_at_most(needed.lower, domain.start)) ? domain.start
                                                                            : needed.lower,
      is_fixed && context.can_prove(is_at_most(last, needed.upper)) ? last : needed.upper);
  if (!flow.is_invariant(window.extent)) {
    const int64_t widest = context.bounds(window.extent).upper;
    if (widest > kWidestPaddedWindow) {
      return domain;
    }
    window.extent = constant(one.type(), std::max<int64_t>(widest, 0));
  }
  const bool is_no_smaller =
      !is_constant(window.extent, 1) && context.can_prove(is_at_most(domain.extent, window.extent));
  return is_no_smaller ? domain : window;
}

std::vector<Window> whole_domain(const Block& block) {
  std::vector<Window> box;
  std::ranges::transform(block.axes, std::back_inserter(box), domain_of);
  return box;
}

/// The last block under the loop that writes one of the unit's inputs.
const Unit& producer_under(const Flow& flow, const Unit& unit, Name loop) {
  const Unit* found = nullptr;
  for (const Node& input : unit.uses.reads) {
    for (const Unit* writer : flow.writers(input.name())) {
      found =
          writer != &unit && writer->depth_of(loop) && (!found || found < writer) ? writer : found;
    }
  }
  require(found != nullptr, "no producer of the block is under the loop");
  return *found;
}

Nodes first_indices(const Stage& stage, Name buffer) {
  Nodes indices;
  any_node(stage.block.node(), [&](const Node& node) {
    const bool is_read = node.is(Op::Load) && Access::of(node).buffer.name() == buffer;
    indices = is_read ? Access::of(node).indices : indices;
    return is_read;
  });
  return indices;
}

} // namespace

void compute_at(State& state, Name block, const Destination& destination) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  const Stage stage = movable_stage(flow, unit);
  const Name output = stage.output();
  require(flow.is_temporary(output), "the block writes a parameter, which must be computed whole");
  require(state.total_blocks.contains(block) || flow.is_whole(unit),
          "the block does not run over its whole domain");
  find_loop(state.function, destination.loop);
  const Units consumers = flow.consumers(unit, output);
  require(!consumers.empty(), "the block has no consumer");
  for (const Unit* consumer : consumers) {
    require(consumer->depth_of(destination.loop).has_value(),
            "a consumer of the block is not under the loop");
  }
  const Host host = take_out(state, unit, destination.loop);
  Context context(state.function, host.loops);
  const Box needed = touched_box(host.body, output, context).value_or(Box());
  std::vector<Window> box = whole_domain(stage.block);
  const std::vector<Placement> placements = *stage.placements();
  for (size_t dim = 0; dim < needed.size(); ++dim) {
    const auto& [axis, offset] = placements[dim];
    if (axis && needed[dim].lower && needed[dim].upper) {
      box[*axis] = window_over({minus(needed[dim].lower, offset), minus(needed[dim].upper, offset)},
                               box[*axis], flow, context);
    }
  }
  const Node nest = nest_over(state, stage.block, box, flow.invariant_guards(stage.block),
                              destination.keeps_unit_loops, context);
  put_in(state, host, unit, nest, destination.index);
  state.total_blocks.insert(block);
  const Flow after(state);
  require_settled_around(after, after.unit(block), false);
}

void reverse_compute_at(State& state, Name block, const Destination& destination) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  const Stage stage = movable_stage(flow, unit);
  require(flow.is_whole(unit), "the block does not run over its whole domain");
  find_loop(state.function, destination.loop);
  const Unit& producer = producer_under(flow, unit, destination.loop);
  const Stage source = flow.stage(producer);
  const std::optional<Patch> patch = flow.patch(producer, *producer.depth_of(destination.loop) + 1);
  require(patch.has_value(), "what the producer writes in one iteration does not form a box");
  require(flow.is_whole(producer), "the producer does not run over its whole domain");

  // An axis that alone indexes a dimension follows the producer, which must reach all its values.
  const std::vector<Placement> written = *source.placements();
  Nodes indices = first_indices(stage, source.output());
  std::vector<Window> box = whole_domain(stage.block);
  Names free_axes = stage.axes(AxisKind::Spatial);
  Context symbols(state.function);
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    const std::optional<Placement> read = placement_of(indices[dim], stage.block);
    if (!read || !read->axis || !written[dim].axis || !flow.is_invariant(read->offset) ||
        std::erase(free_axes, axis_names(stage.block)[*read->axis]) == 0) {
      indices[dim] = {};
      continue;
    }
    const Window produced = domain_of(source.block.axes[*written[dim].axis]);
    Window& window = box[*read->axis];
    require(can_prove_inside({plus(window.start, read->offset), window.extent},
                             {plus(produced.start, written[dim].offset), produced.extent}, symbols),
            "the block has instances, as a border has, that read nothing from the producer");
    window = {minus(patch->box[dim].start, read->offset), patch->box[dim].extent};
  }
  Nodes guards = patch->guards_at(indices);
  std::erase_if(guards, [&](const Node& guard) { return flow.is_invariant(guard); });
  std::ranges::copy(flow.invariant_guards(stage.block), std::back_inserter(guards));

  const Host host = take_out(state, unit, destination.loop);
  Context context(state.function, host.loops);
  const Node nest =
      nest_over(state, stage.block, box, guards, destination.keeps_unit_loops, context);
  put_in(state, host, unit, nest, destination.index);
  const Flow after(state);
  require_settled_around(after, after.unit(block), true);
}

} // namespace tirade::schedule
