#pragma once

#include "compiler/schedule/calls.h"

// The steps that change nothing. Each returns a handle, a number, or a list of them.
namespace tirade::schedule {

ir::Node get_sblock(const Call& call);
ir::Node get_loops(const Call& call);
ir::Node get_child_blocks(const Call& call);
ir::Node get_producers(const Call& call);
ir::Node get_consumers(const Call& call);
ir::Node get_output_blocks(const Call& call);

/// Sampling steps are replayed, never drawn: they need their `decision`.
ir::Node sample_categorical(const Call& call);
ir::Node sample_perfect_tile(const Call& call);
ir::Node sample_partitioned_tile(const Call& call);
/// Gives a loop, or one of the strings "root" and "inline", which `compute_at` takes too.
ir::Node sample_compute_location(const Call& call);

} // namespace tirade::schedule
