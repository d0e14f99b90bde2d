#pragma once

#include "compiler/passes/passes.h"

// What the passes that take blocks apart have in common.
namespace tirade::passes {

/// Marks an `Allocate` that belongs to the function's root block.
inline const Name kBlockOwned = "block_owned";
/// Entries of `[buffer, axis, factor, offset]`: that axis's stride must be `offset` modulo
/// `factor`. A schedule sets it on the writing block, and `forget_regions` moves it to the buffer.
inline const Name kAlignment = "buffer_dim_align";

bool is_block_owned(const Node& statement);

/// Whether there is a block, or a buffer of the root block.
bool has_blocks(const Node& function);

/// The block with its `init` as the first statement of its body.
Block without_init(Block block);

/// Drops the blocks' declared regions, which a pass that moves or reshapes buffers would falsify.
Node forget_regions(const Node& function);

/// Leaves the blocks' buffers where they are, and makes serial each parallel or vectorized loop
/// that counted on a copy of one for every iteration.
Node keep_allocations_in_place(const Node& function);

} // namespace tirade::passes
