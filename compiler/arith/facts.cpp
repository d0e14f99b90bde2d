#include "compiler/arith/facts.h"

#include "compiler/arith/effects.h"
#include "compiler/arith/prover.h"
#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

bool outlives_memory(const Node& atom, Facts::Lifetime lifetime) {
  return lifetime == Facts::Lifetime::Statements ? reads_memory(atom) : has_side_effects(atom);
}

Wide greatest(Wide coefficient, Limits limits) {
  return coefficient * (coefficient > 0 ? limits.upper : limits.lower);
}

/// A variable that thousands of guards mention keeps its first relations, which are its own
/// range, and its latest: each use of it tries them all.
void remember_relation(AtomFacts& facts, size_t position) {
  constexpr size_t kMostRelations = 12;
  if (facts.relations.size() == kMostRelations) {
    facts.relations.erase(facts.relations.begin() + kMostRelations / 3);
  }
  facts.relations.push_back(position);
}

} // namespace

size_t Facts::open_scope() {
  marks_.push_back({changes_.size(), relations_.size(), nonzero_.size()});
  return marks_.size() - 1;
}

void Facts::close_scope(size_t mark) {
  for (; changes_.size() > marks_[mark].changes; changes_.pop_back()) {
    Change& change = changes_.back();
    if (change.before) {
      atoms_[change.atom] = std::move(*change.before);
    } else {
      atoms_.erase(change.atom);
    }
  }
  relations_.resize(marks_[mark].relations);
  nonzero_.resize(marks_[mark].nonzero);
  marks_.resize(mark);
  while (layer().owner > mark) {
    layers_.pop_back();
  }
}

const AtomFacts* Facts::stated(const Node& atom) const {
  const auto found = atoms_.find(atom);
  return found == atoms_.end() ? nullptr : &found->second;
}

bool Facts::is_stated_nonzero(const Sum& sum) const {
  return std::ranges::any_of(nonzero_,
                             [&](const Sum& known) { return known == sum || known * -1 == sum; });
}

AtomFacts& Facts::edit(const Node& atom) {
  if (layer().owner == marks_.size()) {
    layers_.pop_back();
  }
  layers_.push_back({marks_.size()});
  const auto [entry, is_new] = atoms_.try_emplace(atom, AtomFacts{limits_of(atom.type())});
  changes_.push_back({atom, is_new ? std::nullopt : std::optional(entry->second)});
  return entry->second;
}

AtomFacts& Facts::define(const Node& variable) {
  AtomFacts& facts = edit(variable);
  facts = {.limits = limits_of(variable.type()), .age = changes_.size()};
  return facts;
}

void Facts::bind(const Node& variable, const ir::Range& range) {
  const Knowledge start = know(range.start);
  const Knowledge stop = know(range.stop);
  AtomFacts& facts = define(variable);
  facts.range = range;
  facts.limits = meet(facts.limits, {start.limits.lower, stop.limits.upper - 1});
  if (!start.sum.is_constant()) {
    assume_nonnegative(Sum::of(variable) - start.sum, Lifetime::Statements);
  }
  if (!stop.sum.is_constant()) {
    assume_nonnegative(stop.sum - Sum::of(variable) - 1, Lifetime::Statements);
    assume_fused(variable, stop.sum.lone_atom());
  }
}

/// A loop over `rows * columns` is a fused one, and its variable over `columns` is below `rows`.
void Facts::assume_fused(const Node& variable, const Node& extent) {
  if (!extent || !extent.is(Op::Mul) || extent.type() != variable.type() || wraps(extent.type()) ||
      know(variable).limits.lower < 0 || know(extent[0]).limits.lower < 0) {
    return;
  }
  for (const size_t rows : {0, 1}) {
    const Sum count = know(extent[rows]).sum;
    assume_nonnegative(count - 1, Lifetime::Statements);
    assume_nonnegative(count - Sum::of(floordiv(variable, extent[1 - rows])) - 1,
                       Lifetime::Statements);
  }
}

void Facts::bind(const Node& variable, const Node& value) {
  const Knowledge known = know(value);
  AtomFacts& facts = define(variable);
  facts.value = value;
  if (!is_exact(variable.type())) {
    return;
  }
  facts.limits = meet(facts.limits, known.limits);
  facts.congruence = known.congruence;
  const auto is_unstable = [](const Term& term) { return reads_memory(term.atom); };
  if (variable.type().is_vector() || known.sum.is_constant() ||
      std::ranges::any_of(known.sum.terms, is_unstable)) {
    return;
  }
  // Only the variable leads to these. A pass may have hoisted a value that overflows where it is
  // not used, so its mere presence must say nothing of its operands.
  facts.definition = known.sum;
  for (const int sign : {1, -1}) {
    remember_relation(facts, relations_.size());
    relations_.push_back((Sum::of(variable) - known.sum) * sign);
  }
}

void Facts::assume(const Node& condition, bool truth, Lifetime lifetime) {
  if (condition.type().is_vector() || condition.is(Op::IntConst)) {
    return;
  }
  if (condition.is(Op::Not) || condition.is(Op::Likely)) {
    assume(condition[0], truth != condition.is(Op::Not), lifetime);
  } else if (condition.is(truth ? Op::And : Op::Or)) {
    assume(condition[0], truth, lifetime);
    assume(condition[1], truth, lifetime);
  } else if (ir::is_comparison(condition.op()) && is_exact(condition[0].type())) {
    assume_comparison(condition, truth, lifetime);
  } else if (!outlives_memory(condition, lifetime)) {
    const AtomFacts* facts = stated(condition);
    const Node value = facts != nullptr ? facts->value : Node();
    edit(condition).limits = truth ? Limits{1, 1} : Limits{0, 0};
    if (value && value.size() <= kRevisitedSize && ir::is_comparison(value.op())) {
      assume(value, truth, Lifetime::Statements);
    }
  }
}

