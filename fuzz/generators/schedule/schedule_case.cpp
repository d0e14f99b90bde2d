#include "compiler/script/recipe_names.h"
#include "fuzz/generators/recipes.h"
#include "fuzz/generators/repair.h"
#include "fuzz/generators/schedule/pipelines.h"
#include "fuzz/generators/schedule/planner.h"

#include <algorithm>

namespace tirade::fuzz {
namespace schedule_case {
namespace {

const std::vector<Move>& all_moves() {
  static const std::vector<Move> moves = [] {
    std::vector<Move> all = loop_moves();
    std::ranges::copy(block_moves(), std::back_inserter(all));
    std::ranges::copy(storage_moves(), std::back_inserter(all));
    return all;
  }();
  return moves;
}

bool is_in_dialect(const Move& move, script::Dialect dialect) {
  try {
    script::primitive_spelling(move.name, dialect);
    return true;
  } catch (const ir::Unsupported&) {
    return false;
  }
}

/// Each case leaves out about a third of the moves, so that the others meet more often.
std::vector<int> move_weights(Choices& choices, const Profile& profile, bool for_tvm) {
  std::vector<int> weights;
  for (const Move& move : all_moves()) {
    const bool is_on =
        weights.empty() || (!choices.percent(30) && is_in_dialect(move, profile.dialect));
    weights.push_back(is_on ? (for_tvm ? move.tvm_weight : move.builtin_weight) : 0);
  }
  return weights;
}

const Move& next_move(Choices& choices, const std::vector<int>& weights, const Move* last) {
  if (last && !last->sequels.empty() && choices.percent(45)) {
    const auto sequel = std::ranges::find(all_moves(), choices.pick(last->sequels), &Move::name);
    if (weights[sequel - all_moves().begin()] > 0) {
      return *sequel;
    }
  }
  return all_moves()[choices.weighted(weights)];
}

std::vector<ir::Step> random_schedule(Choices& choices, const Profile& profile,
                                      const ir::Node& function) {
  const bool for_tvm = profile.semantics == reference::Semantics::Tvm;
  const std::vector<int> weights = move_weights(choices, profile, for_tvm);
  // TVM fails often enough that a long schedule would mostly end in a bug that a short one finds.
  size_t left = for_tvm ? 1 + choices.weighted({3, 6, 5, 3, 1}) : choices.between(1, 9);
  Planner planner(choices, function);
  const Move* last = nullptr;
  for (size_t attempts = 6 * left; left > 0 && attempts > 0 && !planner.blocks().empty();
       --attempts) {
    const Move& move = next_move(choices, weights, last);
    const ir::Node unseen = planner.unseen_block;
    const bool is_aimed = move.aim(planner);
    const bool is_taken = is_aimed && planner.try_pending();
    if (!is_taken && !(is_aimed && choices.percent(for_tvm ? move.daring : 2))) {
      planner.drop_pending();
      planner.unseen_block = unseen;
      continue;
    }
    planner.keep_pending();
    last = &move;
    --left;
    if (!is_taken) {
      // Steps that are aimed without a model often miss, and a miss wastes the whole case.
      left = for_tvm && planner.is_exact && choices.percent(35) ? std::min<size_t>(left, 1) : 0;
      planner.is_exact = false;
    }
  }
  return planner.steps();
}

} // namespace
} // namespace schedule_case

corpus::Case generate_schedule_case(Choices& choices, const Profile& profile) {
  // First, so that a fuzzer's bytes reach it however many the program takes.
  const ir::Recipe recipe = random_recipe(choices, profile);
  corpus::Case test_case = schedule_case::random_pipeline(choices, profile);
  check_and_repair(test_case, profile);
  test_case.recipe = recipe;
  test_case.recipe.schedule = schedule_case::random_schedule(choices, profile, test_case.function);
  // TVM's own pipeline follows the passes, and would align an axis that they have flattened away.
  if (profile.semantics == reference::Semantics::Tvm &&
      std::ranges::count(test_case.recipe.schedule, ir::Name("storage_align"), &ir::Step::name) !=
          0) {
    test_case.recipe.passes.clear();
  }
  return test_case;
}

} // namespace tirade::fuzz
