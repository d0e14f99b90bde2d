#include "compiler/schedule/queries.h"

#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

Node handles_of_blocks(const Nodes& blocks) {
  Nodes handles;
  for (const Node& block : blocks) {
    handles.push_back(block_handle(block.name()));
  }
  return list(handles);
}

/// Whether the later block reads or overwrites what the earlier one writes.
bool depends_on(const Node& later, const Node& earlier) {
  const Uses uses = Uses::of(later);
  return std::ranges::any_of(Uses::of(earlier).writes, [&](const Node& buffer) {
    return uses.reads_from(buffer.name()) || uses.writes_to(buffer.name());
  });
}

/// The producers or the consumers, among the blocks of the same scope.
Nodes related_blocks(const Call& call, bool wants_producers) {
  const Site site = find_block(call.state.function, call.block(0));
  Nodes related;
  bool is_earlier = true;
  for (const Node& other : child_blocks(site.parent ? site.parent : call.state.function)) {
    if (other.same(site.node)) {
      is_earlier = false;
    } else if (is_earlier == wants_producers &&
               (is_earlier ? depends_on(site.node, other) : depends_on(other, site.node))) {
      related.push_back(other);
    }
  }
  return related;
}

Nodes decided_factors(const Call& call, size_t decision) {
  const Nodes factors = call.items(decision);
  require(std::ssize(factors) == call.integer(1) && !factors.empty(),
          "the decision must have n factors");
  for (size_t index = 1; index < factors.size(); ++index) {
    require(as_integer(factors[index]) > 0, "a factor must be positive");
  }
  return factors;
}

/// A decision made for another extent is mended as TVM mends it, from the innermost factor out.
Node tile_factors(const Call& call, size_t decision) {
  Nodes factors = decided_factors(call, decision);
  const Node extent = Loop::of(find_loop(call.state.function, call.loop(0)).node).extent();
  if (!extent.is(Op::IntConst)) {
    std::ranges::fill(factors, int32(1));
    factors.front() = none();
    return list(factors);
  }
  int64_t rest = std::max<int64_t>(extent.integer(), 1);
  for (size_t index = factors.size(); index-- > 0;) {
    const bool is_kept = index > 0 && rest % factors[index].integer() == 0;
    factors[index] = int64(is_kept ? factors[index].integer() : rest);
    rest /= factors[index].integer();
  }
  return list(factors);
}

} // namespace

Node get_sblock(const Call& call) {
  call.text(0);
  const Node found = call.scope(0);
  return block_handle(found.is(Op::Block) ? found.name() : Name());
}

Node get_loops(const Call& call) {
  Nodes handles;
  if (!call.scope(0).is(Op::Function)) {
    for (const Name loop : variables_of(find_block(call.state.function, call.block(0)).loops)) {
      handles.push_back(loop_handle(loop));
    }
  }
  return list(handles);
}

Node get_child_blocks(const Call& call) { return handles_of_blocks(child_blocks(call.scope(0))); }
Node get_producers(const Call& call) { return handles_of_blocks(related_blocks(call, true)); }
Node get_consumers(const Call& call) { return handles_of_blocks(related_blocks(call, false)); }

Node get_output_blocks(const Call& call) {
  const Node scope = call.scope(0);
  const Uses visible = Uses::of(scope.is(Op::Function) ? Function::of(scope).body : scope);
  Nodes blocks = child_blocks(scope);
  std::erase_if(blocks, [&](const Node& block) {
    return std::ranges::none_of(Uses::of(block).writes, [&](const Node& buffer) {
      return visible.writes_to(buffer.name());
    });
  });
  return handles_of_blocks(blocks);
}

Node sample_categorical(const Call& call) {
  const Nodes candidates = call.items(0);
  const int64_t decision = call.integer(2);
  require(0 <= decision && decision < std::ssize(candidates), "the decision is out of range");
  return candidates[decision];
}

Node sample_perfect_tile(const Call& call) { return tile_factors(call, 3); }
Node sample_partitioned_tile(const Call& call) { return tile_factors(call, 4); }

Node sample_compute_location(const Call& call) {
  const int64_t decision = call.integer(1);
  const Nodes consumers = related_blocks(call, false);
  if (decision == -2) {
    return string_constant("inline");
  }
  if (decision < 0 || consumers.empty()) {
    return string_constant("root");
  }
  const Names loops = variables_of(find_block(call.state.function, consumers.front().name()).loops);
  require(decision < std::ssize(loops), "the decision is out of range");
  return loop_handle(loops[decision]);
}

} // namespace tirade::schedule
