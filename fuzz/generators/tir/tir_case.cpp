#include "fuzz/generators/recipes.h"
#include "fuzz/generators/repair.h"
#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz {
namespace tir_case {
namespace {

using ir::Node;

int store_count(Choices& choices, const Profile& profile) {
  if (profile.size > 0) {
    return profile.size;
  }
  // TVM's time grows with the number of nodes, and a failure hides all others in the same case.
  return profile.semantics == reference::Semantics::Tvm
             ? 1 + static_cast<int>(choices.weighted({86, 12, 2}))
             : 1 + static_cast<int>(choices.weighted({40, 30, 15, 10, 5}));
}

int64_t iteration_budget(Draft& draft) {
  if (!draft.features.has(Feature::LargeExtents) || draft.profile.size > 0) {
    return draft.choices.pick({16, 24, 32, 48, 64});
  }
  return draft.choices.percent(5) ? 65'537 : 1024;
}

void add_scalar_parameters(Draft& draft) {
  for (int64_t count = draft.choices.between(1, 2); count > 0; --count) {
    const ir::Type type = draft.choices.percent(40) ? random_type(draft) : draft.index_type;
    // Python has no values of 16-bit floats to pass.
    const ir::Type passed = type.is_float() && type.bits == 16 ? ir::kFloat32 : type;
    draft.unused.push_back(add_scalar(draft, random_literal(draft.choices, passed)));
  }
}

void add_shared_outputs(Program& program) {
  Draft& draft = program.draft;
  for (const SharedOutput& output : program.shared_outputs) {
    const ir::Buffer buffer{output.buffer, {ir::constant(draft.index_type, output.used + 1)}};
    draft.params.push_back(buffer.node());
    draft.arguments.push_back(junk_tensor(buffer.element_type(), {output.used + 1}));
  }
}

/// Has one buffer parameter take its strides, and perhaps its offset, from the argument.
void add_symbolic_layout(Draft& draft) {
  Node& param = draft.params[draft.choices.below(draft.params.size())];
  if (!param.is(ir::Op::Buffer)) {
    return;
  }
  ir::Buffer buffer = ir::Buffer::of(param);
  for (size_t axis = 0; axis < buffer.shape.size(); ++axis) {
    const bool unit = axis + 1 == buffer.shape.size() && draft.choices.percent(50);
    buffer.strides.push_back(unit ? ir::constant(draft.index_type, 1)
                                  : ir::variable(draft.names.fresh("stride"), draft.index_type));
  }
  if (draft.choices.percent(50)) {
    buffer.offset = ir::variable(draft.names.fresh("offset"), draft.index_type);
  }
  param = buffer.node();
}

Node random_body(Program& program, int stores) {
  Draft& draft = program.draft;
  ir::Nodes statements;
  for (int rest = stores; rest > 0;) {
    const int count = rest <= 5 ? rest : static_cast<int>(draft.choices.between(1, 4));
    const NestedScope statement_scope(draft.scope);
    statements.push_back(random_statement(program, {.iterations = iteration_budget(draft)}, count));
    rest -= count;
    // A large program goes through many sets of features, so that each part is still dense.
    if (rest > 5 && draft.choices.percent(20)) {
      const bool has_lets = draft.features.has(Feature::LetExpressions);
      draft.features = random_features(draft.choices, draft.profile);
      draft.features.set(Feature::LetExpressions, has_lets);
    }
  }
  statements.insert(statements.begin(), program.root_allocations.begin(),
                    program.root_allocations.end());
  return ir::seq(statements);
}

corpus::Case unchecked_case(Choices& choices, const Profile& profile) {
  const int stores = store_count(choices, profile);
  Program program{.draft = {choices, profile, random_features(choices, profile)},
                  .private_outputs = static_cast<size_t>(std::min(2 + stores / 4, 8))};
  Draft& draft = program.draft;
  draft.max_inputs = std::min(2 + stores / 3, 12);
  draft.index_type = draft.features.has(Feature::WideIndices) ? ir::kInt64 : ir::kInt32;
  if (draft.features.has(Feature::ScalarParameters)) {
    add_scalar_parameters(draft);
  }
  const Node body = random_body(program, stores);
  add_shared_outputs(program);
  // On TVM such a function is compiled alone.
  const int chance = profile.semantics == reference::Semantics::Tvm ? 2 : 30;
  if (draft.features.has(Feature::SymbolicExtents) && choices.percent(chance)) {
    add_symbolic_layout(draft);
  }
  corpus::Case test_case = finish_case(draft, body);
  test_case.function = with_needed_regions(test_case.function);
  return test_case;
}

bool has_effect(const corpus::Case& test_case, const Profile& profile) {
  const ir::Arguments& before = test_case.inputs.front();
  const reference::Execution run =
      reference::execute(test_case.function, before, {.semantics = profile.semantics});
  return !std::ranges::equal(run.parameters, before, {}, &reference::Outcome::value);
}

} // namespace
} // namespace tir_case

corpus::Case generate_tir_case(Choices& choices, const Profile& profile) {
  // First, so that a fuzzer's bytes reach it however many the program takes.
  ir::Recipe recipe = random_recipe(choices, profile);
  corpus::Case test_case = tir_case::unchecked_case(choices, profile);
  // Another program costs a hundredth of one compilation. A few that store nothing are kept, since
  // a compiler may wrongly take their guards to hold.
  for (int retries = 2; true; --retries) {
    const bool defined = check_and_repair(test_case, profile) != Repair::Failed;
    if (retries == 0 ||
        (defined && (tir_case::has_effect(test_case, profile) || choices.percent(25)))) {
      break;
    }
    test_case = tir_case::unchecked_case(choices, profile);
  }
  test_case.recipe = std::move(recipe);
  return test_case;
}

} // namespace tirade::fuzz
