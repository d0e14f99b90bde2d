#include "compiler/arith/matcher.h"

#include "compiler/arith/prover.h"
#include "compiler/arith/rules.h"
#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

thread_local const UsingRules* rules_in_use = nullptr;

constexpr std::string_view kPlaceholders = "cdxyzpqr";

size_t slot_of(const Node& placeholder) { return kPlaceholders.find(placeholder.name().text()[0]); }
bool stands_for_constant(const Node& placeholder) { return slot_of(placeholder) < 2; }

bool matches_literal(const Node& literal, const Node& node) {
  if (node.is(Op::FloatConst)) {
    return !literal.type().is_bool() && node.real() == static_cast<double>(literal.integer()) &&
           std::signbit(node.real()) == (literal.integer() < 0);
  }
  return constant_value(node) == literal.integer();
}

/// A partial match. It is small and copied, which is all that backtracking needs.
struct MatchState {
  std::array<const Node*, kPlaceholders.size()> bound = {};
  std::array<std::pair<const Node*, const Node*>, 8> pending = {};
  size_t pending_count = 0;
  Type type; ///< Of the placeholders that are not conditions.

  void push(const Node& pattern, const Node& node) {
    pending.at(pending_count++) = {&pattern, &node};
  }

  bool bind_leaf(const Node& pattern, const Node& node) {
    if (pattern.type().is_bool() && !node.type().is_bool()) {
      return false;
    }
    type = pattern.type().is_bool() ? type : node.type();
    if (pattern.is(Op::IntConst)) {
      return matches_literal(pattern, node);
    }
    const Node*& slot = bound.at(slot_of(pattern));
    const Node* earlier = std::exchange(slot, &node);
    return earlier != nullptr ? *earlier == node
                              : !stands_for_constant(pattern) || constant_value(node).has_value();
  }
};

/// A rule whose pattern has matched.
class Instance {
public:
  Instance(Facts& facts, const MatchState& match) : facts_(facts), match_(match) {}

  bool holds(const Node& condition) {
    if (condition.is(Op::And) || condition.is(Op::Or)) {
      return holds(condition[0]) == condition.is(Op::Or) ? condition.is(Op::Or)
                                                         : holds(condition[1]);
    }
    if (condition.is(Op::Opaque) && condition.name().text() == "exact" && !wraps(match_.type)) {
      return true;
    }
    const std::optional<Sum> left = value(condition[0]);
    if (left && condition.is(Op::Opaque)) {
      return condition.name().text() == "varies"
                 ? !left->is_constant()
                 : limits_of(match_.type).contains(facts_.limits(*left));
    }
    const std::optional<Sum> right = left ? value(condition[1]) : std::nullopt;
    return right && proves(facts_, claim_of(condition.op(), *left, *right));
  }

  /// Null if a constant does not fit.
  Node build(const Node& pattern, Type bool_type) {
    if (pattern.is(Op::Var)) {
      return *match_.bound[slot_of(pattern)];
    }
    if (!ir::any_node(pattern, [](const Node& part) {
          return part.is(Op::Var) && !stands_for_constant(part);
        })) {
      const Type type = pattern.type().is_bool() ? bool_type : match_.type;
      const std::optional<Sum> sum = value(pattern);
      return sum && fits(type, sum->constant) ? make_constant(type, sum->constant) : Node();
    }
    ir::Nodes operands;
    for (const Node& operand : pattern.operands()) {
      operands.push_back(build(operand, bool_type));
      if (!operands.back()) {
        return {};
      }
    }
    return {pattern.op(), std::move(operands)};
  }

private:
  std::optional<Sum> value(const Node& pattern) {
    if (pattern.operands().empty()) {
      return pattern.is(Op::Var) ? facts_.know(*match_.bound[slot_of(pattern)]).sum
                                 : Sum{{}, pattern.integer()};
    }
    const std::optional<Sum> a = value(pattern[0]);
    const std::optional<Sum> b = a ? value(pattern[1]) : std::nullopt;
    std::optional<Sum> result = b ? apply(pattern.op(), *a, *b) : std::nullopt;
    return result && result->is_tame() ? result : std::nullopt;
  }

