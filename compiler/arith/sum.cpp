#include "compiler/arith/sum.h"

#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

constexpr size_t kMostTerms = 32;
constexpr Wide kLargestConstant = Wide{1} << 72;

/// Compares hashes first, without a call: nearly all pairs differ there.
bool same_atom(const Node& a, const Node& b) { return a.hash() == b.hash() && a == b; }

bool precedes(const Node& a, const Node& b) {
  if (a.size() != b.size() || a.op() != b.op()) {
    return std::pair(b.size(), a.op()) < std::pair(a.size(), b.op());
  }
  if ((a.is(Op::Var) || a.is(Op::BufferRef)) && a.name() != b.name()) {
    return a.name() < b.name();
  }
  // Nobody reads an atom this large, and two such may differ only at the bottom.
  if (a.size() > 64) {
    return a.hash() < b.hash();
  }
  const auto [left, right] = std::ranges::mismatch(a.operands(), b.operands(), same_atom);
  return left != a.operands().end() && right != b.operands().end() ? precedes(*left, *right)
                                                                   : a.hash() < b.hash();
}

bool only_subtracts(const Sum& sum) {
  return std::ranges::all_of(sum.terms, [](const Term& term) { return term.coefficient < 0; });
}

/// Builds a sum from left to right, and keeps the value of each operation.
class PartialSum {
public:
  PartialSum(Type type, std::vector<Sum>* parts) : type_(type), parts_(parts) {}

  Node result() const { return failed_ ? Node() : node_; }

  void add_constant(Wide value) {
    append(literal(node_ ? magnitude(value) : value), {{}, value}, value < 0);
  }

  void add_term(const Term& term) {
    const Wide factor = node_ ? magnitude(term.coefficient) : term.coefficient;
    Node part = term.atom;
    if (part.type() != type_) {
      part = ir::cast(type_, part);
      note(Sum::of(term.atom));
    }
    if (factor != 1) {
      part = part * literal(factor);
      note({{{term.atom, factor}}});
    }
    append(part, {{term}}, term.coefficient < 0);
  }

private:
  Node literal(Wide value) {
    failed_ = failed_ || !fits(type_, value);
    return make_constant(type_, value);
  }

  void note(const Sum& value) {
    if (parts_ != nullptr) {
      parts_->push_back(value);
    }
  }

  void append(const Node& part, const Sum& value, bool subtract) {
    value_.add(value);
    if (node_) {
      note(value_);
    }
    node_ = node_ ? ir::binary(subtract ? Op::Sub : Op::Add, node_, part) : part;
  }

  Type type_;
  std::vector<Sum>* parts_;
  Node node_;
  Sum value_;
  bool failed_ = false;
};

} // namespace

Node Sum::lone_atom() const {
  return terms.size() == 1 && terms[0].coefficient == 1 && constant == 0 ? terms[0].atom : Node();
}

Wide Sum::coefficient(const Node& atom) const {
  for (const Term& term : terms) {
    if (same_atom(term.atom, atom)) {
      return term.coefficient;
    }
  }
  return 0;
}

Wide Sum::common_factor() const {
  Wide factor = 0;
  for (const Term& term : terms) {
    factor = gcd(factor, term.coefficient);
  }
  return factor;
}

bool Sum::is_tame() const {
  return terms.size() <= kMostTerms && magnitude(constant) <= kLargestConstant &&
         std::ranges::all_of(
             terms, [](const Term& term) { return magnitude(term.coefficient) <= kLargestFactor; });
}

void Sum::add(const Node& atom, Wide factor) {
  const auto found =
      std::ranges::find_if(terms, [&](const Term& term) { return same_atom(term.atom, atom); });
  if (found == terms.end()) {
    if (factor != 0) {
      terms.push_back({atom, factor});
    }
    return;
  }
  found->coefficient += factor;
  if (found->coefficient == 0) {
    terms.erase(found);
  }
}

void Sum::add(const Sum& other, Wide factor) {
  terms.reserve(terms.size() + other.terms.size());
  for (const Term& term : other.terms) {
    add(term.atom, term.coefficient * factor);
  }
  constant += other.constant * factor;
}

bool Sum::operator==(const Sum& other) const {
  return constant == other.constant && terms.size() == other.terms.size() &&
         std::ranges::all_of(terms, [&](const Term& term) {
           return other.coefficient(term.atom) == term.coefficient;
         });
}

Sum operator+(Sum a, const Sum& b) {
  a.add(b);
  return a;
}

Sum operator-(Sum a, const Sum& b) {
  a.add(b, -1);
  return a;
}

Sum operator+(Sum a, Wide b) {
  a.constant += b;
  return a;
}

Sum operator*(const Sum& a, Wide factor) {
  Sum product;
  product.add(a, factor);
  return product;
}

SumParts split_multiples(const Sum& sum, Wide divisor) {
  SumParts parts;
  for (const Term& term : sum.terms) {
    if (floor_mod(term.coefficient, divisor) == 0) {
      parts.whole.terms.push_back({term.atom, floor_div(term.coefficient, divisor)});
    } else {
      parts.rest.terms.push_back(term);
    }
  }
  if (floor_mod(sum.constant, divisor) == 0) {
    parts.whole.constant = floor_div(sum.constant, divisor);
  } else {
    parts.rest.constant = sum.constant;
  }
  return parts;
}

Sum substitute(const Sum& sum, const Node& atom, const Sum& value) {
  const Wide factor = sum.coefficient(atom);
  Sum result = sum;
  result.add(atom, -factor);
  result.add(value, factor);
  return result;
}

std::vector<Term> ordered_terms(const Sum& sum) {
  std::vector<Term> terms = sum.terms;
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    const Wide lead = magnitude(a.coefficient) - magnitude(b.coefficient);
    return lead != 0 ? lead > 0 : precedes(a.atom, b.atom);
  });
  return terms;
}

int64_t written_size(const Sum& sum, Type type) {
  int64_t size = sum.constant != 0 || only_subtracts(sum) ? 1 : -1;
  for (const Term& term : sum.terms) {
    size += int64_t{term.atom.size()} + 1 + (term.atom.type() != type ? 1 : 0) +
            (magnitude(term.coefficient) != 1 ? 2 : 0);
  }
  const bool opens_with_product = sum.constant == 0 && only_subtracts(sum) && size > 1 &&
                                  ordered_terms(sum)[0].coefficient != -1;
  return opens_with_product ? size - 2 : size;
}

Node write_sum(const Sum& sum, Type type, std::vector<Sum>* parts) {
  const std::vector<Term> terms = ordered_terms(sum);
  const bool constant_first = terms.empty() || (sum.constant != 0 && only_subtracts(sum));
  PartialSum partial(type, parts);
  if (constant_first) {
    partial.add_constant(sum.constant);
  }
  for (const bool positive : {true, false}) {
    for (const Term& term : terms) {
      if ((term.coefficient > 0) == positive) {
        partial.add_term(term);
      }
    }
  }
  if (!constant_first && sum.constant != 0) {
    partial.add_constant(sum.constant);
  }
  return partial.result();
}

} // namespace tirade::arith
