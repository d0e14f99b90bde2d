#include "compiler/arith/canonical.h"

#include "compiler/arith/division.h"
#include "compiler/arith/prover.h"
#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

/// `x == x // d * d + x % d`, from the side of the product with a symbolic `d`.
void add_product_identity(Facts& facts, const Node& atom, std::vector<Sum>& zeros) {
  for (const size_t side : {0, 1}) {
    const Node& part = atom[side];
    if (part.is(Op::FloorDiv) && part[1] == atom[1 - side] && !wraps(atom.type())) {
      zeros.push_back(Sum::of(atom) + facts.know(floormod(part[0], part[1])).sum -
                      facts.know(part[0]).sum);
    }
  }
}

/// Sums that are zero and mention the atom. Adding a multiple of one may shorten a sum.
std::vector<Sum> find_identities(Facts& facts, const Node& atom) {
  std::vector<Sum> zeros;
  if (atom.is(Op::Mul)) {
    add_product_identity(facts, atom, zeros);
    return zeros;
  }
  const std::optional<Wide> divisor = constant_divisor(atom, atom.op());
  if (!divisor) {
    return zeros;
  }
  SafeWriter writer(facts, atom, atom.type());
  const Sum self = Sum::of(atom);
  const Sum& dividend = facts.know(atom[0]).sum;
  const std::optional<Sum> whole = quotient(writer, dividend, *divisor);
  const std::optional<Sum> rest = remainder(writer, dividend, *divisor);
  const bool is_quotient = atom.is(Op::FloorDiv);
  if (const std::optional<Sum>& other = is_quotient ? rest : whole) {
    zeros.push_back(is_quotient ? self * *divisor + *other - dividend
                                : *other * *divisor + self - dividend);
  }
  if (const std::optional<Sum>& same = is_quotient ? whole : rest; same && *same != self) {
    zeros.push_back(self - *same);
  }
  // `x // a % b * a + x % a == x % (a * b)`
  if (const auto inner = is_quotient ? std::nullopt : undivide(facts, dividend)) {
    const std::optional<Sum> low = remainder(writer, inner->dividend, inner->divisor);
    const std::optional<Sum> both = remainder(writer, inner->dividend, inner->divisor * *divisor);
    if (low && both) {
      zeros.push_back(self * inner->divisor + *low - *both);
    }
  }
  std::erase_if(zeros, [](const Sum& zero) { return !zero.is_tame(); });
  return zeros;
}

const std::vector<Sum>& identities_of(Facts& facts, const Node& atom) {
  if (const auto found = facts.identities().find(atom); found != facts.identities().end()) {
    return found->second;
  }
  std::vector<Sum> zeros = find_identities(facts, atom);
  return facts.identities()[atom] = std::move(zeros);
}

/// Merely trading a remainder for a quotient would hide the digits that a later division needs.
bool joins_terms(const Sum& sum, const Sum& candidate) {
  const auto is_gone = [&](const Term& term) { return candidate.coefficient(term.atom) == 0; };
  return std::ranges::count_if(sum.terms, is_gone) >= 2;
}

/// The shortest sum that one identity makes of this one, if any is shorter.
std::optional<Sum> shorten(Facts& facts, const Sum& sum, Type type) {
  std::optional<Sum> best;
  int64_t best_size = written_size(sum, type);
  for (const auto& [atom, coefficient] : sum.terms) {
    if (!atom.is(Op::FloorDiv) && !atom.is(Op::FloorMod) && !atom.is(Op::Mul)) {
      continue;
    }
    for (const Sum& zero : identities_of(facts, atom)) {
      const Wide own = zero.coefficient(atom);
      if (own == 0 || coefficient % own != 0) {
        continue;
      }
      Sum candidate = sum;
      candidate.add(zero, -coefficient / own);
      if (const int64_t size = written_size(candidate, type);
          size < best_size && joins_terms(sum, candidate) && candidate.is_tame()) {
        best_size = size;
        best = std::move(candidate);
      }
    }
  }
  return best;
}

