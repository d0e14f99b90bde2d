#include "fuzz/generators/mutator.h"

#include "compiler/ir/walk.h"
#include "fuzz/generators/expression_parts.h"
#include "fuzz/generators/recipes.h"
#include "fuzz/generators/repair.h"

#include <algorithm>

namespace tirade::fuzz {
namespace mutation {
namespace {

using ir::Node;
using ir::Op;

constexpr int kAttempts = 8;

/// Buffers' definitions stay as they are: the inputs must go on fitting, and memory stay small.
bool is_fixed(const Node& node) { return node.is(Op::Buffer) || node.is(Op::Attr); }

ir::Nodes nodes_where(const Node& root, bool (*accepts)(const Node&)) {
  ir::Nodes found;
  ir::walk(root, [&](const Node& node) {
    if (accepts(node)) {
      found.push_back(node);
    }
    return !is_fixed(node);
  });
  return found;
}

bool is_number(const Node& node) { return ir::is_expression(node.op()) && node.type().is_number(); }
bool is_literal(const Node& node) { return node.is(Op::IntConst) || node.is(Op::FloatConst); }
bool is_loop(const Node& node) { return node.is(Op::For); }
bool is_body(const Node& node) { return node.is(Op::Seq) && !node.operands().empty(); }

bool is_uniform_operation(const Node& node) {
  const ir::TypeRule rule = ir::info(node.op()).type_rule;
  return rule == ir::TypeRule::Same || rule == ir::TypeRule::Predicate;
}

/// Changes one random node among those that are accepted.
Node edit(const Node& root, Choices& choices, bool (*accepts)(const Node&), const auto& change) {
  const ir::Nodes candidates = nodes_where(root, accepts);
  if (candidates.empty()) {
    return root;
  }
  // By position, because one node may stand in several places.
  const uint64_t target = choices.below(candidates.size());
  uint64_t passed = 0;
  const auto replace = [&](const auto& self, const Node& node) -> Node {
    if (accepts(node) && passed++ == target) {
      return change(node);
    }
    return passed > target || is_fixed(node)
               ? node
               : ir::map_operands(node, [&](const Node& operand) { return self(self, operand); });
  };
  return replace(replace, root);
}

/// Any row of the operator table that takes the same operands and gives the same type.
Node other_operator(const Node& node, Choices& choices) {
  const ir::OpInfo& own = ir::info(node.op());
  std::vector<Op> peers;
  for (const ir::OpInfo& row : ir::all_ops()) {
    if (row.type_rule == own.type_rule && row.slots == own.slots &&
        ir::in_domain(node[0].type(), row.domain)) {
      peers.push_back(row.op);
    }
  }
  ir::Nodes operands = node.operands();
  if (choices.percent(25)) {
    std::ranges::reverse(operands);
  }
  return {choices.pick(peers), std::move(operands)};
}

Node other_literal(const Node& literal, Choices& choices) {
  const int64_t value = ir::as_integer(literal).value_or(INT64_MAX);
  if (value > -(1 << 20) && value < (1 << 20) && !choices.percent(30)) {
    const int64_t near = choices.pick({value + 1, value - 1, value * 2, value / 2, -value});
    if (ir::fits(literal.type(), near)) {
      return ir::constant(literal.type(), near);
    }
  }
  return random_literal(choices, literal.type(), random_flavor(choices, true));
}

/// A new expression around the old one. The ranges of its variables are not known here, so they
/// are taken to be small, and the repair deals with what overflows.
Node grown(const Node& function, const Node& old, Choices& choices, const Profile& profile) {
  Draft draft{choices, profile, random_features(choices, profile)};
  draft.names = ir::NameSupply(function);
  const auto add_term = [&](const Node& term) {
    draft.scope.terms.push_back({term, intersection(range_of_type(term.type()), {-16, 16})});
  };
  for (const Node& name : ir::free_names(old)) {
    if (name.is(Op::Var) && name.type().is_number()) {
      add_term(name);
    }
  }
  add_term(old);
  if (!choices.percent(20)) {
    draft.unused.push_back(old);
  }
  return use_up(draft, random_value(draft, old.type(), static_cast<int>(choices.between(1, 3))));
}

/// Another expression of the same type from the same function, which may be out of scope.
Node transplant(const Node& function, const Node& old, Choices& choices) {
  ir::Nodes donors = nodes_where(function, is_number);
  std::erase_if(donors, [&](const Node& donor) { return donor.type() != old.type(); });
  return choices.pick(donors);
}

Node other_loop(const Node& node, Choices& choices) {
  ir::Loop loop = ir::Loop::of(node);
  if (loop.body.operands().size() == 1 && loop.body[0].is(Op::For) && choices.percent(40)) {
    ir::Loop inner = ir::Loop::of(loop.body[0]);
    loop.body = inner.body;
    inner.body = loop.node();
    return inner.node();
  }
  const bool is_short = ir::as_integer(loop.extent()).value_or(INT64_MAX) <= 32;
  loop.kind =
      static_cast<ir::LoopKind>(choices.weighted({1, 1, is_short ? 2 : 0, is_short ? 2 : 0}));
  loop.attrs.clear();
  return loop.node();
}

Node other_body(const Node& function, const Node& body, Choices& choices) {
  ir::Nodes statements = body.operands();
  Node& statement = statements[choices.below(statements.size())];
  switch (choices.below(4)) {
  case 0: statement = {}; break;
  case 1: std::swap(statement, statements[choices.below(statements.size())]); break;
  case 2: {
    ir::NameSupply names(function);
    statement = ir::seq({statement, ir::with_fresh_names(statement, names)});
    break;
  }
  default: {
    ir::Nodes conditions = nodes_where(function, is_number);
    std::erase_if(conditions, [](const Node& node) { return node.type() != ir::kBool; });
    statement = ir::if_statement(conditions.empty() ? ir::boolean(true) : choices.pick(conditions),
                                 statement);
  }
  }
  return ir::seq(statements);
}

Node mutated_function(const Node& function, Choices& choices, const Profile& profile) {
  const auto apply = [&](bool (*accepts)(const Node&), const auto& change) {
    return edit(function, choices, accepts, change);
  };
  switch (choices.weighted({4, 4, 5, 2, 2, 2})) {
  case 0: return apply(is_literal, [&](const Node& node) { return other_literal(node, choices); });
  case 1:
    return apply(is_uniform_operation,
                 [&](const Node& node) { return other_operator(node, choices); });
  case 2:
    return apply(is_number,
                 [&](const Node& node) { return grown(function, node, choices, profile); });
  case 3:
    return apply(is_number, [&](const Node& node) { return transplant(function, node, choices); });
  case 4: return apply(is_loop, [&](const Node& node) { return other_loop(node, choices); });
  default:
    return apply(is_body, [&](const Node& node) { return other_body(function, node, choices); });
  }
}

void mutate_inputs(ir::Arguments& arguments, Choices& choices) {
  if (arguments.empty()) {
    return;
  }
  ir::Tensor& tensor = arguments[choices.below(arguments.size())];
  // A scalar may be an extent of another parameter.
  if (!tensor.shape().empty()) {
    tensor = random_tensor(choices, tensor.type(), tensor.shape(), random_flavor(choices, true));
  }
}

/// Changes a number in a step, or moves or drops a step whose result nothing needs.
void mutate_schedule(std::vector<ir::Step>& steps, Choices& choices) {
  const size_t position = choices.below(steps.size());
  ir::Step& step = steps[position];
  if (!step.result.empty() || choices.percent(40)) {
    const Node arguments =
        edit(ir::list(step.arguments), choices, is_literal, [&](const Node& literal) {
          const int64_t most = literal.type().is_bool() ? 1 : 8;
          return ir::constant(literal.type(), choices.between(most > 1 ? 1 : 0, most));
        });
    step.arguments = arguments.operands();
  } else if (position + 1 < steps.size() && choices.percent(50)) {
    std::swap(step, steps[position + 1]);
  } else {
    steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(position));
  }
}

void mutate_once(corpus::Case& test_case, Choices& choices, const Profile& profile) {
  std::vector<ir::Step>& schedule = test_case.recipe.schedule;
  switch (choices.weighted({16, 1, 2, schedule.empty() ? 0 : 12})) {
  case 0: {
    const Node function = mutated_function(test_case.function, choices, profile);
    // Each edit starts from a verified function.
    test_case.function = ir::verify(function) ? test_case.function : function;
    return;
  }
  case 1: return mutate_inputs(test_case.inputs[choices.below(test_case.inputs.size())], choices);
  case 2: {
    ir::Recipe recipe = random_recipe(choices, profile);
    recipe.schedule = std::move(schedule);
    test_case.recipe = std::move(recipe);
    return;
  }
  default: return mutate_schedule(schedule, choices);
  }
}

} // namespace
} // namespace mutation

corpus::Case mutate_case(const corpus::Case& original, Choices& choices, const Profile& profile) {
  // An edit may well make a loop endless.
  const int64_t fuel = 50'000 + 4 * reference::execute(original.function, original.inputs.front(),
                                                       {.semantics = profile.semantics})
                                        .fuel_used;
  for (int attempt = 0; attempt < mutation::kAttempts; ++attempt) {
    corpus::Case mutant = original;
    for (int64_t edits = choices.between(1, 3); edits > 0; --edits) {
      mutation::mutate_once(mutant, choices, profile);
    }
    if (mutant != original && check_and_repair(mutant, profile, fuel) != Repair::Failed) {
      return mutant;
    }
  }
  return original;
}

} // namespace tirade::fuzz
