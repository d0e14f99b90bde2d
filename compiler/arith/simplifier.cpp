#include "compiler/arith/simplifier.h"

#include "compiler/arith/canonical.h"
#include "compiler/arith/effects.h"
#include "compiler/arith/fold.h"
#include "compiler/arith/search.h"
#include "compiler/arith/vectors.h"
#include "compiler/ir/walk.h"

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

bool is_trivial(const Node& value) {
  const Node& scalar = value.is(Op::Broadcast) ? value[0] : value;
  return scalar.is(Op::IntConst) || scalar.is(Op::FloatConst) || value.is(Op::Var);
}

class Simplifier {
public:
  Simplifier(Facts& facts, bool has_effects)
      : facts_(facts), has_effects_(has_effects),
        finish_([this](const Node& node) { return finish(node); }) {}

  Node visit(const Node& node) {
    if (node.operands().empty()) {
      return node.is(Op::Var) ? visit_variable(node) : node;
    }
    if (const auto found = facts_.simplified().find(node); found != facts_.simplified().end()) {
      // An unchanged node keeps its own identity and span.
      return found->first.same(found->second) ? node : found->second;
    }
    Node result = visit_operator(node);
    if (result == node) {
      result = node;
    }
    facts_.simplified().emplace(node, result);
    return result;
  }

private:
  /// Far more than any chain of standard rules; a table from outside may loop.
  static constexpr int kDeepestRewrite = 12;

  Node visit_operands(const Node& node) {
    return ir::map_operands(node, [&](const Node& operand) { return visit(operand); });
  }

  Node visit_operator(const Node& node) {
    // An opaque call is never dropped, merged or moved, so all around it stays as it is.
    if (!ir::is_expression(node.op()) || (has_effects_ && has_side_effects(node))) {
      return visit_operands(node);
    }
    switch (node.op()) {
    case Op::Let: return visit_let(node);
    case Op::IfThenElse: return visit_lazy_branch(node);
    default: return finish(visit_operands(node));
    }
  }

  Node visit_variable(const Node& variable) {
    const AtomFacts* stated = facts_.stated(variable);
    if (stated == nullptr) {
      return variable;
    }
    const Node value = stated->value && is_trivial(stated->value) ? stated->value : variable;
    const Node constant = known_constant(variable);
    return constant ? constant : value;
  }

  Node visit_let(const Node& node) {
    ir::Binding binding = ir::Binding::of(node);
    binding.value = visit(binding.value);
    const FactScope scope(facts_);
    facts_.bind(binding.variable, binding.value);
    binding.body = visit(binding.body);
    if (binding.body == binding.variable) {
      return binding.value;
    }
    const ir::Name name = binding.variable.name();
    return uses_variable(binding.body, {&name, 1}) ? binding.node() : binding.body;
  }

  /// Only a lazy arm may rely on the condition: the arms of a `Select` run whatever it is.
  Node visit_lazy_branch(const Node& node) {
    ir::Branch branch = ir::Branch::of(node);
    branch.condition = visit(branch.condition);
    if (const std::optional<Wide> truth = constant_value(branch.condition)) {
      return visit(*truth != 0 ? branch.when_true : branch.when_false);
    }
    for (const bool truth : {true, false}) {
      Node& arm = truth ? branch.when_true : branch.when_false;
      if (!arm.is(Op::IntConst) && !arm.is(Op::FloatConst)) {
        const FactScope scope(facts_);
        facts_.assume(branch.condition, truth, Facts::Lifetime::Expression);
        arm = visit(arm);
      }
    }
    return finish(branch.node());
  }

  Node known_constant(const Node& node) {
    if (!is_exact(node.type())) {
      return {};
    }
    const Limits limits = facts_.know(node).limits;
    return limits.is_single() ? make_constant(node.type(), limits.lower) : Node();
  }

  /// Where one operand of `And` or `Or` decides the other, in the case in which that matters. The
  /// other is only ever dropped: it is evaluated in both cases, so it cannot be simplified for one.
  Node by_implication(const Node& node) {
    if (node.size() > kRevisitedSize || node.type().is_vector()) {
      return {};
    }
    const bool neutral = node.is(Op::And);
    for (const size_t given : {0, 1}) {
      const FactScope scope(facts_);
      facts_.assume(node[given], neutral, Facts::Lifetime::Expression);
      const Limits other = facts_.know(node[1 - given]).limits;
      if (other.is_single()) {
        return (other.lower == 1) == neutral ? node[given] : ir::boolean(!neutral);
      }
    }
    return {};
  }

  Node by_operator(const Node& node) {
    switch (node.op()) {
    case Op::And:
    case Op::Or: return by_implication(node);
    case Op::Select:
    case Op::IfThenElse: {
      const std::optional<Wide> truth = constant_value(node[0]);
      return truth ? node[*truth != 0 ? 1 : 2] : Node();
    }
    case Op::Cast:
    case Op::Reinterpret: return node[0].type() == node.type() ? node[0] : Node();
    default: return {};
    }
  }

  Node rewrite_root(const Node& node) {
    Node result = known_constant(node);
    result = result ? result : apply_rules(facts_, node, finish_);
    result = result ? result : by_operator(node);
    return result ? result : simplify_vector(facts_, node, finish_);
  }

  Node finish(const Node& original) {
    const Node node = fold(original);
    if (node.operands().empty() || depth_ == kDeepestRewrite) {
      return node;
    }
    ++depth_;
    Node result = rewrite_root(node);
    if (!result) {
      result = canonical_form(facts_, node);
      // The canonical form may meet a rule that the node as written did not.
      const Node further =
          result == node || result.operands().empty() ? Node() : rewrite_root(result);
      result = further ? further : result;
    }
    --depth_;
    return result;
  }

  Facts& facts_;
  bool has_effects_;
  Finish finish_;
  int depth_ = 0;
};

} // namespace

Node simplify(Facts& facts, const Node& expression) {
  return Simplifier(facts, has_side_effects(expression)).visit(expression);
}

} // namespace tirade::arith
