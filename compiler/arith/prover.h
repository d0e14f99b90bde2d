#pragma once

#include "compiler/arith/facts.h"

// Proofs about sums, by a bounded search that cancels one atom at a time against a known
// inequality. With `a < b` and `b < c` as the inequalities, that is a transitive comparison.
namespace tirade::arith {

/// A comparison, as a statement about one sum.
struct Claim {
  enum class Kind : uint8_t { Nonnegative, Zero, Nonzero };
  Kind kind;
  Sum sum;
};

Claim claim_of(ir::Op comparison, const Sum& left, const Sum& right);
/// The claim that a comparison of integers or bools has this truth.
Claim claim_of(Facts& facts, const ir::Node& comparison, bool truth);

bool proves(Facts& facts, const Claim& claim);
bool proves_nonnegative(Facts& facts, const Sum& sum);

/// A sum that is not negative in just the same cases, and whose coefficients have no common factor.
Sum in_lowest_terms(Sum sum);

/// `scale * sum >= rest`, and `rest` lacks one of the atoms of `sum`.
struct Elimination {
  Sum rest;
  Wide scale = 1;
};
/// Cancels a term of `sum` against `fact >= 0`, if the signs agree and the result is tame.
std::optional<Elimination> eliminate(const Sum& sum, const Term& term, const Sum& fact);

/// The divisor, if the node is this division or remainder by a positive, tame constant.
std::optional<Wide> constant_divisor(const ir::Node& node, ir::Op op);

} // namespace tirade::arith
