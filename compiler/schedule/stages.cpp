#include "compiler/schedule/stages.h"

#include "compiler/arith/effects.h"
#include "compiler/arith/linear.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <limits>

namespace tirade::schedule {
using namespace ir;

namespace {

bool is_plain_loop(const Node& node) {
  if (!node.is(Op::For)) {
    return false;
  }
  const Loop loop = Loop::of(node);
  return !arith::reads_memory(list({loop.start, loop.stop, loop.step}));
}

void collect_units(const Node& body, Unit& place, std::vector<Unit>& units) {
  place.position.push_back(0);
  for (const Node& statement : body.operands()) {
    if (is_plain_loop(statement)) {
      place.loops.push_back(statement);
      collect_units(Loop::of(statement).body, place, units);
      place.loops.pop_back();
    } else {
      units.push_back({statement, place.loops, place.position, Uses::of(statement)});
    }
    ++place.position.back();
  }
  place.position.pop_back();
}

/// The one store of a body that has only bindings before it.
std::optional<Access> sole_store(const Node& body) {
  const Nodes& statements = body.operands();
  if (statements.empty() || !statements.back().is(Op::Store)) {
    return std::nullopt;
  }
  Access store = Access::of(statements.back());
  for (size_t index = statements.size() - 1; index-- > 0;) {
    if (!statements[index].is(Op::Bind)) {
      return std::nullopt;
    }
    const Binding binding = Binding::of(statements[index]);
    if (mentions(list(store.indices), binding.variable.name())) {
      return std::nullopt;
    }
    store.value = let(binding.variable, binding.value, store.value);
  }
  const bool is_one_element = store.value.type() == store.buffer.type();
  return is_one_element ? std::optional(store) : std::nullopt;
}

void collect_terms(const Node& value, Op op, Nodes& terms) {
  if (value.is(op)) {
    collect_terms(value[0], op, terms);
    collect_terms(value[1], op, terms);
  } else {
    terms.push_back(value);
  }
}

bool always_evaluates(const Node& expression, const Node& part) {
  if (expression.is(Op::IfThenElse)) {
    return always_evaluates(Branch::of(expression).condition, part);
  }
  return expression == part || std::ranges::any_of(expression.operands(), [&](const Node& operand) {
           return always_evaluates(operand, part);
         });
}

Node extreme_value(Type type, bool is_largest) {
  if (type.is_float()) {
    const double infinity = std::numeric_limits<double>::infinity();
    return real_constant(type, is_largest ? infinity : -infinity);
  }
  const uint64_t all_ones = ~uint64_t{0} >> (64 - type.bits);
  if (type.is_signed()) {
    return constant(type, static_cast<int64_t>(is_largest ? all_ones >> 1 : ~(all_ones >> 1)));
  }
  return constant(type, is_largest ? static_cast<int64_t>(all_ones) : 0);
}

} // namespace

std::optional<size_t> Unit::depth_of(Name loop) const {
  const Names variables = variables_of(loops);
  const auto found = std::ranges::find(variables, loop);
  return found == variables.end() ? std::nullopt : std::optional<size_t>(found - variables.begin());
}

std::vector<Unit> units_in(const Node& body) {
  std::vector<Unit> units;
  Unit place;
  collect_units(body, place, units);
  return units;
}

size_t shared_depth(const Unit& a, const Unit& b) {
  const size_t equal = std::ranges::mismatch(a.position, b.position).in1 - a.position.begin();
  return std::min(equal, a.loops.size());
}

std::optional<Placement> placement_of(const Node& index, const Block& block) {
  if (arith::reads_memory(index) || index.type().is_vector()) {
    return std::nullopt;
  }
  Placement placement;
  arith::LinearForm form = arith::linear_form(index);
  Names axes;
  for (const Node& node : block.axes) {
    const Node axis = Axis::of(node).variable;
    if (!placement.axis && form.coefficient(axis) == 1) {
      placement.axis = axes.size();
      std::erase_if(form.terms, [&](const arith::LinearTerm& term) { return term.atom == axis; });
    }
    axes.push_back(axis.name());
  }
  placement.offset = form.node(index.type());
  const bool is_fixed = !mentions_any(placement.offset, axes) && index.type().is_signed();
  return is_fixed ? std::optional(placement) : std::nullopt;
}

std::optional<Stage> Stage::of(const Node& statement) {
  if (!statement.is(Op::Block) || contains(statement, Op::Opaque)) {
    return std::nullopt;
  }
  const Block block = Block::of(statement);
  const std::optional<Access> store = sole_store(block.body);
  if (!store || !block.allocations.empty() || !block.matches.empty()) {
    return std::nullopt;
  }
  Stage stage{block, *store};
  if (block.init) {
    const std::optional<Access> first = sole_store(block.init);
    if (!first || first->buffer != store->buffer || first->indices != store->indices ||
        mentions(first->value, stage.output())) {
      return std::nullopt;
    }
    stage.initial = first->value;
  }
  stage.accumulates = mentions(store->value, stage.output());
  const Node element = load(store->buffer, store->indices);
  const bool reads_elsewhere = any_node(statement, [&](const Node& node) {
    return node.is(Op::Load) && Access::of(node).buffer == store->buffer && node != element;
  });
  const size_t plain_axes =
      stage.axes(AxisKind::Spatial).size() + stage.axes(AxisKind::Reduce).size();
  const bool is_regular = !reads_elsewhere && plain_axes == block.axes.size() &&
                          !mentions(list({block.predicate, list(block.axes)}), stage.output()) &&
                          !mentions_any(list(store->indices), stage.axes(AxisKind::Reduce));
  return is_regular ? std::optional(stage) : std::nullopt;
}

Names Stage::axes(AxisKind kind) const {
  Names names;
  for (const Node& axis : block.axes) {
    if (Axis::of(axis).kind == kind) {
      names.push_back(Axis::of(axis).variable.name());
    }
  }
  return names;
}

bool Stage::is_self_contained() const {
  return accumulates ? initial && Reducer::of(*this) : axes(AxisKind::Reduce).empty();
}

std::optional<std::vector<Placement>> Stage::placements() const {
  std::vector<Placement> all;
  std::vector<bool> is_placed(block.axes.size());
  for (const Node& index : store.indices) {
    const std::optional<Placement> placement = placement_of(index, block);
    if (!placement || (placement->axis && is_placed[*placement->axis])) {
      return std::nullopt;
    }
    if (placement->axis) {
      is_placed[*placement->axis] = true;
    }
    all.push_back(*placement);
  }
  for (size_t axis = 0; axis < block.axes.size(); ++axis) {
    if (!is_placed[axis] && Axis::of(block.axes[axis]).kind == AxisKind::Spatial &&
        !is_constant(domain_of(block.axes[axis]).extent, 1)) {
      return std::nullopt;
    }
  }
  return all;
}

std::optional<Reducer> Reducer::of(const Stage& stage) {
  static constexpr Op kOperators[] = {Op::Add, Op::Mul,    Op::Min,   Op::Max,   Op::And,
                                      Op::Or,  Op::BitAnd, Op::BitOr, Op::BitXor};
  const Op op = stage.store.value.op();
  if (std::ranges::find(kOperators, op) == std::end(kOperators)) {
    return std::nullopt;
  }
  Nodes terms;
  collect_terms(stage.store.value, op, terms);
  if (std::erase(terms, load(stage.store.buffer, stage.store.indices)) != 1 ||
      mentions(list(terms), stage.output())) {
    return std::nullopt;
  }
  Node term = terms.front();
  for (size_t index = 1; index < terms.size(); ++index) {
    term = binary(op, term, terms[index]);
  }
  return Reducer{op, term};
}

Node Reducer::identity() const {
  const Type type = term.type();
  switch (op) {
  case Op::Mul:
  case Op::And: return constant(type, 1);
  case Op::Min: return extreme_value(type, true);
  case Op::Max: return extreme_value(type, false);
  case Op::BitAnd: return type.is_signed() ? constant(type, -1) : extreme_value(type, true);
  default: return constant(type, 0);
  }
}

std::optional<Names> reduction_loops(const Node& function, const Stage& stage, const Nodes& loops) {
  Nodes reduce_values;
  Nodes spatial_values;
  Nodes starts;
  for (const Node& node : stage.block.axes) {
    const Axis axis = Axis::of(node);
    (axis.kind == AxisKind::Reduce ? reduce_values : spatial_values).push_back(axis.value);
    if (axis.kind == AxisKind::Reduce) {
      starts.push_back(domain_of(node).start);
    }
  }
  const Names reducing = mentioned_by(reduce_values, variables_of(loops));
  if (!mentioned_by(spatial_values, reducing).empty() ||
      arith::reads_memory(list(stage.block.axes)) ||
      mentions_any(list(stage.store.indices), reducing)) {
    return std::nullopt;
  }
  Context context(function, loops);
  for (size_t index = 0; index < starts.size(); ++index) {
    const Node first = at_first_iteration(reduce_values[index], loops, reducing);
    if (!context.can_prove_equal(as_type(starts[index].type(), first), starts[index])) {
      return std::nullopt;
    }
  }
  context.assume(stage.block.predicate);
  return is_injective(reduce_values, reducing, context) ? std::optional(reducing) : std::nullopt;
}

Names axis_names(const Block& block) {
  Names names;
  for (const Node& axis : block.axes) {
    names.push_back(Axis::of(axis).variable.name());
  }
  return names;
}

Access sole_load(const Stage& stage, Name buffer) {
  Node found;
  walk(stage.block.node(), [&](const Node& node) {
    if (node.is(Op::Load) && Access::of(node).buffer.name() == buffer) {
      require(!found || found == node, buffer.string() + " is read with different indices");
      found = node;
    }
  });
  require(found && always_evaluates(stage.store.value, found),
          buffer.string() + " is read only under a condition");
  require(found.type() == Access::of(found).buffer.type(),
          buffer.string() + " is read as a vector");
  return Access::of(found);
}

Node with_bindings(const Node& node, const Block& block) {
  Substitution values;
  for (const Node& each : block.axes) {
    const Axis axis = Axis::of(each);
    values[axis.variable.name()] = as_type(axis.variable.type(), substitute(axis.value, values));
  }
  return substitute(node, values);
}

Node at_first_iteration(Node node, const Nodes& loops, const Names& chosen) {
  for (size_t depth = loops.size(); depth-- > 0;) {
    const Loop loop = Loop::of(loops[depth]);
    if (has(chosen, loop.variable.name())) {
      node = substitute(node, {{loop.variable.name(), loop.start}});
    }
  }
  return node;
}

Node nest_over(State& state, Block block, const std::vector<Window>& box, Nodes guards,
               bool keeps_unit_loops, arith::Analyzer& analyzer) {
  const arith::Analyzer::Scope scope(analyzer);
  Nodes loops;
  for (size_t index = 0; index < box.size(); ++index) {
    Axis axis = Axis::of(block.axes[index]);
    const Type type = axis.variable.type();
    axis.value = as_type(type, box[index].start);
    if (keeps_unit_loops || !is_constant(box[index].extent, 1)) {
      const Node counter = variable(state.names.fresh("ax" + std::to_string(loops.size())), type);
      const Node extent = as_type(type, box[index].extent);
      loops.push_back(Loop{.variable = counter, .stop = extent}.node());
      analyzer.bind(counter, Range{constant(type, 0), extent});
      axis.value = plus(axis.value, counter);
    }
    block.axes[index] = axis.node();
    for (const Node& guard : domain_of(block.axes[index]).holds(axis.variable)) {
      guards.push_back(guard);
    }
  }
  // A guard on symbols alone stays as it is: the loops might prove it, but they may change.
  const Names axes = axis_names(block);
  Nodes needed;
  for (const Node& guard : guards) {
    const Node bound = with_bindings(guard, block);
    if (!mentions_any(guard, axes) || !analyzer.can_prove(bound)) {
      needed.push_back(bound);
      analyzer.assume(bound);
    }
  }
  block.predicate = conjunction(needed);
  return under_loops(loops, block.node());
}

} // namespace tirade::schedule