  std::optional<Sum> apply(Op op, const Sum& a, const Sum& b) {
    if (op == Op::Add || op == Op::Sub) {
      return op == Op::Add ? a + b : a - b;
    }
    if (!b.is_constant() || magnitude(b.constant) > kLargestFactor) {
      return std::nullopt;
    }
    if (op == Op::Mul) {
      return a * b.constant;
    }
    std::optional<Wide> result;
    if (op == Op::FloorMod) {
      result = facts_.congruence(a).residue(b.constant);
    } else if (a.is_constant() && (!ir::is_division(op) || b.constant != 0)) {
      result =
          op == Op::BitAnd
              ? a.constant & b.constant
              : combine(op, match_.type, {a.constant, a.constant}, {b.constant, b.constant}).lower;
    }
    return result ? std::optional(Sum{{}, *result}) : std::nullopt;
  }

  Facts& facts_;
  const MatchState& match_;
};

Node conclude(Facts& facts, const Rule& rule, const Node& root, const MatchState& match) {
  Instance instance(facts, match);
  if ((!match.type.is_void() && !ir::in_domain(match.type, rule.domain)) ||
      (rule.condition && !instance.holds(rule.condition))) {
    return {};
  }
  const Node result = instance.build(rule.result, root.type());
  // A scalar condition may choose between vectors, and cannot stand in for them.
  return result && result.type() == root.type() ? result : Node();
}

Node match_pending(Facts& facts, const Rule& rule, const Node& root, MatchState match) {
  while (match.pending_count > 0) {
    const auto [pattern, node] = match.pending[--match.pending_count];
    if (pattern->operands().empty() ? !match.bind_leaf(*pattern, *node)
                                    : !node->is(pattern->op())) {
      return {};
    }
    const size_t count = pattern->operands().size();
    const size_t first = match.pending_count;
    for (size_t index = count; index-- > 0;) {
      match.push((*pattern)[index], (*node)[index]);
    }
    if (count == 2 && ir::info(pattern->op()).commutative) {
      if (Node result = match_pending(facts, rule, root, match)) {
        return result;
      }
      std::swap(match.pending[first].second, match.pending[first + 1].second);
    }
  }
  return conclude(facts, rule, root, match);
}

/// Rules out nearly all rows by the operators just below the root.
bool may_match(const Node& pattern, const Node& node) {
  const auto has_operand = [&](const Node& part) {
    return part.is(Op::Var) || std::ranges::any_of(node.operands(), [&](const Node& operand) {
             return part.is(Op::IntConst) ? matches_literal(part, operand) : operand.is(part.op());
           });
  };
  return pattern.is(node.op()) && std::ranges::all_of(pattern.operands(), has_operand);
}

/// Finishes the nodes that the rule made, and leaves alone those that it only moved.
Node finish_result(const Node& pattern, const Node& result, const Finish& finish) {
  if (pattern.is(Op::Var) || !result.is(pattern.op()) || pattern.operands().empty()) {
    return result;
  }
  size_t index = 0;
  return finish(ir::map_operands(result, [&](const Node& operand) {
    return finish_result(pattern[index++], operand, finish);
  }));
}

} // namespace

UsingRules::UsingRules(const RuleTable& rules, Observer on_applied)
    : table(rules), observer(std::move(on_applied)), outer_(std::exchange(rules_in_use, this)) {}

UsingRules::~UsingRules() { rules_in_use = outer_; }

Node apply_rules(Facts& facts, const Node& node, const Finish& finish) {
  for (const Rule& rule : rules_in_use != nullptr ? rules_in_use->table : standard_rules()) {
    if (!may_match(rule.pattern, node)) {
      continue;
    }
    MatchState match;
    match.push(rule.pattern, node);
    if (const Node result = match_pending(facts, rule, node, match)) {
      if (rules_in_use != nullptr && rules_in_use->observer) {
        rules_in_use->observer(rule, node, result);
      }
      return finish_result(rule.result, result, finish);
    }
  }
  return {};
}

} // namespace tirade::arith
