#include "compiler/arith/context.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/statements.h"

// What leaves a loop is evaluated even if the loop, or a guard in it, would have skipped it, so
// only what cannot fail moves. Loops are taken innermost first, and each hands on to the next.
namespace tirade::passes {
namespace {

/// A branch with other statements beside it costs a second copy of them, if they are this small.
constexpr uint32_t kMaxCopiedSize = 128;

NameSet changing_in(const Loop& loop) {
  NameSet names = variables_defined_in(loop.body);
  names.insert(loop.variable.name());
  return names;
}

bool can_leave(const Node& expression, const NameSet& changing, arith::Analyzer& analyzer) {
  return can_repeat(expression) && !mentions_any(expression, changing) &&
         cannot_fail(expression, analyzer);
}

Node with_statement(const Loop& loop, size_t position, const Node& statement) {
  Nodes statements = loop.body.operands();
  statements[position] = statement;
  return with_body(loop, seq(statements));
}

Node unswitch(const Node& node, arith::Analyzer& analyzer, bool may_copy) {
  const Loop loop = Loop::of(node);
  std::optional<NameSet> changing;
  for (size_t position = 0; position < loop.body.operands().size(); ++position) {
    const Node& statement = loop.body[position];
    const bool is_alone = loop.body.operands().size() == 1;
    const bool affordable = may_copy && loop.body.size() - statement.size() <= kMaxCopiedSize;
    if (!statement.is(Op::If) || !(is_alone || affordable)) {
      continue;
    }
    if (!changing) {
      changing = changing_in(loop);
    }
    const Branch branch = Branch::of(statement);
    Nodes outside, inside;
    for (const Node& part : conjuncts(branch.condition)) {
      (can_leave(part, *changing, analyzer) ? outside : inside).push_back(part);
    }
    if (outside.empty() || (!inside.empty() && !is_empty(branch.when_false))) {
      continue;
    }
    const auto version = [&](const Node& arm) {
      return is_alone && is_empty(arm)
                 ? Node()
                 : unswitch(with_statement(loop, position, arm), analyzer, may_copy && is_alone);
    };
    const Node rest =
        inside.empty() ? branch.when_true : if_statement(conjunction(inside), branch.when_true);
    return if_statement(conjunction(outside), version(rest), version(branch.when_false));
  }
  return node;
}

class InvariantLifter {
public:
  InvariantLifter(const Loop& loop, arith::Analyzer& analyzer, FreshNames& names)
      : changing_(changing_in(loop)), analyzer_(analyzer), prelude_(names) {}

  /// The body without its invariants. Inner loops have already given up theirs.
  Node lift(const Node& node) {
    if (node.is(Op::Bind) && can_leave(Binding::of(node).value, changing_, analyzer_)) {
      const Binding binding = Binding::of(node);
      prelude_.add(binding.variable, binding.value);
      changing_.erase(binding.variable.name());
      return seq({});
    }
    const bool computes = is_expression(node.op()) && !is_empty(node) && !node.type().is_vector();
    if (computes && any_node(node, is_name) && can_leave(node, changing_, analyzer_)) {
      Node& name = lifted_[node];
      name = name ? name : prelude_.bind(node, "hoisted");
      return name;
    }
    if (node.is(Op::For) || node.is(Op::Buffer)) {
      return node;
    }
    return map_operands(node, [&](const Node& operand) { return lift(operand); });
  }

  const Prelude& prelude() const { return prelude_; }

private:
  NameSet changing_;
  arith::Analyzer& analyzer_;
  Prelude prelude_;
  std::unordered_map<Node, Node> lifted_;
};

/// Replaces each loop, innermost first, by `change(loop)`; the analyzer knows what holds around it.
Node rewrite_loops(const Node& original, arith::Analyzer& analyzer, const arith::Change& change) {
  if (is_expression(original.op())) {
    return original;
  }
  const Node node = arith::map_in_context(analyzer, original, [&](const Node& inner) {
    return rewrite_loops(inner, analyzer, change);
  });
  return node.is(Op::For) ? change(node) : node;
}

} // namespace

Node hoist_branches(const Node& function) {
  if (!has_statement(function, Op::If)) {
    return function;
  }
  arith::Analyzer analyzer;
  return rewrite_loops(function, analyzer,
                       [&](const Node& loop) { return unswitch(loop, analyzer, true); });
}

Node hoist_expressions(const Node& function) {
  arith::Analyzer analyzer;
  FreshNames names(function);
  return hoist_branches(rewrite_loops(function, analyzer, [&](const Node& node) {
    const Loop loop = Loop::of(node);
    InvariantLifter lifter(loop, analyzer, names);
    const Node body = lifter.lift(loop.body);
    return body.same(loop.body) ? node : lifter.prelude().then(with_body(loop, body));
  }));
}

} // namespace tirade::passes
