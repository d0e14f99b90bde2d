#include "compiler/ir/graph/extent.h"

#include "compiler/ir/build.h"
#include "compiler/ir/verify.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

// Past these an extent counts as unknown, which keeps long chains of operators linear.
constexpr size_t kMostTerms = 16;
constexpr uint32_t kLargestAtom = 200;

int64_t checked(__int128 value) {
  if (value > INT64_MAX || value < -INT64_MAX) {
    throw Problem{"bad shape", "an extent overflows"};
  }
  return static_cast<int64_t>(value);
}

int64_t floor_quotient(int64_t a, int64_t b) {
  return checked(__int128{a} / b) - (__int128{a} % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

bool hashes_lower(const Nodes& a, const Nodes& b) {
  return std::ranges::lexicographical_compare(a, b, {}, &Node::hash, &Node::hash);
}

} // namespace

Extent Extent::unknown() {
  Extent extent;
  extent.is_known_ = false;
  return extent;
}

Extent Extent::atom(const Node& node) {
  if (node.size() > kLargestAtom) {
    return unknown();
  }
  Extent extent;
  extent.terms_.push_back({1, {node}});
  return extent;
}

Extent Extent::of(const Node& node) {
  if (!node.type().is_integer() || node.type().is_vector()) {
    return unknown();
  }
  switch (node.op()) {
  case Op::IntConst: return node.integer();
  case Op::Add: return of(node[0]) + of(node[1]);
  case Op::Sub: return of(node[0]) - of(node[1]);
  case Op::Mul: return of(node[0]) * of(node[1]);
  case Op::FloorDiv: return of(node[0]) / of(node[1]);
  case Op::FloorMod: return of(node[0]) % of(node[1]);
  case Op::Min: return least(of(node[0]), of(node[1]));
  case Op::Max: return greatest(of(node[0]), of(node[1]));
  default: return atom(node.type() == kInt64 ? node : cast(kInt64, node));
  }
}

Node Extent::node() const {
  if (!is_known_) {
    return none();
  }
  Node sum;
  for (const Term& term : terms_) {
    Node part;
    for (const Node& factor : term.factors) {
      part = part ? part * factor : factor;
    }
    part = term.coefficient == 1 ? part : part * term.coefficient;
    sum = sum ? sum + part : part;
  }
  if (!sum || constant_ == 0) {
    return sum ? sum : int64(constant_);
  }
  return constant_ < 0 ? sum - -constant_ : sum + constant_;
}

bool Extent::is_natural() const {
  const auto is_extent = [](const Node& factor) { return factor.is(Op::Var); };
  return is_known_ && constant_ >= 0 && std::ranges::all_of(terms_, [&](const Term& term) {
           return term.coefficient > 0 && std::ranges::all_of(term.factors, is_extent);
         });
}

void Extent::add(Term term) {
  if (term.factors.empty()) {
    constant_ = checked(__int128{constant_} + term.coefficient);
    return;
  }
  auto place = std::ranges::lower_bound(terms_, term.factors, hashes_lower, &Term::factors);
  if (place == terms_.end() || place->factors != term.factors) {
    place = terms_.insert(place, {0, std::move(term.factors)});
  }
  place->coefficient = checked(__int128{place->coefficient} + term.coefficient);
  if (place->coefficient == 0) {
    terms_.erase(place);
  }
}

Extent operator+(Extent a, const Extent& b) {
  a.add({b.constant_, {}});
  for (const Extent::Term& term : b.terms_) {
    a.add(term);
  }
  return a.is_known_ && b.is_known_ && a.terms_.size() <= kMostTerms ? a : Extent::unknown();
}

Extent operator*(const Extent& a, const Extent& b) {
  Extent result = checked(__int128{a.constant_} * b.constant_);
  const auto add_product = [&](Extent::Term left, const Extent::Term& right) {
    left.coefficient = checked(__int128{left.coefficient} * right.coefficient);
    left.factors.insert(left.factors.end(), right.factors.begin(), right.factors.end());
    std::ranges::sort(left.factors, {}, &Node::hash);
    result.is_known_ = result.is_known_ && left.factors.size() <= kMostTerms;
    result.add(std::move(left));
  };
  for (const Extent::Term& left : a.terms_) {
    add_product(left, {b.constant_, {}});
    for (const Extent::Term& right : b.terms_) {
      add_product(left, right);
    }
  }
  for (const Extent::Term& right : b.terms_) {
    add_product(right, {a.constant_, {}});
  }
  const bool is_known = a.is_known_ && b.is_known_ && result.is_known_;
  return is_known && result.terms_.size() <= kMostTerms ? result : Extent::unknown();
}

std::optional<Extent> Extent::over_term(const Term& divisor) const {
  Extent quotient;
  for (Term term : terms_) {
    for (const Node& factor : divisor.factors) {
      const auto found = std::ranges::find(term.factors, factor);
      if (found == term.factors.end() || term.coefficient % divisor.coefficient != 0) {
        return std::nullopt;
      }
      term.factors.erase(found);
    }
    quotient.add({term.coefficient / divisor.coefficient, std::move(term.factors)});
  }
  return constant_ == 0 ? std::optional(quotient) : std::nullopt;
}

Extent Extent::over_constant(int64_t divisor) const {
  if (divisor == 0) {
    throw Problem{"bad shape", "an extent is divided by zero"};
  }
  Extent whole = floor_quotient(constant_, divisor);
  Extent rest = checked(constant_ - __int128{whole.constant_} * divisor);
  for (const Term& term : terms_) {
    if (term.coefficient % divisor == 0) {
      whole.add({term.coefficient / divisor, term.factors});
    } else {
      rest.add(term);
    }
  }
  return rest.terms_.empty() ? whole : whole + atom(floordiv(rest.node(), divisor));
}

Extent operator/(const Extent& a, const Extent& b) {
  if (!a.is_known_ || !b.is_known_) {
    return Extent::unknown();
  }
  if (b.terms_.empty()) {
    return a.over_constant(b.constant_);
  }
  const bool is_term = b.terms_.size() == 1 && b.constant_ == 0;
  const std::optional<Extent> exact = is_term ? a.over_term(b.terms_[0]) : std::nullopt;
  return exact ? *exact : Extent::atom(floordiv(a.node(), b.node()));
}

Extent least(const Extent& a, const Extent& b) {
  if (!a.is_known_ || (b - a).is_natural()) {
    return a;
  }
  return !b.is_known_ || (a - b).is_natural() ? b : Extent::atom(minimum(a.node(), b.node()));
}

Extent greatest(const Extent& a, const Extent& b) {
  if (!a.is_known_ || (a - b).is_natural()) {
    return a;
  }
  return !b.is_known_ || (b - a).is_natural() ? b : Extent::atom(maximum(a.node(), b.node()));
}

Extents extents_of(const Nodes& nodes) {
  Extents extents(nodes.size());
  std::ranges::transform(nodes, extents.begin(), Extent::of);
  return extents;
}

Nodes nodes_of(const Extents& extents) {
  Nodes nodes(extents.size());
  std::ranges::transform(extents, nodes.begin(), &Extent::node);
  return nodes;
}

Extent product(std::span<const Extent> extents) {
  Extent result = 1;
  for (const Extent& extent : extents) {
    result = result * extent;
  }
  return result;
}

} // namespace tirade::ir::graph
