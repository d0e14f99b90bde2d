#include "compiler/arith/facts.h"
#include "compiler/arith/prover.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

/// The values of an expression, before anything stated about it is taken into account.
struct Values {
  Limits limits;
  Congruence congruence = {};
};

Values values_of(Facts& facts, const Node& node) {
  const Knowledge& known = facts.know(node);
  return {known.limits, known.congruence};
}

Values either(Values a, Values b) {
  return {join(a.limits, b.limits), join(a.congruence, b.congruence)};
}

Values apply(Op op, Type type, Values a, Values b) {
  return {combine(op, type, a.limits, b.limits), combine(op, a.congruence, b.congruence)};
}

Values single(Wide value) { return {{value, value}, Congruence::of(0, value)}; }

/// What the type makes of an exact result.
Values confine(Values exact, Type type, bool wrapping) {
  const Limits range = limits_of(type);
  if (!wrapping || range.contains(exact.limits)) {
    return {meet(range, exact.limits), exact.congruence};
  }
  const Wide period = range.upper - range.lower + 1;
  return {range, Congruence::of(gcd(exact.congruence.stride, period), exact.congruence.base)};
}

bool may_revisit(const Facts& facts, const Node& node) {
  return node.size() <= kRevisitedSize && facts.revisits < 2;
}

/// The values of a node, given what `state` adds to the facts.
Values values_given(Facts& facts, const Node& node, const auto& state) {
  const FactScope scope(facts);
  ++facts.revisits;
  state();
  const Values values = values_of(facts, node);
  --facts.revisits;
  return values;
}

Values arm_values(Facts& facts, const Node& branch, bool truth) {
  const Node& arm = branch[truth ? 1 : 2];
  if (!may_revisit(facts, branch) || arm.is(Op::IntConst)) {
    return values_of(facts, arm);
  }
  return values_given(facts, arm,
                      [&] { facts.assume(branch[0], truth, Facts::Lifetime::Expression); });
}

Values branch_values(Facts& facts, const Node& node) {
  const Limits condition = facts.know(node[0]).limits;
  return condition.is_single()
             ? values_of(facts, node[condition.lower == 1 ? 1 : 2])
             : either(arm_values(facts, node, true), arm_values(facts, node, false));
}

Values let_values(Facts& facts, const Node& node) {
  if (!may_revisit(facts, node)) {
    return {limits_of(node.type())};
  }
  const ir::Binding binding = ir::Binding::of(node);
  return values_given(facts, binding.body, [&] { facts.bind(binding.variable, binding.value); });
}

Values cast_values(Facts& facts, const Node& node) {
  if (!is_exact(node[0].type())) {
    return {limits_of(node.type())};
  }
  const Values value = values_of(facts, node[0]);
  if (!node.type().is_bool()) {
    return confine(value, node.type(), true);
  }
  return {{value.limits.contains(0) ? 0 : 1, Limits{}.contains(value.limits) ? 0 : 1}};
}

Values absolute_values(Limits value) {
  return {{std::max<Wide>({value.lower, -value.upper, 0}), std::max(-value.lower, value.upper)}};
}

Values binary_values(Facts& facts, const Node& node) {
  Values exact =
      apply(node.op(), node.type(), values_of(facts, node[0]), values_of(facts, node[1]));
  if (node.is(Op::Mul) && node[0] == node[1]) {
    exact.limits.lower = std::max<Wide>(exact.limits.lower, 0);
  }
  return confine(exact, node.type(), wraps(node.type()) || node.is(Op::Shl));
}

Values operator_values(Facts& facts, const Node& node) {
  const Type type = node.type();
  const auto operand = [&](size_t index) { return values_of(facts, node[index]); };
  if ((node.op() >= Op::Add && node.op() <= Op::Max) || node.is(Op::And) || node.is(Op::Or) ||
      (node.op() >= Op::BitAnd && node.op() <= Op::Shr && !node.is(Op::BitNot))) {
    return binary_values(facts, node);
  }
  switch (node.op()) {
  case Op::Not:
  case Op::BitNot:
    return apply(Op::Sub, type, single(type.is_signed() ? -1 : limits_of(type).upper), operand(0));
  case Op::Cast: return cast_values(facts, node);
  case Op::Select:
  case Op::IfThenElse: return branch_values(facts, node);
  case Op::Let: return let_values(facts, node);
  case Op::Likely:
  case Op::Broadcast: return operand(0);
  case Op::Ramp: {
    const Values offsets = apply(Op::Mul, type, operand(1), {{0, type.lanes - 1}});
    return confine(apply(Op::Add, type, operand(0), offsets), type, wraps(type));
  }
  case Op::Shuffle: {
    Values all = values_of(facts, node[0][0]);
    for (const Node& vector : node[0].operands()) {
      all = either(all, values_of(facts, vector));
    }
    return all;
  }
  case Op::Abs: return confine(absolute_values(operand(0).limits), type, wraps(type));
  case Op::Popcount:
  case Op::Clz: return {{0, node[0].type().bits}};
  default: return {limits_of(type)};
  }
}

