// The choice of statement, and the kinds that neither loop nor define a buffer.
#include "compiler/ir/walk.h"
#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz::tir_case {
namespace {

using ir::Node;
using ir::Op;

constexpr int kMaxDepth = 6;

int expression_size(Choices& choices) { return choices.pick({1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7}); }

Node sequence(Program& program, const Nest& nest, int count) {
  const int first = static_cast<int>(program.draft.choices.between(1, count - 1));
  const Node head = random_statement(program, nest, first);
  return ir::seq({head, random_statement(program, nest, count - first)});
}

/// Both arms store to the same elements.
Node two_way_store(Program& program, const Nest& nest, const Node& condition) {
  Draft& draft = program.draft;
  const ir::Type type = stored_type(draft, nest);
  const ir::Access element = own_elements(program, nest.counters, type);
  const auto arm = [&](bool outcome) {
    const NestedScope inner_scope(draft.scope);
    assume(draft.scope, condition, outcome);
    const Node value = outcome ? value_to_store(program, type) : random_value(draft, type, 1);
    return ir::store(element.buffer, element.indices, value);
  };
  const Node chosen = arm(true);
  return ir::if_statement(condition, chosen, arm(false));
}

Node branch(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  Choices& choices = draft.choices;
  const int size = choices.pick({1, 1, 2, 2, 3, 4, 5});
  if (choices.percent(15)) {
    const Hazard hazard = random_hazard(draft, size);
    const NestedScope inner_scope(draft.scope);
    enter_guard(draft, hazard);
    return ir::if_statement(hazard.condition, random_statement(program, nest, count));
  }
  Node condition = random_condition(draft, size);
  if (draft.features.has(Feature::Hints) && choices.percent(50)) {
    condition = ir::unary(Op::Likely, condition);
  }
  if (count == 1 && choices.percent(30)) {
    return two_way_store(program, nest, condition);
  }
  const auto arm = [&](bool outcome, int stores) {
    const NestedScope inner_scope(draft.scope);
    assume(draft.scope, condition, outcome);
    return stores > 0 ? random_statement(program, nest, stores) : Node();
  };
  const int otherwise = static_cast<int>(choices.below(count));
  const Node chosen = arm(true, count - otherwise);
  return ir::if_statement(condition, chosen, arm(false, otherwise));
}

Node binding(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  const int size = draft.choices.pick({0, 1, 1, 2, 3});
  Node value;
  switch (draft.choices.weighted({6, 5, 1})) {
  case 0: value = random_value(draft, stored_type(draft, nest), size); break;
  case 1: value = random_index(draft, draft.index_type, size); break;
  default: value = random_condition(draft, size);
  }
  const Node variable = ir::variable(value_name(draft), value.type());
  const NestedScope inner_scope(draft.scope);
  draft.scope.terms.push_back({variable, range_of(draft.scope, value)});
  draft.unused.push_back(variable);
  return ir::seq({ir::bind_variable(variable, value), random_statement(program, nest, count)});
}

/// A bound that some integer keeps to.
Node true_condition(Draft& draft) {
  const Node loaded = draft.choices.percent(50) ? load_of_type(draft, ir::kInt32, 1) : Node();
  const Node subject = loaded ? loaded : random_index(draft, draft.index_type, 1);
  const ValueRange range = range_of(draft.scope, subject);
  if (range.magnitude() > 1e9) {
    return ir::le(ir::minimum(subject, 7), 7);
  }
  return draft.choices.percent(50) ? ir::ge(subject, static_cast<int64_t>(range.lower))
                                   : ir::lt(subject, static_cast<int64_t>(range.upper) + 1);
}

Node with_assertion(Program& program, const Nest& nest, int count) {
  const Node assertion = ir::assertion(true_condition(program.draft), "out of range");
  return ir::seq({assertion, random_statement(program, nest, count)});
}

Node with_hint(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  Node hint;
  switch (draft.choices.weighted({2, 3, 1})) {
  case 0:
    hint = Node(Op::Evaluate, {random_index(draft, ir::kInt32, draft.choices.pick({0, 1}))});
    break;
  case 1: hint = Node(Op::Assume, {true_condition(draft)}); break;
  default:
    return ir::Annotation{"pragma_auto_unroll_max_step", ir::int32(0), ir::int32(8),
                          random_statement(program, nest, count)}
        .node();
  }
  return ir::seq({hint, random_statement(program, nest, count)});
}

/// One expression twice: on elements of an input, and on literals of the same values. The first is
/// computed by the generated code, and the second by the compiler.
Node literal_twins(Program& program, const Nest& nest) {
  Draft& draft = program.draft;
  const Flavor flavor = random_flavor(draft.choices, draft.features.has(Feature::EdgeValues));
  const Readable input = add_input(draft, random_type(draft), {3}, flavor);
  const ir::Tensor values = draft.arguments.back();
  const NestedScope inner_scope(draft.scope);
  for (int64_t index = 0; index < 3; ++index) {
    const Node element = ir::load(input.buffer.ref, {ir::constant(draft.index_type, index)});
    draft.scope.terms.push_back({element, exactly(values.real(index))});
  }
  draft.unused.push_back(draft.scope.terms.back().expression);
  const Node value =
      value_to_store(program, draft.choices.percent(30) ? random_type(draft) : values.type());

  // Bound to names, the literals meet only in the simplifier, and not in the parser.
  const bool named = draft.features.has(Feature::Bindings) || draft.choices.percent(30);
  ir::Nodes statements;
  ir::Nodes stand_ins(values.size());
  const Node folded = ir::rewrite(value, [&](const Node& node) {
    if (!node.is(Op::Load) || node[0] != input.buffer.ref || !node[1].is(Op::IntConst)) {
      return node;
    }
    Node& stand_in = stand_ins[node[1].integer()];
    if (!stand_in) {
      const Node literal = element_literal(values, node[1].integer());
      stand_in = named ? ir::variable(value_name(draft), literal.type()) : literal;
      statements.push_back(named ? ir::bind_variable(stand_in, literal) : Node());
    }
    return stand_in;
  });
  for (const Node& twin : {value, folded}) {
    const ir::Access element = own_elements(program, nest.counters, twin.type());
    statements.push_back(ir::store(element.buffer, element.indices, twin));
  }
  return ir::seq(statements);
}

} // namespace

