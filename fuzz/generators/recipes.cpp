#include "fuzz/generators/recipes.h"

#include "compiler/ir/walk.h"
#include "compiler/passes/pipeline.h"

namespace tirade::fuzz {
namespace {

/// TVM's passes from blocks down to flat loops; each relies on those before it.
constexpr std::string_view kLoweringOrder[] = {"CanonicalizeLoop",
                                               "LowerInitBlock",
                                               "PlanAndUpdateBufferAllocationLocation",
                                               "ConvertBlocksToOpaque",
                                               "CompactBufferAllocation",
                                               "LowerMatchBuffer",
                                               "LowerOpaqueBlock",
                                               "FlattenBuffer"};

/// These take flat loops, in any order.
constexpr std::string_view kLoopPasses[] = {
    "StmtSimplify",    "RemoveNoOp",         "UnrollLoop",      "LoopPartition",
    "HoistIfThenElse", "HoistExpression",    "HoistExpression", "CommonSubexprElim",
    "NarrowDataType",  "VectorizeLoop",      "StorageRewrite",  "RenormalizeSplitPattern",
    "StmtSimplify",    "RewriteUnsafeSelect"};

/// The default pipeline gives a right result without any of these.
constexpr std::string_view kOptionalPasses[] = {"StorageRewrite", "NarrowDataType", "RemoveNoOp",
                                                "HoistIfThenElse", "CompactBufferAllocation"};

bool targets_tvm(const Profile& profile) { return profile.semantics == reference::Semantics::Tvm; }

ir::Step pass_step(std::string_view name) {
  return {name, name == "NarrowDataType" ? ir::Nodes{ir::int32(32)} : ir::Nodes{}};
}

ir::Name optional_pass(Choices& choices, const Profile& profile) {
  if (targets_tvm(profile)) {
    return choices.pick(kOptionalPasses);
  }
  const passes::Pass pass = choices.pick(passes::all_passes());
  return pass.essential ? kOptionalPasses[0] : pass.name;
}

ir::Node switched_on(ir::Name key) { return ir::attr(key, ir::boolean(true)); }

ir::Node simplifier_options(Choices& choices) {
  constexpr std::string_view kExtensions[] = {"transitively_prove_inequalities",
                                              "convert_boolean_to_and_of_ors",
                                              "apply_constraints_to_boolean_branches"};
  const bool all = choices.percent(50);
  const std::string_view chosen = choices.pick(kExtensions);
  ir::Nodes options;
  for (const std::string_view extension : kExtensions) {
    if (all || extension == chosen) {
      options.push_back(switched_on(extension));
    }
  }
  return ir::attr("StmtSimplify", ir::list(std::move(options)));
}

ir::Node unrolling_options(Choices& choices) {
  return ir::attr("UnrollLoop",
                  ir::list({ir::attr("auto_max_step", ir::int32(choices.pick({8, 16}))),
                            ir::attr("explicit_unroll", ir::boolean(!choices.percent(30)))}));
}

} // namespace

std::vector<ir::Step> random_passes(Choices& choices, const Profile& profile) {
  std::vector<ir::Step> steps;
  if (!targets_tvm(profile)) {
    // The built-in compiler takes its passes in any order.
    for (int64_t count = choices.between(1, 6); count > 0; --count) {
      steps.push_back(pass_step(choices.pick(passes::all_passes()).name));
    }
    return steps;
  }
  if (!choices.percent(80)) {
    steps.push_back({choices.pick({"StmtSimplify", "StmtSimplify", "RemoveNoOp"})});
    return steps;
  }
  const size_t first = profile.dialect == script::Dialect::Tvm19 ? 1 : 0;
  for (const std::string_view name : std::span(kLoweringOrder).subspan(first)) {
    steps.push_back({name});
  }
  for (int64_t count = choices.between(1, 4); count > 0; --count) {
    const std::string_view name = choices.pick(kLoopPasses);
    if (name == "StorageRewrite") {
      steps.push_back({"VectorizeLoop"});
    }
    steps.push_back(pass_step(name));
  }
  return steps;
}

bool is_legal_tvm_order(const ir::Node& function, std::span<const ir::Step> passes) {
  bool is_vectorized = ir::any_node(function, [](const ir::Node& node) {
    return node.is(ir::Op::For) && ir::Loop::of(node).kind == ir::LoopKind::Vectorized;
  });
  const bool has_blocks = ir::contains(function, ir::Op::Block);
  // The first, CanonicalizeLoop, is not in every release.
  std::span<const std::string_view> due = std::span(kLoweringOrder).subspan(1);
  for (const ir::Step& pass : passes) {
    const std::string_view name = pass.name.text();
    is_vectorized = is_vectorized && name != "VectorizeLoop";
    const bool fits_anywhere =
        name == kLoweringOrder[0] || name == "StmtSimplify" || name == "RemoveNoOp";
    if (!due.empty() && name == due.front()) {
      due = due.subspan(1);
    } else if ((has_blocks && !due.empty() && !fits_anywhere) ||
               (is_vectorized && name == "StorageRewrite")) {
      return false;
    }
  }
  return true;
}

void add_random_options(ir::Recipe& recipe, Choices& choices, const Profile& profile) {
  // Few distinct settings on TVM, so that cases meet others with the same.
  for (int64_t count = targets_tvm(profile) ? 1 : choices.between(1, 3); count > 0; --count) {
    ir::Node option;
    switch (choices.weighted({6, 6, 2, 2, 1})) {
    case 0: option = simplifier_options(choices); break;
    case 1:
      option = ir::attr("LoopPartition", ir::list({switched_on("partition_const_loop")}));
      break;
    case 2: option = unrolling_options(choices); break;
    case 3:
      option = switched_on(
          choices.pick({"disable_vectorize", "disable_cse_tir", "disable_storage_rewrite"}));
      break;
    default: recipe.disabled_passes = {optional_pass(choices, profile)}; continue;
    }
    if (!ir::find_attr(recipe.config, option.name())) {
      recipe.config.push_back(option);
    }
  }
}

void add_random_machine(ir::Recipe& recipe, Choices& choices) {
  if (!choices.percent(70)) {
    recipe.llvm_opt_level = choices.pick({3, 2, 1});
    return;
  }
#ifdef __x86_64__
  recipe.mcpu = choices.pick({"haswell", "haswell", "x86-64-v3", "nehalem", "skylake-avx512"});
#endif
}

ir::Recipe random_recipe(Choices& choices, const Profile& profile) {
  const bool tvm = targets_tvm(profile);
  ir::Recipe recipe;
  if (choices.percent(tvm ? 6 : 35)) {
    recipe.passes = random_passes(choices, profile);
  }
  if (choices.percent(tvm ? 2 : 30)) {
    add_random_options(recipe, choices, profile);
  } else if (choices.percent(tvm ? 1 : 20)) {
    add_random_machine(recipe, choices);
  }
  return recipe;
}

} // namespace tirade::fuzz
