#include "compiler/arith/effects.h"
#include "compiler/passes/blocks.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/carried_values.h"
#include "compiler/passes/loops.h"

// A schedule leaves a block's buffer where it was declared, and counts on this pass to give each
// tile, thread or lane its own.
namespace tirade::passes {
namespace {

/// Loops are known by their variables.
struct Placement {
  std::unordered_map<Name, std::vector<Name>> arrivals;
  NameSet moved;
  NameSet serialized;
};

NameSet block_buffers(const Node& function) {
  NameSet names;
  walk_statements(function, [&](const Node& node) {
    if (is_block_owned(node)) {
      names.insert(defined_name(node));
    } else if (node.is(Op::Block)) {
      for (const Node& buffer : Block::of(node).allocations) {
        names.insert(defined_name(buffer));
      }
    }
  });
  return names;
}

/// The innermost loop that the allocation can move into, or else its home.
const Enclosure* destination(const BufferLife& life, bool aliased,
                             const std::unordered_map<Name, size_t>& order) {
  const Enclosure* home = life.home;
  bool skipped_a_loop = false;
  for (const Enclosure* step : path_between(life.home, life.common_place())) {
    if (step->kind != Enclosure::Kind::Loop) {
      skipped_a_loop = skipped_a_loop || step->kind == Enclosure::Kind::While;
      continue;
    }
    const Loop loop = Loop::of(step->node);
    const bool independent = is_concurrent(loop.kind) || constant_trips(loop) == 1;
    const bool enters = (independent && !skipped_a_loop) ||
                        (!aliased && is_self_contained(life, home, step, order));
    home = enters ? step : home;
    skipped_a_loop = !enters;
  }
  return home;
}

Placement plan_placement(const Node& function, bool may_move) {
  Placement placement;
  const NameSet chosen = block_buffers(function);
  if (chosen.empty()) {
    return placement;
  }
  const Node opaque = make_blocks_opaque(function);
  const std::unordered_map<Name, size_t> order = definition_order(opaque);
  const Aliases aliases(opaque);
  const BufferUses uses(opaque, chosen);
  for (const BufferLife& life : uses.lives()) {
    const Name name = life.buffer.name();
    const bool movable = may_move && !arith::reads_memory(life.buffer.node());
    const Enclosure* home = movable ? destination(life, aliases.is_shared(name), order) : life.home;
    if (home != life.home) {
      placement.arrivals[Loop::of(home->node).variable.name()].push_back(name);
      placement.moved.insert(name);
    }
    for (const Enclosure* step : path_between(home, life.common_place())) {
      if (step->kind == Enclosure::Kind::Loop && is_concurrent(Loop::of(step->node).kind)) {
        placement.serialized.insert(Loop::of(step->node).variable.name());
      }
    }
  }
  return placement;
}

Node placed_loop(Loop loop, const Placement& placement,
                 const std::unordered_map<Name, Buffer>& buffers) {
  const Name name = loop.variable.name();
  if (placement.serialized.contains(name)) {
    loop.kind = LoopKind::Serial;
  }
  Nodes body;
  if (const auto found = placement.arrivals.find(name); found != placement.arrivals.end()) {
    for (const Name arrival : found->second) {
      Buffer buffer = buffers.at(arrival);
      buffer.attrs = without_attr(buffer.attrs, kBlockOwned);
      body.push_back(allocate(buffer));
    }
  }
  body.push_back(loop.body);
  return with_body(loop, seq(body));
}

Node apply_placement(const Node& function, const Placement& placement) {
  if (placement.moved.empty() && placement.serialized.empty()) {
    return function;
  }
  const Node source = forget_regions(function);
  const std::unordered_map<Name, Buffer> buffers = buffers_in(source);
  const auto has_moved = [&](const Node& node) {
    return placement.moved.contains(defined_name(node));
  };
  return rewrite_statements(source, [&](const Node& node) {
    if (node.is(Op::Block)) {
      Block block = Block::of(node);
      std::erase_if(block.allocations, has_moved);
      return block.node();
    }
    if (node.is(Op::Allocate) && has_moved(node)) {
      return seq({});
    }
    return node.is(Op::For) ? placed_loop(Loop::of(node), placement, buffers) : node;
  });
}

} // namespace

Node place_allocations(const Node& function) {
  return apply_placement(function, plan_placement(function, true));
}

Node keep_allocations_in_place(const Node& function) {
  return apply_placement(function, plan_placement(function, false));
}

} // namespace tirade::passes
