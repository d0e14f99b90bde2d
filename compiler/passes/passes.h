#pragma once

#include "compiler/ir/recipe.h"
#include "compiler/ir/walk.h"

// The passes themselves. `table.cpp` gives them their public names, and `docs/compiler.md` says
// what each does. A result may define a name twice, as long as scopes keep the two apart.
namespace tirade::passes {

using namespace ir;

Node canonicalize_loops(const Node& function);
Node lower_init_blocks(const Node& function);
Node make_blocks_opaque(const Node& function);
Node lower_match_buffers(const Node& function);
Node place_allocations(const Node& function);
Node compact_buffers(const Node& function);
Node lower_blocks(const Node& function);
Node bind_arguments(const Node& function);
Node simplify_statements(const Node& function);
Node legalize_half_floats(const Node& function, Type half);
Node lower_intrinsics(const Node& function);

// These take functions without blocks.
Node flatten_buffers(const Node& function);
Node narrow_indices(const Node& function);
Node partition_loops(const Node& function, const Recipe& recipe);
Node vectorize_loops(const Node& function);
Node unroll_loops(const Node& function, const Recipe& recipe);
Node hoist_branches(const Node& function);
Node hoist_expressions(const Node& function);
Node share_subexpressions(const Node& function);
Node remove_no_ops(const Node& function);
Node reuse_storage(const Node& function);
Node remove_hints(const Node& function, const Recipe& recipe);

} // namespace tirade::passes
