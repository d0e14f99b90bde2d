#include "compiler/arith/prover.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

Op negated_comparison(Op op) {
  switch (op) {
  case Op::Eq: return Op::Ne;
  case Op::Ne: return Op::Eq;
  case Op::Lt: return Op::Ge;
  case Op::Le: return Op::Gt;
  case Op::Gt: return Op::Le;
  default: return Op::Lt;
  }
}

/// A product lies between the multiples of one factor that the other's limits give.
void add_product_bounds(Facts& facts, const Node& atom, bool from_below, std::vector<Sum>& found) {
  for (const size_t side : {0, 1}) {
    const Limits other = facts.know(atom[1 - side]).limits;
    const Wide times = from_below ? other.lower : other.upper;
    if (facts.know(atom[side]).limits.lower >= 0 && magnitude(times) < (1 << 24)) {
      found.push_back((Sum::of(atom) - facts.know(atom[side]).sum * times) * (from_below ? 1 : -1));
    }
  }
}

/// Inequalities that bound an atom from one side, by the meaning of its operator.
std::vector<Sum> inherent_bounds(Facts& facts, const Node& atom, bool from_below) {
  std::vector<Sum> found;
  const auto operand = [&](size_t index) -> const Knowledge& { return facts.know(atom[index]); };
  if (const std::optional<Wide> divisor = constant_divisor(atom, Op::FloorDiv)) {
    const Sum rest = operand(0).sum - Sum::of(atom) * *divisor;
    found.push_back(from_below ? rest * -1 + (*divisor - 1) : rest);
  } else if (atom.is(from_below ? Op::Max : Op::Min)) {
    for (const size_t side : {0, 1}) {
      found.push_back((Sum::of(atom) - operand(side).sum) * (from_below ? 1 : -1));
    }
  } else if (atom.is(Op::Mul) && !wraps(atom.type())) {
    add_product_bounds(facts, atom, from_below, found);
  } else if (ir::is_division(atom.op()) && !from_below && operand(1).limits.lower >= 0) {
    if (operand(0).limits.lower >= 0) {
      found.push_back(operand(0).sum - Sum::of(atom));
    }
    if ((atom.is(Op::FloorMod) || atom.is(Op::Mod)) && !operand(1).sum.is_constant()) {
      found.push_back(operand(1).sum - Sum::of(atom) - 1);
    }
  }
  return found;
}

class ProofSearch {
public:
  explicit ProofSearch(Facts& facts) : facts_(facts) {}

  /// A wide, shallow search comes first, so that the deep one cannot hide a short proof.
  bool run(const Sum& goal) {
    for (const int depth : {2, 16}) {
      steps_ = kSteps;
      cut_short_ = false;
      if (attempt(goal, depth)) {
        return true;
      }
      if (!cut_short_) {
        break;
      }
    }
    return false;
  }

private:
  static constexpr int kSteps = 40;

  bool attempt(const Sum& goal, int depth) {
    const Limits limits = facts_.plain_limits(goal);
    if (limits.lower >= 0 || limits.upper < 0) {
      return limits.lower >= 0;
    }
    // With one atom and no relations, the atom's limits have said all there is.
    if (goal.terms.size() == 1 && facts_.relations().empty()) {
      return false;
    }
    if (depth == 0 || steps_ <= 0) {
      cut_short_ = true;
      return false;
    }
    return std::ranges::any_of(goal.terms, [&](const Term& term) {
      return by_relation(goal, term, depth - 1) || by_meaning(goal, term, depth - 1);
    });
  }

  bool by_fact(const Sum& goal, const Term& term, const Sum& fact, int depth) {
    std::optional<Elimination> step = steps_ > 0 ? eliminate(goal, term, fact) : std::nullopt;
    if (!step) {
      return false;
    }
    --steps_;
    return attempt(in_lowest_terms(std::move(step->rest) + (step->scale - 1)), depth);
  }

  bool by_relation(const Sum& goal, const Term& term, int depth) {
    const AtomFacts* stated = facts_.stated(term.atom);
    if (stated == nullptr) {
      return false;
    }
    // A copy, because analysing an atom may state facts of its own for a moment.
    const std::vector<size_t> positions = stated->relations;
    return std::ranges::any_of(positions, [&](size_t position) {
      const Sum& relation = facts_.relations()[position];
      if (undoes_a_step(relation)) {
        return false;
      }
      used_.push_back(&relation);
      const bool proved = by_fact(goal, term, relation, depth);
      used_.pop_back();
      return proved;
    });
  }

