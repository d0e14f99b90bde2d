#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

/// The stage of an elementwise block that alone writes its buffer, from settled inputs.
Stage elementwise_stage(const Flow& flow, const Unit& unit) {
  const Stage stage = flow.stage(unit);
  require(!stage.accumulates && stage.is_self_contained(), "a reduction cannot be inlined");
  require(flow.writers(stage.output()).size() == 1,
          "another block writes " + stage.output().string());
  flow.require_inputs_settled(unit);
  return stage;
}

/// The values of a block's axes at which its placed indices are these.
Substitution axes_at(const Block& block, const std::vector<Placement>& placements,
                     const Nodes& indices) {
  Substitution values;
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    if (const auto& [axis, offset] = placements[dim]; axis) {
      const Node name = Axis::of(block.axes[*axis]).variable;
      require(!indices[dim].type().is_vector(), "the buffer is read as a vector");
      require(values.emplace(name.name(), as_type(name.type(), minus(indices[dim], offset))).second,
              "one axis indexes two dimensions");
    }
  }
  for (const Node& axis : block.axes) {
    const Node name = Axis::of(axis).variable;
    const bool is_unplaced =
        values.emplace(name.name(), as_type(name.type(), domain_of(axis).start)).second;
    require(!is_unplaced || is_constant(domain_of(axis).extent, 1),
            "an axis is missing from the indices");
  }
  return values;
}

/// Replaces the loads of a buffer. Regions declared around them are left to be inferred again.
Node with_loads_replaced(const Node& node, Name buffer,
                         const std::function<Node(const Nodes& indices)>& value_at) {
  if (!mentions(node, buffer)) {
    return node;
  }
  Node bare = node;
  if (node.is(Op::Block)) {
    Block block = Block::of(node);
    block.reads = block.writes = {};
    bare = block.node();
  }
  const Node changed = map_operands(
      bare, [&](const Node& operand) { return with_loads_replaced(operand, buffer, value_at); });
  const bool is_read = changed.is(Op::Load) && Access::of(changed).buffer.name() == buffer;
  return is_read ? value_at(Access::of(changed).indices) : changed;
}

/// Narrows the producer's axes to the elements that the consumer reads.
void narrow_to_consumer(Block& producer, const std::vector<Placement>& written,
                        const Block& consumer, const std::vector<Placement>& read,
                        Context& context) {
  Nodes guards = conjuncts(producer.predicate);
  for (size_t dim = 0; dim < written.size(); ++dim) {
    if (!written[dim].axis) {
      continue;
    }
    Node& node = producer.axes[*written[dim].axis];
    const Window used =
        read[dim].axis ? domain_of(consumer.axes[*read[dim].axis]) : Window{int32(0), int32(1)};
    const Window narrowed{minus(plus(used.start, read[dim].offset), written[dim].offset),
                          used.extent};
    if (can_prove_inside(domain_of(node), narrowed, context)) {
      continue;
    }
    Axis axis = Axis::of(node);
    const Type type = axis.variable.type();
    axis.domain = Range{as_type(type, narrowed.start), as_type(type, narrowed.stop())}.node();
    node = axis.node();
    for (const Node& guard : narrowed.holds(axis.value)) {
      if (!context.can_prove(guard)) {
        guards.push_back(guard);
      }
    }
  }
  producer.predicate = conjunction(guards);
}

} // namespace

void compute_inline(State& state, Name block) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  const Stage stage = elementwise_stage(flow, unit);
  const Name output = stage.output();
  require(flow.is_temporary(output), "the block writes a parameter, which the caller sees");
  const std::optional<std::vector<Placement>> placements = stage.placements();
  require(placements.has_value(), "the block's indices are not its own axes");
  for (const Unit* consumer : flow.consumers(unit, output)) {
    require(unit.position < consumer->position, "a consumer comes before the producer");
  }
  replace_block(state, block, seq({}));
  remove_buffer(state, output);
  state.function = with_loads_replaced(state.function, output, [&](const Nodes& indices) {
    return substitute(with_fresh_names(stage.store.value, state.names),
                      axes_at(stage.block, *placements, indices));
  });
}

void reverse_compute_inline(State& state, Name block) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  const Stage consumer = elementwise_stage(flow, unit);
  require(flow.is_whole(unit) && flow.invariant_guards(consumer.block).empty(),
          "the block does not run over its whole domain");
  const Unit* source = nullptr;
  for (const Node& input : unit.uses.reads) {
    for (const Unit* writer : flow.writers(input.name())) {
      require(!source, "the block has more than one producer");
      source = writer;
    }
  }
  require(source != nullptr, "the block has no producer");
  const Stage producer = elementwise_stage(flow, *source);
  const Name between = producer.output();
  require(flow.is_temporary(between), "the producer writes a parameter, which the caller sees");
  require(flow.consumers(*source, between).size() == 1, "the producer has another consumer");
  for (const Unit* reader : flow.consumers(unit, consumer.output())) {
    flow.require_settled(consumer.output(), *reader);
  }

  // The consumer reads one element in every instance, so the producer has written them all.
  std::vector<Placement> read;
  for (const Node& index : sole_load(consumer, between).indices) {
    const std::optional<Placement> placement = placement_of(index, consumer.block);
    require(placement && flow.is_invariant(placement->offset),
            "the block does not read the producer by its own axes");
    read.push_back(*placement);
  }
  const std::optional<std::vector<Placement>> written = producer.placements();
  require(written && consumer.placements(), "a block's indices are not its own axes");
  const Substitution axes = axes_at(consumer.block, read, producer.store.indices);
  Block merged = producer.block;
  Context context(state.function, source->loops);
  narrow_to_consumer(merged, *written, consumer.block, read, context);
  merged.reads = merged.writes = merged.init = {};
  merged.body = with_loads_replaced(substitute(consumer.store.node(), axes), between, [&](auto&) {
    return with_fresh_names(producer.store.value, state.names);
  });
  set_attr(merged.attrs, "buffer_dim_align", {});
  replace_block(state, merged.name, merged.node());
  replace_block(state, block, seq({}));
  remove_buffer(state, between);
  const Flow after(state);
  for (const Unit* reader : after.consumers(after.unit(merged.name), consumer.output())) {
    after.require_settled(consumer.output(), *reader);
  }
}

} // namespace tirade::schedule