void Facts::assume_comparison(const Node& comparison, bool truth, Lifetime lifetime) {
  const Claim claim = claim_of(*this, comparison, truth);
  switch (claim.kind) {
  case Claim::Kind::Nonnegative: return assume_nonnegative(claim.sum, lifetime);
  case Claim::Kind::Zero: return assume_zero(claim.sum, lifetime);
  case Claim::Kind::Nonzero: return assume_nonzero(claim.sum, lifetime);
  }
}

void Facts::assume_zero(const Sum& sum, Lifetime lifetime) {
  assume_nonnegative(sum, lifetime);
  assume_nonnegative(sum * -1, lifetime);
  if (sum.terms.size() != 1 || magnitude(sum.terms[0].coefficient) != 1) {
    return;
  }
  const Node& atom = sum.terms[0].atom;
  if ((atom.is(Op::FloorMod) || atom.is(Op::Mod)) && !outlives_memory(atom, lifetime)) {
    const Wide rest = -sum.constant * sum.terms[0].coefficient;
    const Sum dividend = know(atom[0]).sum;
    assume_congruent(dividend, Congruence::of(constant_value(atom[1]).value_or(1), rest));
  }
}

void Facts::assume_congruent(const Sum& sum, Congruence congruence) {
  if (congruence.stride <= 1) {
    return;
  }
  const Sum rest = split_multiples(sum, congruence.stride).rest;
  if (rest.terms.size() == 1 && magnitude(rest.terms[0].coefficient) == 1) {
    const auto& [atom, sign] = rest.terms[0];
    AtomFacts& facts = edit(atom);
    facts.congruence =
        meet(facts.congruence,
             Congruence::of(congruence.stride, (congruence.base - rest.constant) * sign));
  }
}

void Facts::assume_nonzero(const Sum& sum, Lifetime lifetime) {
  const auto is_unstable = [&](const Term& term) { return outlives_memory(term.atom, lifetime); };
  if (sum.is_constant() || std::ranges::any_of(sum.terms, is_unstable)) {
    return;
  }
  if (proves_nonnegative(*this, sum)) {
    assume_nonnegative(sum - 1, lifetime);
  } else if (proves_nonnegative(*this, sum * -1)) {
    assume_nonnegative(sum * -1 - 1, lifetime);
  } else {
    edit(sum.terms[0].atom);
    nonzero_.push_back(sum);
  }
}

void Facts::assume_nonnegative(Sum sum, Lifetime lifetime) {
  if (!sum.is_tame()) {
    return;
  }
  // An atom that a store could change gives way to the most that it could have been.
  std::erase_if(sum.terms, [&](const Term& term) {
    const bool unstable = outlives_memory(term.atom, lifetime);
    sum.constant += unstable ? greatest(term.coefficient, know(term.atom).limits) : 0;
    return unstable;
  });
  if (sum.is_constant() || !sum.is_tame()) {
    return;
  }
  sum = in_lowest_terms(std::move(sum));
  std::vector<Limits> before;
  before.reserve(sum.terms.size());
  for (const Term& term : sum.terms) {
    before.push_back(know(term.atom).limits);
  }
  const Wide slack = plain_limits(sum).upper;
  for (size_t index = 0; index < before.size(); ++index) {
    const auto& [atom, coefficient] = sum.terms[index];
    const auto [lower, upper] = before[index];
    const Wide reach = floor_div(slack, magnitude(coefficient));
    AtomFacts& facts = edit(atom);
    facts.limits = meet(before[index], coefficient > 0 ? Limits{upper - reach, upper}
                                                       : Limits{lower, lower + reach});
    if (sum.terms.size() > 1) {
      remember_relation(facts, relations_.size());
    }
  }
  if (sum.terms.size() > 1) {
    relations_.push_back(sum);
  } else {
    look_inside(sum.terms[0], sum.constant, lifetime);
  }
  restate_for_definitions(sum, lifetime);
}

/// A guard on a bound variable is a use of it, and so tells of its value's operands too.
void Facts::restate_for_definitions(const Sum& sum, Lifetime lifetime) {
  constexpr int kDeepest = 3;
  Sum expanded = sum;
  for (const auto& [atom, coefficient] : sum.terms) {
    if (const std::optional<Sum>& definition = stated(atom)->definition) {
      expanded.add(atom, -coefficient);
      expanded.add(*definition, coefficient);
    }
  }
  if (expanded != sum && restatements_ < kDeepest) {
    ++restatements_;
    assume_nonnegative(std::move(expanded), lifetime);
    --restatements_;
  }
}

/// Passes `sign * atom + constant >= 0` on to the operands of the atom.
void Facts::look_inside(const Term& term, Wide constant, Lifetime lifetime) {
  const auto& [atom, sign] = term;
  if (atom.size() > kRevisitedSize) {
    return;
  }
  if (atom.is(sign > 0 ? Op::Min : Op::Max)) {
    assume_nonnegative(know(atom[0]).sum * sign + constant, lifetime);
    assume_nonnegative(know(atom[1]).sum * sign + constant, lifetime);
  } else if (const std::optional<Wide> divisor = constant_divisor(atom, Op::FloorDiv)) {
    const Wide slack = constant * *divisor + (sign > 0 ? 0 : *divisor - 1);
    assume_nonnegative(know(atom[0]).sum * sign + slack, lifetime);
  }
}

} // namespace tirade::arith