Node value_to_store(Program& program, ir::Type type) {
  Draft& draft = program.draft;
  const NestedScope repeated_terms(draft.scope);
  const int size = expression_size(draft.choices);
  // Conditions and indices are where compilers reason most, so they are often stored as they are.
  switch (draft.choices.weighted({8, 1, type.is_integer() ? 2 : 0})) {
  case 0: return use_up(draft, random_value(draft, type, size));
  case 1:
    return use_up(draft, convert(draft, random_condition(draft, size, type.lanes), type.element()));
  default: {
    const Node loaded = load_of_type(draft, type, size);
    return use_up(draft, loaded ? loaded : random_index(draft, type, size));
  }
  }
}

Node random_statement(Program& program, const Nest& outer, int count) {
  const Features& features = program.draft.features;
  Nest nest = outer;
  ++nest.depth;
  const auto loops = static_cast<int>(nest.counters.size());
  const int room = nest.depth < kMaxDepth ? 1 : 0;
  const int looped = loops > 0 ? room : 0;
  const int iterates = nest.iterations >= 3 && loops < 3 ? room : 0;
  const int first_loop = loops == 0 ? 60 : features.has(Feature::DependentLoops) ? 30 : 12;
  const bool in_step = !nest.vectorized && !nest.parallel;
  const bool twins = loops == 0 && program.draft.params.size() < 8;
  switch (program.draft.choices.weighted({
      count > 1 ? 20 : 2 + 6 * nest.depth * std::min(loops, 1),
      iterates * first_loop / std::max(loops, 1),
      features.weight(Feature::Branches, 12 * looped),
      features.weight(Feature::Bindings, 4 * room + 8 * looped),
      features.weight(Feature::Temporaries, (loops == 0 ? 24 : 9) * room),
      features.has(Feature::Temporaries) ? features.weight(Feature::Accumulation, 10 * room) : 0,
      nest.writable.empty() ? 0 : 5 * room,
      features.weight(Feature::Views, 16 * room),
      features.weight(Feature::Blocks, (nest.in_block ? 3 : 16) * room),
      features.weight(Feature::WhileLoops, nest.vectorized ? 0 : 14 * iterates),
      features.weight(Feature::Assertions, in_step ? 12 * room : 0),
      features.weight(Feature::Hints, 3 * looped),
      features.weight(Feature::LiteralOperands, twins ? 50 * room : 0),
  })) {
  case 0: return count > 1 ? sequence(program, outer, count) : random_store(program, nest);
  case 1:
    return random_loop(program, nest,
                       [&](const Nest& inner) { return random_statement(program, inner, count); });
  case 2: return branch(program, nest, count);
  case 3: return binding(program, nest, count);
  case 4: return with_temporary(program, nest, count);
  case 5: return with_accumulator(program, nest, count);
  case 6: return with_overwrite(program, nest, count);
  case 7: return with_view(program, nest, count);
  case 8: return random_block(program, nest, count);
  case 9: return while_loop(program, nest, count);
  case 10: return with_assertion(program, nest, count);
  case 11: return with_hint(program, nest, count);
  default: return literal_twins(program, nest);
  }
}

} // namespace tirade::fuzz::tir_case
