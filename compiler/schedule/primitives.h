#pragma once

#include "compiler/schedule/state.h"

// The primitives, under TVM's names. Each changes the state, or refuses and leaves it unusable.
// Loops and blocks are given by name, and new ones are returned so.
namespace tirade::schedule {

/// At most one factor is null, and is inferred.
Names split(State& state, ir::Name loop, ir::Nodes factors);
ir::Name fuse(State& state, const Names& loops);
void reorder(State& state, const Names& loops);
/// For `parallel`, `vectorize` and `unroll`.
void set_loop_kind(State& state, ir::Name loop, ir::LoopKind kind);
/// Returns a loop of one iteration around the statement, which is a loop or a block.
ir::Name add_unit_loop(State& state, const ir::Node& statement);

/// With no `consumers`, every block that reads the buffer gets the copy.
ir::Name cache_read(State& state, ir::Name buffer, ir::Name scope, const Names& consumers);
/// The `consumers` read the cache, and all others the buffer.
ir::Name cache_write(State& state, ir::Name block, ir::Name buffer, ir::Name scope,
                     const Names& consumers);
ir::Name reindex_read(State& state, ir::Name block, ir::Name buffer);
ir::Name reindex_write(State& state, ir::Name block);

/// Where in a loop's body a block is to be computed.
struct Destination {
  ir::Name loop;
  bool keeps_unit_loops = false;
  int64_t index = -1; ///< A position, or -1 for the last possible one and -2 for the first.
};

void compute_at(State& state, ir::Name block, const Destination& destination);
void reverse_compute_at(State& state, ir::Name block, const Destination& destination);
void compute_inline(State& state, ir::Name block);
void reverse_compute_inline(State& state, ir::Name block);

ir::Name decompose_reduction(State& state, ir::Name block, ir::Name loop);
ir::Name rfactor(State& state, ir::Name loop, int64_t factor_axis);

struct Alignment {
  int64_t write_index, axis, factor, offset;
};

void storage_align(State& state, ir::Name block, ir::Name buffer, Alignment alignment);
void set_buffer_scope(State& state, ir::Name buffer, ir::Name scope);
/// Records the `Lambda` from old indices to new ones; `with_layouts` applies what was recorded.
void transform_layout(State& state, ir::Name buffer, const ir::Node& index_map);
ir::Node with_layouts(const State& state, ir::Node function);

} // namespace tirade::schedule
