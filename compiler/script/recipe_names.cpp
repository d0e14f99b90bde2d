#include "compiler/script/recipe_names.h"

#include "compiler/script/python/value.h"

#include <fmt/core.h>

namespace tirade::script {
namespace {

constexpr std::string_view kPrimitives =
    "get_sblock get_loops get_child_blocks get_producers get_consumers get_output_blocks "
    "sample_categorical sample_perfect_tile sample_partitioned_tile sample_compute_location "
    "merge fuse split loop_partition reorder reorder_block_iter_var add_unit_loop "
    "parallel vectorize unroll cache_read cache_write reindex_cache_read reindex_cache_write "
    "cache_inplace cache_index reindex compute_at reverse_compute_at compute_inline "
    "reverse_compute_inline fuse_reduction_epilogue decompose_reduction rfactor storage_align "
    "set_scope blockize annotate unannotate transform_layout transform_block_layout "
    "set_axis_separator decompose_padding pad_einsum rolling_buffer annotate_buffer_access";

constexpr std::string_view kLoopPasses =
    "AnnotateEntryFunc BF16ComputeLegalize CommonSubexprElim ConvertSSA FlattenBuffer "
    "NarrowDataType RemoveAssume RemoveNoOp StmtSimplify StorageRewrite "
    "UnrollLoop VectorizeLoop VerifyMemory ConvertForLoopsToSerial StorageFlatten "
    "ReduceBranchingThroughOvercompute";

/// Those that moved to the package of blocks and schedules.
constexpr std::string_view kBlockPasses =
    "AnnotateIrregularLoop CanonicalizeLoop CompactBufferAllocation ConvertBlocksToOpaque "
    "HoistExpression HoistIfThenElse InjectDoubleBuffer InjectSoftwarePipeline InjectVirtualThread "
    "InstrumentBoundCheckers LiftThreadBinding LoopPartition LowerAutoCopy "
    "LowerCrossThreadReduction LowerInitBlock LowerMatchBuffer LowerOpaqueBlock "
    "ManifestSharedMemoryLocalStage PlanAndUpdateBufferAllocationLocation RemoveStoreUndef "
    "RenormalizeSplitPattern RewriteUnsafeSelect UnifyThreadBinding UseAssumeToReduceBranches";

constexpr std::string_view kGraphPasses =
    "AdjustMatmulOrder AnnotateTIROpPattern AttachGlobalSymbol CallTIRRewrite CanonicalizeBindings "
    "CombineParallelMatmul ComputePrimValue ConvertToDataflow DataflowUseInplaceCalls "
    "DeadCodeElimination DecomposeOpsForInference EliminateCommonSubexpr ExpandMatmulOfSum "
    "ExpandTupleArguments FoldConstant FuseOps FuseTIR FuseTransposeMatmul InlinePrivateFunctions "
    "KillAfterLastUse LambdaLift LegalizeOps LowerAllocTensor Normalize NormalizeGlobalVar "
    "OptimizeLayoutTransform RemovePurityChecking RemoveRedundantReshape RemoveUnusedOutputs "
    "RemoveUnusedParameters ReorderPermuteDimsAfterConcat ReorderTakeAfterMatmul "
    "RewriteDataflowReshape StaticPlanBlockMemory ToNonDataflow TopologicalSort";

constexpr std::string_view kOnlyOld =
    "set_axis_separator ConvertForLoopsToSerial StorageFlatten ReduceBranchingThroughOvercompute";
constexpr std::string_view kOnlyNew =
    "fuse_reduction_epilogue AnnotateIrregularLoop CanonicalizeLoop";

/// The newest name, and that in 0.19.
constexpr std::pair<std::string_view, std::string_view> kRenamed[] = {
    {"get_sblock", "get_block"},
    {"StmtSimplify", "Simplify"},
    {"CommonSubexprElim", "CommonSubexprElimTIR"}};

std::string_view newest_name(std::string_view name) {
  for (const auto& [newest, old] : kRenamed) {
    name = name == old ? newest : name;
  }
  return name;
}

std::string_view name_in(Dialect dialect, std::string_view name) {
  for (const auto& [newest, old] : kRenamed) {
    name = name == newest && dialect == Dialect::Tvm19 ? old : name;
  }
  return name;
}

std::string_view package_of(ir::Name pass, Dialect dialect) {
  const Spelling& words = spelling(dialect);
  return among(pass.text(), kGraphPasses)   ? "relax"
         : among(pass.text(), kBlockPasses) ? words.schedule_package
                                            : words.package;
}

void require(bool is_known, std::string_view kind, ir::Name name, Dialect dialect) {
  if (!is_known || among(name.text(), dialect == Dialect::Tvm19 ? kOnlyNew : kOnlyOld)) {
    throw ir::Unsupported(
        fmt::format("the {} {} on TVM {}", kind, name.text(), release_name(dialect)));
  }
}

} // namespace

ir::Name primitive_named(std::string_view method) {
  return among(newest_name(method), kPrimitives) ? newest_name(method) : "";
}

ir::Name pass_named(std::string_view function) {
  const std::string_view name = newest_name(function);
  return among(name, kLoopPasses) || among(name, kBlockPasses) || among(name, kGraphPasses) ? name
                                                                                            : "";
}

ir::Name option_named(std::string_view prefixed) {
  const size_t dot = prefixed.find('.');
  const std::string_view rest = prefixed.substr(dot + 1);
  const bool is_ours = among(prefixed.substr(0, dot), "tir tirx s_tir") && !rest.contains('.');
  return is_ours ? newest_name(rest) : prefixed;
}

std::string primitive_spelling(ir::Name primitive, Dialect dialect) {
  require(among(primitive.text(), kPrimitives), "schedule primitive", primitive, dialect);
  return std::string(name_in(dialect, primitive.text()));
}

std::string pass_spelling(ir::Name pass, Dialect dialect) {
  if (pass.text() == kNamedPipeline) {
    return "tvm.relax." + pass.string();
  }
  require(!pass.empty() && pass_named(pass.text()) == pass, "pass", pass, dialect);
  return fmt::format("tvm.{}.transform.{}", package_of(pass, dialect),
                     name_in(dialect, pass.text()));
}

std::string pass_info_name(ir::Name pass, Dialect dialect) {
  // Relax's passes have no prefix.
  return pass.text().contains('.') || among(pass.text(), kGraphPasses)
             ? pass.string()
             : fmt::format("{}.{}", package_of(pass, dialect), name_in(dialect, pass.text()));
}

std::string config_key(ir::Name key, Dialect dialect) { return pass_info_name(key, dialect); }

} // namespace tirade::script