/// The exact value of a linear operation, whether or not the type can hold it.
std::optional<Sum> linear_value(Facts& facts, const Node& node) {
  if (!is_scalar_integer(node.type())) {
    return std::nullopt;
  }
  if (node.is(Op::Cast) && is_exact(node[0].type())) {
    return facts.know(node[0]).sum;
  }
  if (!node.is(Op::Add) && !node.is(Op::Sub) && !node.is(Op::Mul)) {
    return std::nullopt;
  }
  const Sum& a = facts.know(node[0]).sum;
  const Sum& b = facts.know(node[1]).sum;
  if (!node.is(Op::Mul)) {
    return node.is(Op::Add) ? a + b : a - b;
  }
  const auto is_factor = [](const Sum& sum) {
    return sum.is_constant() && magnitude(sum.constant) <= kLargestFactor;
  };
  if (is_factor(a) || is_factor(b)) {
    return is_factor(b) ? a * b.constant : b * a.constant;
  }
  return std::nullopt;
}

/// Of the exact result, by the operands' own limits, which may be tighter than their atoms'.
Limits unconfined_limits(Facts& facts, const Node& node) {
  const Limits first = facts.know(node[0]).limits;
  return node.is(Op::Cast) ? first
                           : combine(node.op(), node.type(), first, facts.know(node[1]).limits);
}

/// Uses the relations. They may lead back to this node, so it is cached before this is called.
void refine(Facts& facts, const Node& node, Knowledge& known) {
  const bool may_wrap = wraps(node.type()) || node.is(Op::Cast);
  const bool uses_relations = facts.detours <= 2;
  if (std::optional<Sum> sum = linear_value(facts, node); sum && sum->is_tame()) {
    const Limits exact = meet(unconfined_limits(facts, node),
                              uses_relations ? facts.limits(*sum) : facts.plain_limits(*sum));
    if (!may_wrap || limits_of(node.type()).contains(exact)) {
      known.limits = meet(known.limits, exact);
      known.congruence = facts.congruence(*sum);
      known.sum = std::move(*sum);
    }
  } else if (uses_relations && ir::is_comparison(node.op()) && is_exact(node[0].type())) {
    for (const bool truth : {true, false}) {
      if (!known.limits.is_single() && proves(facts, claim_of(facts, node, truth))) {
        known.limits = truth ? Limits{1, 1} : Limits{0, 0};
      }
    }
  }
}

} // namespace

const Knowledge& Facts::know(const Node& expression) {
  if (const auto found = layer().knowledge.find(expression); found != layer().knowledge.end()) {
    return found->second;
  }
  const Type type = expression.type();
  if (const std::optional<Wide> value = constant_value(expression)) {
    return layer().knowledge[expression] = {
               {{}, *value}, {*value, *value}, single(*value).congruence};
  }
  Values values = is_exact(type) ? operator_values(*this, expression) : Values{limits_of(type)};
  if (const AtomFacts* facts = stated(expression)) {
    values = {meet(facts->limits, values.limits), meet(values.congruence, facts->congruence)};
  }
  Knowledge& known = layer().knowledge[expression];
  known = {Sum::of(expression), values.limits, values.congruence};
  if (is_exact(type) && !expression.operands().empty()) {
    ++detours;
    refine(*this, expression, known);
    --detours;
  }
  known.limits = align(known.limits, known.congruence);
  if (known.limits.is_single()) {
    known.sum = {{}, known.limits.lower};
    known.congruence = Congruence::of(0, known.limits.lower);
  }
  return known;
}

Limits Facts::plain_limits(const Sum& sum) {
  Limits total{sum.constant, sum.constant};
  for (const auto& [atom, coefficient] : sum.terms) {
    const Limits limits = know(atom).limits;
    total.lower += coefficient * (coefficient > 0 ? limits.lower : limits.upper);
    total.upper += coefficient * (coefficient > 0 ? limits.upper : limits.lower);
  }
  return total;
}

Wide Facts::related_lower(const Sum& sum, Wide lower) {
  for (const Term& term : sum.terms) {
    const AtomFacts* facts = stated(term.atom);
    for (const size_t position : facts != nullptr ? facts->relations : std::vector<size_t>()) {
      if (const std::optional<Elimination> step = eliminate(sum, term, relations_[position])) {
        lower = std::max(lower, ceil_div(plain_limits(step->rest).lower, step->scale));
      }
    }
  }
  return lower;
}

Limits Facts::limits(const Sum& sum) {
  const Limits plain = plain_limits(sum);
  if (relations_.empty() || sum.is_constant()) {
    return plain;
  }
  return meet(plain, {related_lower(sum, plain.lower), -related_lower(sum * -1, -plain.upper)});
}

Congruence Facts::congruence(const Sum& sum) {
  Congruence total = Congruence::of(0, sum.constant);
  for (const auto& [atom, coefficient] : sum.terms) {
    const auto [stride, base] = know(atom).congruence;
    total = combine(Op::Add, total, Congruence::of(stride * coefficient, base * coefficient));
  }
  return total;
}

} // namespace tirade::arith
