#include "compiler/passes/passes.h"
#include "compiler/passes/pipeline.h"

namespace tirade::passes {
namespace {

template <Node (*Run)(const Node&)> Node unconfigured(const Node& function, const Recipe&) {
  return Run(function);
}

template <Type Half> Node legalizing(const Node& function, const Recipe&) {
  return legalize_half_floats(function, Half);
}

constexpr Pass kPasses[] = {
    {.name = "CanonicalizeLoop", .run = unconfigured<canonicalize_loops>, .essential = true},
    {.name = "LowerInitBlock", .run = unconfigured<lower_init_blocks>},
    {.name = "PlanAndUpdateBufferAllocationLocation", .run = unconfigured<place_allocations>},
    {.name = "ConvertBlocksToOpaque", .run = unconfigured<make_blocks_opaque>},
    {.name = "CompactBufferAllocation", .run = unconfigured<compact_buffers>},
    {.name = "LowerMatchBuffer", .run = unconfigured<lower_match_buffers>},
    {.name = "LowerOpaqueBlock", .run = unconfigured<lower_blocks>, .essential = true},
    {.name = "MakePackedAPI", .run = unconfigured<bind_arguments>, .essential = true},
    {.name = "FlattenBuffer",
     .run = unconfigured<flatten_buffers>,
     .needs_loops_only = true,
     .essential = true},
    {.name = "NarrowDataType", .run = unconfigured<narrow_indices>, .needs_loops_only = true},
    {.name = "LoopPartition", .run = partition_loops, .needs_loops_only = true},
    {.name = "VectorizeLoop",
     .run = unconfigured<vectorize_loops>,
     .needs_loops_only = true,
     .disabled_by = "disable_vectorize"},
    {.name = "UnrollLoop", .run = unroll_loops, .needs_loops_only = true},
    {.name = "HoistIfThenElse", .run = unconfigured<hoist_branches>, .needs_loops_only = true},
    {.name = "HoistExpression", .run = unconfigured<hoist_expressions>, .needs_loops_only = true},
    {.name = "CommonSubexprElim",
     .run = unconfigured<share_subexpressions>,
     .needs_loops_only = true,
     .disabled_by = "disable_cse_tir"},
    {.name = "StmtSimplify", .run = unconfigured<simplify_statements>},
    {.name = "RemoveNoOp", .run = unconfigured<remove_no_ops>, .needs_loops_only = true},
    {.name = "StorageRewrite",
     .run = unconfigured<reuse_storage>,
     .needs_loops_only = true,
     .disabled_by = "disable_storage_rewrite"},
    {.name = "BF16ComputeLegalize", .run = legalizing<kBFloat16>, .essential = true},
    {.name = "FP16ComputeLegalize", .run = legalizing<kFloat16>, .essential = true},
    {.name = "LowerIntrin", .run = unconfigured<lower_intrinsics>, .essential = true},
    {.name = "LowerTVMBuiltin", .run = remove_hints, .needs_loops_only = true, .essential = true},
};

constexpr std::string_view kDefaultPipeline[] = {
    // From blocks to loops.
    "CanonicalizeLoop",
    "LowerInitBlock",
    "ConvertBlocksToOpaque",
    "LowerMatchBuffer",
    "PlanAndUpdateBufferAllocationLocation",
    "LowerOpaqueBlock",
    // From shapes to addresses. Compaction and vectorization both read simplified indices.
    "MakePackedAPI",
    "StmtSimplify",
    "CompactBufferAllocation",
    "FlattenBuffer",
    "NarrowDataType",
    "StmtSimplify",
    // Loops.
    "LoopPartition",
    "VectorizeLoop",
    "HoistIfThenElse",
    "UnrollLoop",
    "StmtSimplify",
    "RemoveNoOp",
    "StorageRewrite",
    // Down to what the machine has.
    "BF16ComputeLegalize",
    "FP16ComputeLegalize",
    "LowerIntrin",
    "CommonSubexprElim",
    "LowerTVMBuiltin",
};

} // namespace

std::span<const Pass> all_passes() { return kPasses; }

std::span<const std::string_view> default_pipeline() { return kDefaultPipeline; }

} // namespace tirade::passes
