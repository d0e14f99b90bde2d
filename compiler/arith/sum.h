#pragma once

#include "compiler/arith/limits.h"

namespace tirade::arith {

struct Term {
  ir::Node atom;
  Wide coefficient = 1;
};

/// A sum over the exact integers, so it has no type and cannot overflow. Atoms are distinct, and
/// no coefficient is zero.
struct Sum {
  std::vector<Term> terms = {};
  Wide constant = 0;

  static Sum of(const ir::Node& atom) { return {{{atom}}}; }
  bool is_constant() const { return terms.empty(); }
  /// The atom, if the sum is nothing more; else null.
  ir::Node lone_atom() const;
  Wide coefficient(const ir::Node& atom) const;
  /// The greatest common divisor of the coefficients.
  Wide common_factor() const;
  /// Whether it is short enough to be quick, and its numbers are small enough that one more
  /// multiplication by a coefficient, or by an atom's limits, stays within `Wide`.
  bool is_tame() const;

  void add(const ir::Node& atom, Wide factor);
  void add(const Sum& other, Wide factor = 1);
  bool operator==(const Sum& other) const;
};

/// The bound on a tame coefficient.
inline constexpr Wide kLargestFactor = Wide{1} << 48;

Sum operator+(Sum a, const Sum& b);
Sum operator-(Sum a, const Sum& b);
Sum operator+(Sum a, Wide b);
inline Sum operator-(Sum a, Wide b) { return std::move(a) + -b; }
Sum operator*(const Sum& a, Wide factor);

/// `whole * divisor + rest`, where `whole` takes the terms, and the constant, that are multiples.
struct SumParts {
  Sum whole, rest;
};
SumParts split_multiples(const Sum& sum, Wide divisor);

/// `sum` with `value` in the place of the atom.
Sum substitute(const Sum& sum, const ir::Node& atom, const Sum& value);

/// By falling magnitude, and otherwise by the atoms' structure alone: equal sums get one order.
std::vector<Term> ordered_terms(const Sum& sum);

/// The number of nodes that `write_sum` takes.
int64_t written_size(const Sum& sum, ir::Type type);

/// The sum as an expression whose parts may overflow, or null if a literal does not fit the type.
/// `parts`, if given, receives the value of each operation in it.
ir::Node write_sum(const Sum& sum, ir::Type type, std::vector<Sum>* parts = nullptr);

} // namespace tirade::arith