  /// Using a relation twice, or both halves of an equation, only leads back.
  bool undoes_a_step(const Sum& relation) const {
    return std::ranges::any_of(used_, [&](const Sum* used) {
      return used->terms.size() == relation.terms.size() &&
             std::ranges::all_of(used->terms, [&](const Term& term) {
               return magnitude(relation.coefficient(term.atom)) == magnitude(term.coefficient);
             });
    });
  }

  bool by_meaning(const Sum& goal, const Term& term, int depth) {
    const bool from_below = term.coefficient > 0;
    if (term.atom.is(from_below ? Op::Min : Op::Max) || term.atom.is(Op::Select)) {
      const std::span cases = std::span(term.atom.operands()).last(2);
      return std::ranges::all_of(cases, [&](const Node& value) {
        const Sum instance = substitute(goal, term.atom, facts_.know(value).sum);
        return --steps_ >= 0 && instance.is_tame() && attempt(instance, depth);
      });
    }
    return std::ranges::any_of(
        inherent_bounds(facts_, term.atom, from_below),
        [&](const Sum& fact) { return fact.is_tame() && by_fact(goal, term, fact, depth); });
  }

  Facts& facts_;
  std::vector<const Sum*> used_;
  int steps_ = 0;
  bool cut_short_ = false;
};

} // namespace

Claim claim_of(Op comparison, const Sum& left, const Sum& right) {
  switch (comparison) {
  case Op::Eq: return {Claim::Kind::Zero, left - right};
  case Op::Ne: return {Claim::Kind::Nonzero, left - right};
  case Op::Lt: return {Claim::Kind::Nonnegative, right - left - 1};
  case Op::Le: return {Claim::Kind::Nonnegative, right - left};
  case Op::Gt: return {Claim::Kind::Nonnegative, left - right - 1};
  default: return {Claim::Kind::Nonnegative, left - right};
  }
}

Claim claim_of(Facts& facts, const Node& comparison, bool truth) {
  return claim_of(truth ? comparison.op() : negated_comparison(comparison.op()),
                  facts.know(comparison[0]).sum, facts.know(comparison[1]).sum);
}

bool proves_nonnegative(Facts& facts, const Sum& sum) {
  return sum.is_tame() && ProofSearch(facts).run(in_lowest_terms(sum));
}

bool proves(Facts& facts, const Claim& claim) {
  const Sum& sum = claim.sum;
  if (claim.kind == Claim::Kind::Nonzero && sum.is_tame()) {
    const Congruence congruence = facts.congruence(sum);
    return congruence.base != 0 || facts.is_stated_nonzero(sum) ||
           proves_nonnegative(facts, sum - 1) || proves_nonnegative(facts, sum * -1 - 1);
  }
  return proves_nonnegative(facts, sum) &&
         (claim.kind == Claim::Kind::Nonnegative || proves_nonnegative(facts, sum * -1));
}

Sum in_lowest_terms(Sum sum) {
  if (const Wide factor = sum.common_factor(); factor > 1) {
    for (Term& term : sum.terms) {
      term.coefficient = floor_div(term.coefficient, factor);
    }
    sum.constant = floor_div(sum.constant, factor);
  }
  return sum;
}

std::optional<Elimination> eliminate(const Sum& sum, const Term& term, const Sum& fact) {
  const Wide other = fact.coefficient(term.atom);
  if (other == 0 || (other > 0) != (term.coefficient > 0)) {
    return std::nullopt;
  }
  const Wide shared = gcd(other, term.coefficient);
  Elimination step{{}, floor_div(magnitude(other), shared)};
  step.rest.add(sum, step.scale);
  step.rest.add(fact, -floor_div(magnitude(term.coefficient), shared));
  return step.rest.is_tame() ? std::optional(std::move(step)) : std::nullopt;
}

std::optional<Wide> constant_divisor(const Node& node, Op op) {
  const Wide divisor = node.is(op) ? constant_value(node[1]).value_or(0) : 0;
  return divisor > 0 && divisor <= kLargestFactor ? std::optional(divisor) : std::nullopt;
}

} // namespace tirade::arith
