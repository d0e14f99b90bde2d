#pragma once

#include "compiler/ir/node.h"

#include <optional>

namespace tirade::ir::graph {

/// A tensor's extent: a polynomial in variables, quotients, minima and maxima, or unknown.
/// Arithmetic that overflows or divides by zero throws a `Problem`.
class Extent {
public:
  Extent(int64_t value = 0) : constant_(value) {}
  /// From an integer expression; unknown from `None`.
  static Extent of(const Node& node);
  static Extent unknown();
  Node node() const;

  bool is_known() const { return is_known_; }
  std::optional<int64_t> value() const {
    return is_known_ && terms_.empty() ? std::optional(constant_) : std::nullopt;
  }
  /// These say "surely", so that for symbolic extents an answer and its opposite may both be false.
  bool equals(const Extent& other) const { return (*this - other).value() == 0; }
  bool differs_from(const Extent& other) const { return (*this - other).value().value_or(0) != 0; }
  bool is_below(const Extent& other) const { return (other - *this - 1).is_natural(); }
  bool is_natural() const;

  friend Extent operator+(Extent a, const Extent& b);
  friend Extent operator-(const Extent& a, const Extent& b) { return a + b * -1; }
  friend Extent operator*(const Extent& a, const Extent& b);
  /// Rounds down.
  friend Extent operator/(const Extent& a, const Extent& b);
  friend Extent operator%(const Extent& a, const Extent& b) { return a - a / b * b; }
  friend Extent least(const Extent& a, const Extent& b);
  friend Extent greatest(const Extent& a, const Extent& b);

private:
  struct Term {
    int64_t coefficient;
    Nodes factors; ///< In order of their hashes, as the terms are.
  };

  static Extent atom(const Node& node);
  void add(Term term);
  std::optional<Extent> over_term(const Term& divisor) const;
  Extent over_constant(int64_t divisor) const;

  int64_t constant_ = 0;
  std::vector<Term> terms_;
  bool is_known_ = true;
};

using Extents = std::vector<Extent>;

Extents extents_of(const Nodes& nodes);
Nodes nodes_of(const Extents& extents);
Extent product(std::span<const Extent> extents);

} // namespace tirade::ir::graph
