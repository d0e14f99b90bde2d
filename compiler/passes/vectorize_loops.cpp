#include "compiler/arith/context.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/widen.h"

#include <algorithm>
#include <numeric>

namespace tirade::passes {
namespace {

/// Wider vectors only slow LLVM down, so a longer loop runs in strips.
constexpr int64_t kMaxStripLanes = 64;

/// A divisor of the loop's length; a power of two, which fills whole registers, if one is wide
/// enough.
int64_t strip_lanes(int64_t trips) {
  if (trips > kMaxStripLanes && trips % 8 == 0) {
    return std::gcd(trips, kMaxStripLanes);
  }
  int64_t lanes = std::min(trips, kMaxStripLanes);
  while (lanes > 1 && trips % lanes != 0) {
    --lanes;
  }
  return lanes;
}

/// The bounds checks in a loop's body, and tests that show, before it, that all lanes pass them.
struct LaneGuards {
  Nodes conditions, tests;
};

class Vectorizer {
public:
  explicit Vectorizer(const Node& function) : names_(function) {}

  Node visit(const Node& original) {
    if (is_expression(original.op())) {
      return original;
    }
    const Node node =
        arith::map_in_context(analyzer_, original, [&](const Node& inner) { return visit(inner); });
    if (!is_vectorized_loop(node)) {
      return node;
    }
    Loop loop = Loop::of(node);
    loop.kind = LoopKind::Serial;
    const int64_t trips = constant_trips(loop).value_or(0);
    const int64_t lanes = strip_lanes(trips);
    if (lanes < 2) {
      return loop.node();
    }
    Prelude prelude(names_);
    loop.start = prelude.pin(loop.start, "start");
    loop = counted_from_zero(loop, constant(loop.variable.type(), trips));
    return prelude.then(lanes == trips ? vectorize(loop, lanes) : in_strips(loop, lanes));
  }

private:
  Node in_strips(Loop loop, int64_t lanes) {
    const Type type = loop.variable.type();
    Loop strips{.variable = variable(names_.fresh(loop.variable.name()), type),
                .stop = constant(type, loop.stop.integer() / lanes)};
    loop.stop = constant(type, lanes);
    loop.body =
        substitute(loop.body, {{loop.variable.name(), strips.variable * lanes + loop.variable}});
    const arith::Analyzer::Scope scope(analyzer_);
    arith::enter_loop(analyzer_, Loop::of(strips.node()));
    return with_body(strips, vectorize(loop, lanes));
  }

  /// Where a guard splits the lanes, only the strips on the border take a masked or scalar form.
  Node vectorize(const Loop& scalar, int64_t lanes) {
    const LaneGuards guards = lane_guards(scalar, lanes);
    const Node body = seq({assuming(scalar.body, guards.conditions)});
    const Node wide = widen_body(body, scalar.variable, lanes, names_);
    if (!wide) {
      return scalar.node();
    }
    const Node test = analyzer_.simplify(conjunction(guards.tests));
    if (is_constant(test, 1)) {
      return wide;
    }
    // A scalar loop inside a reduction would keep the accumulator out of registers.
    const Node masked = contains(scalar.body, Op::If)
                            ? Node()
                            : widen_body(scalar.body, scalar.variable, lanes, names_);
    return if_statement(test, wide, masked ? masked : scalar.node());
  }

  LaneGuards lane_guards(const Loop& loop, int64_t lanes) {
    LaneGuards guards;
    const NameSet inner = variables_defined_in(loop.body);
    const Nodes& statements = loop.body.operands();
    walk(loop.body, [&](const Node& node) {
      if (!node.is(Op::If) && !node.is(Op::IfThenElse)) {
        return;
      }
      const bool always_evaluated = node.same(statements.front());
      for (const Node& condition : conjuncts(Branch::of(node).condition)) {
        const Node test = can_repeat(condition) && !mentions_any(condition, inner)
                              ? at_weakest_lane(condition, loop.variable, lanes)
                              : Node();
        if (test && (always_evaluated || cannot_fail(test, analyzer_)) &&
            !analyzer_.can_prove(logical_not(test))) {
          guards.conditions.push_back(condition);
          guards.tests.push_back(test);
        }
      }
    });
    return guards;
  }

  /// For a condition that is monotonic in the lane, its value in the lane where it fails first.
  static Node at_weakest_lane(const Node& condition, const Node& lane, int64_t lanes) {
    const std::optional<arith::LinearForm> excess = as_inequality(condition);
    const int64_t slope = excess ? excess->coefficient(lane) : 0;
    if (slope == 0 || std::ranges::any_of(excess->terms, [&](const arith::LinearTerm& term) {
          return term.atom != lane && mentions(term.atom, lane.name());
        })) {
      return {};
    }
    return substitute(condition, {{lane.name(), constant(lane.type(), slope > 0 ? lanes - 1 : 0)}});
  }

  FreshNames names_;
  arith::Analyzer analyzer_;
};

} // namespace

Node vectorize_loops(const Node& function) {
  return any_statement(function, is_vectorized_loop) ? Vectorizer(function).visit(function)
                                                     : function;
}

} // namespace tirade::passes
