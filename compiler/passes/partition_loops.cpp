#include "compiler/arith/context.h"
#include "compiler/arith/effects.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/options.h"
#include "compiler/passes/statements.h"

// A loop becomes up to three: a middle, in which its guards are known to hold and are dropped, and
// the iterations before and after it, which stay as they were. Only the middle is partitioned
// further, so code grows with the depth of a nest and not exponentially.
namespace tirade::passes {
namespace {

bool has_partition_hint(const Node& node) {
  return setting(hints_of(node), "pragma_loop_partition_hint") != 0;
}

/// The iterations from `start` to `stop`, as int64, in which all of `conditions` hold.
struct Middle {
  Node start, stop;
  Nodes conditions = {};
};

class MiddleFinder {
public:
  /// LLVM's time grows with each copy. Without `eager`, they are made only for `Likely` guards, and
  /// for the `If`s of vectorized loops, which an uneven split leaves.
  MiddleFinder(const Loop& loop, arith::Analyzer& analyzer, bool eager)
      : loop_(loop), analyzer_(analyzer), inner_(variables_defined_in(loop.body)), eager_(eager) {}

  Middle find() {
    collect(loop_.node(), false);
    Middle middle{converted(kInt64, loop_.start), converted(kInt64, loop_.stop)};
    for (const Limit& limit : limits_) {
      if (!cannot_fail(limit.value, analyzer_)) {
        continue;
      }
      const Node start = limit.is_stop ? middle.start : maximum(middle.start, limit.value);
      const Node stop = limit.is_stop ? minimum(middle.stop, limit.value) : middle.stop;
      if (can_repeat(start) && can_repeat(stop) && !analyzer_.can_prove(ge(start, stop))) {
        middle.start = analyzer_.simplify(start);
        middle.stop = analyzer_.simplify(stop);
        middle.conditions.push_back(limit.condition);
      }
    }
    return middle;
  }

private:
  /// The condition holds in the iterations before `value`, or else in those from it on.
  struct Limit {
    Node condition, value;
    bool is_stop;
  };

  /// It learns the ranges of loops and no guards, so what it finds holds at every occurrence.
  void collect(const Node& node, bool in_vectors) {
    if (node.is(Op::For)) {
      const Loop loop = Loop::of(node);
      const arith::Analyzer::Scope scope(analyzer_);
      arith::enter_loop(analyzer_, loop);
      return collect(loop.body, in_vectors || loop.kind == LoopKind::Vectorized);
    }
    if (is_branch(node)) {
      const Node guard = Branch::of(node).condition;
      if (eager_ || contains(guard, Op::Likely) || (in_vectors && node.is(Op::If))) {
        for (const Node& condition : conjuncts(guard)) {
          consider(condition);
        }
      }
    }
    for (const Node& operand : node.operands()) {
      collect(operand, in_vectors);
    }
  }

  void consider(const Node& condition) {
    const std::optional<arith::LinearForm> excess = as_inequality(condition);
    const int64_t slope = excess ? excess->coefficient(loop_.variable) : 0;
    if (slope == 0 || !fits(kInt32, slope)) {
      return;
    }
    Node rest = int64(excess->constant);
    for (const arith::LinearTerm& term : excess->terms) {
      if (term.atom != loop_.variable) {
        rest = plus(rest, times(worst_case(term), int64(term.coefficient)));
      }
    }
    // slope * i + rest <= 0
    const Node value =
        slope > 0 ? floordiv(int64(slope) - rest, slope) : floordiv(rest + (-slope - 1), -slope);
    limits_.push_back({condition, value, slope > 0});
  }

  /// The atom, or if it changes within the loop, the end of its range that strains the condition.
  Node worst_case(const arith::LinearTerm& term) {
    if (!mentions(term.atom, loop_.variable.name()) && !mentions_any(term.atom, inner_) &&
        !arith::reads_memory(term.atom)) {
      return term.atom;
    }
    const arith::Bounds bounds = analyzer_.bounds(term.atom);
    return int64(term.coefficient > 0 ? bounds.upper : bounds.lower);
  }

  const Loop& loop_;
  arith::Analyzer& analyzer_;
  NameSet inner_;
  bool eager_;
  std::vector<Limit> limits_;
};

class Partitioner {
public:
  Node visit(const Node& node, bool eager) {
    if (is_expression(node.op())) {
      return node;
    }
    eager = eager || has_partition_hint(node);
    if (!node.is(Op::For) || !can_split(Loop::of(node))) {
      return descend(node, eager);
    }
    const Loop loop = Loop::of(node);
    const Middle middle = MiddleFinder(loop, analyzer_, eager).find();
    if (middle.conditions.empty()) {
      return descend(node, eager);
    }
    const Node start = converted(kInt64, loop.start);
    const Node first = maximum(start, minimum(middle.start, converted(kInt64, loop.stop)));
    const Node from = analyzer_.simplify(converted(loop.variable.type(), first));
    const Node to =
        analyzer_.simplify(converted(loop.variable.type(), maximum(first, middle.stop)));
    Loop unguarded = loop;
    unguarded.body = assuming(loop.body, middle.conditions);
    return seq({piece(loop, loop.start, from), descend(piece(unguarded, from, to), eager),
                piece(loop, to, loop.stop)});
  }

private:
  static bool can_split(const Loop& loop) {
    return loop.kind == LoopKind::Serial && is_exact(loop.variable.type()) &&
           is_constant(loop.step, 1) && can_repeat(loop.start) && can_repeat(loop.stop);
  }

  Node piece(Loop loop, const Node& start, const Node& stop) {
    loop.start = start;
    loop.stop = stop;
    return analyzer_.can_prove(ge(start, stop)) ? seq({}) : loop.node();
  }

  Node descend(const Node& node, bool eager) {
    return arith::map_in_context(analyzer_, node,
                                 [&](const Node& inner) { return visit(inner, eager); });
  }

  arith::Analyzer analyzer_;
};

} // namespace

Node partition_loops(const Node& function, const Recipe& recipe) {
  const bool eager = setting(settings_of(recipe, "LoopPartition"), "partition_const_loop") != 0;
  const bool has_work =
      eager || any_node(function, [](const Node& node) {
        return node.is(Op::Likely) || is_vectorized_loop(node) || has_partition_hint(node);
      });
  return has_work ? Partitioner().visit(function, eager) : function;
}

} // namespace tirade::passes