Node canonical_value(Facts& facts, const Node& node) {
  SafeWriter writer(facts, node, node.type());
  const bool divides = node.is(Op::FloorDiv) || node.is(Op::FloorMod);
  const std::optional<Sum> sum = divides ? divide(writer, node) : facts.know(node).sum;
  if (!sum || sum->lone_atom() == node) {
    return node;
  }
  const Sum joined = recombine(facts, *sum, node.type());
  // A cast that moved inward for no gain would undo index narrowing.
  const int64_t allowed = int64_t{node.size()} - (node.is(Op::Cast) ? 1 : 0);
  const Node written = written_size(joined, node.type()) <= allowed
                           ? writer.write(joined, SafeWriter::Role::Whole)
                           : Node();
  return written ? written : node;
}

/// Drops the small terms of `sum >= 0` where they cannot change its truth: `i * 4 + j < 12` is
/// `i < 3` if `j` is from 0 to 3.
Sum without_small_terms(Facts& facts, const Sum& sum) {
  const std::optional<Digits> digits = split_digits(facts, sum, 0);
  return digits ? without_small_terms(facts, digits->high) : sum;
}

/// The terms that a sum adds, and those that it subtracts.
std::pair<Sum, Sum> sides_of(const Sum& sum) {
  Sum added;
  Sum subtracted;
  for (const auto& [atom, coefficient] : sum.terms) {
    (coefficient > 0 ? added : subtracted).terms.push_back({atom, magnitude(coefficient)});
  }
  return {added, subtracted};
}

struct Comparison {
  Op op;
  Sum left, right;
};

/// `x < c`, `c <= x`, `x < y`, `x <= y`, `x < y + c` or `x + c < y`.
Comparison arrange_inequality(const Sum& sum) {
  const auto [right, left] = sides_of(sum);
  if (left.is_constant() || (sum.constant == 0 && !right.is_constant())) {
    return {Op::Le, left - sum.constant, right};
  }
  const Wide margin = sum.constant + 1;
  return margin >= 0 || right.is_constant() ? Comparison{Op::Lt, left, right + margin}
                                            : Comparison{Op::Lt, left - margin, right};
}

Comparison arrange_equation(Op op, Sum sum) {
  if (sum.constant % sum.common_factor() == 0) {
    sum = in_lowest_terms(std::move(sum));
  }
  if (ordered_terms(sum)[0].coefficient < 0) {
    sum = sum * -1;
  }
  const auto [left, right] = sides_of(sum);
  return sum.constant <= 0 || right.is_constant() ? Comparison{op, left, right - sum.constant}
                                                  : Comparison{op, left + sum.constant, right};
}

Node canonical_comparison(Facts& facts, const Node& node) {
  const Type type = node[0].type();
  const Claim claim = claim_of(facts, node, true);
  const Sum sum = recombine(facts, claim.sum, type);
  if (sum.is_constant() || !sum.is_tame()) {
    return sum.is_constant() ? ir::boolean(proves(facts, {claim.kind, sum})) : node;
  }
  const auto [op, left, right] = claim.kind == Claim::Kind::Nonnegative
                                     ? arrange_inequality(without_small_terms(facts, sum))
                                     : arrange_equation(node.op(), sum);
  if (written_size(left, type) + written_size(right, type) >= node.size()) {
    return node;
  }
  SafeWriter writer(facts, node, type);
  const Node a = writer.write(left);
  const Node b = a ? writer.write(right) : Node();
  return b ? ir::binary(op, a, b) : node;
}

} // namespace

Sum recombine(Facts& facts, Sum sum, Type type) {
  while (sum.terms.size() > 1 && sum.is_tame()) {
    std::optional<Sum> shorter = shorten(facts, sum, type);
    if (!shorter) {
      break;
    }
    sum = std::move(*shorter);
  }
  return sum;
}

Node canonical_form(Facts& facts, const Node& node) {
  if (ir::is_comparison(node.op())) {
    return is_scalar_integer(node[0].type()) ? canonical_comparison(facts, node) : node;
  }
  return is_scalar_integer(node.type()) ? canonical_value(facts, node) : node;
}

} // namespace tirade::arith
