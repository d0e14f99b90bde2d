#include "compiler/arith/analyzer.h"

#include "compiler/arith/canonical.h"
#include "compiler/arith/effects.h"
#include "compiler/arith/intervals.h"
#include "compiler/arith/simplifier.h"
#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;

struct Analyzer::State : Facts {};

namespace {

/// Puts values in the place of bound variables, until the expression is no longer small.
Node inline_bindings(const Facts& facts, Node expression) {
  constexpr int kRounds = 8;
  for (int round = 0; round < kRounds && expression.size() <= kRevisitedSize; ++round) {
    const Node next = ir::rewrite(expression, [&](const Node& node) {
      const AtomFacts* stated = node.is(Op::Var) ? facts.stated(node) : nullptr;
      return stated != nullptr && stated->value && !reads_memory(stated->value) ? stated->value
                                                                                : node;
    });
    if (next.same(expression)) {
      break;
    }
    expression = next;
  }
  return expression;
}

int64_t saturate(Wide value) {
  return static_cast<int64_t>(std::clamp<Wide>(value, Bounds::kNoLower, Bounds::kNoUpper));
}

} // namespace

Analyzer::Analyzer() : state_(std::make_unique<State>()) {}
Analyzer::~Analyzer() = default;

Analyzer::Scope::Scope(Analyzer& analyzer)
    : analyzer_(analyzer), mark_(analyzer.state_->open_scope()) {}
Analyzer::Scope::~Scope() { analyzer_.state_->close_scope(mark_); }

void Analyzer::bind(const Node& variable, const ir::Range& range) { state_->bind(variable, range); }
void Analyzer::bind(const Node& variable, const Node& value) { state_->bind(variable, value); }

void Analyzer::assume(const Node& condition) {
  state_->assume(condition, true, Facts::Lifetime::Statements);
}

Node Analyzer::simplify(const Node& expression) { return arith::simplify(*state_, expression); }

bool Analyzer::can_prove(const Node& condition) {
  if (has_side_effects(condition)) {
    return false;
  }
  if (const Limits truth = state_->know(condition).limits; truth.is_single()) {
    return truth.lower == 1;
  }
  return constant_value(simplify(inline_bindings(*state_, condition))) == 1;
}

bool Analyzer::can_prove_equal(const Node& a, const Node& b) {
  if (a == b) {
    return !has_side_effects(a);
  }
  return constant_difference(a, b) == 0 ||
         (a.type() == b.type() && is_exact(a.type()) && can_prove(eq(a, b)));
}

std::optional<int64_t> Analyzer::constant_difference(const Node& a, const Node& b) {
  if (!is_exact(a.type()) || !is_exact(b.type()) || has_side_effects(a) || has_side_effects(b)) {
    return std::nullopt;
  }
  Limits limits = state_->limits(state_->difference(a, b));
  if (!limits.is_single()) {
    const Node left = simplify(inline_bindings(*state_, a));
    const Node right = simplify(inline_bindings(*state_, b));
    limits = state_->limits(recombine(*state_, state_->difference(left, right), a.type()));
  }
  const bool is_known = limits.is_single() && fits(ir::kInt64, limits.lower);
  return is_known ? std::optional(static_cast<int64_t>(limits.lower)) : std::nullopt;
}

Bounds Analyzer::bounds(const Node& expression) {
  if (!is_exact(expression.type())) {
    return {};
  }
  const Limits limits = state_->know(expression).limits;
  // The lower bound of a large uint64 must not read as "unbounded above".
  return {std::min(saturate(limits.lower), Bounds::kNoUpper - 1), saturate(limits.upper)};
}

ModularSet Analyzer::modular_set(const Node& expression) {
  const auto [stride, base] = state_->know(expression).congruence;
  return {static_cast<int64_t>(stride), static_cast<int64_t>(base)};
}

Interval Analyzer::interval(const Node& expression, std::span<const ir::Name> relaxed) {
  return relax(*state_, expression, relaxed);
}

Node simplify(const Node& expression) {
  return expression.operands().empty() ? expression : Analyzer().simplify(expression);
}

} // namespace tirade::arith
