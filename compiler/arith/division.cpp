#include "compiler/arith/division.h"

#include "compiler/arith/prover.h"
#include "compiler/ir/build.h"

#include <algorithm>
#include <utility>

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

std::optional<Wide> fixed_quotient(Facts& facts, const Sum& sum, Wide divisor) {
  const Limits limits = facts.limits(sum);
  const Wide first = floor_div(limits.lower, divisor);
  return first == floor_div(limits.upper, divisor) ? std::optional(first) : std::nullopt;
}

std::optional<Sum> division_atom(SafeWriter& writer, Op op, const Sum& dividend, Wide divisor) {
  const Node node = fits(writer.type(), divisor) ? writer.reuse_or_write(dividend) : Node();
  if (!node) {
    return std::nullopt;
  }
  return writer.facts().know(ir::binary(op, node, make_constant(node.type(), divisor))).sum;
}

/// The first, unless the second is smaller.
std::optional<Sum> smaller(std::optional<Sum> a, std::optional<Sum> b, ir::Type type) {
  return a && (!b || written_size(*a, type) <= written_size(*b, type)) ? std::move(a)
                                                                       : std::move(b);
}

/// Whether another term is a digit of the same value as this division, as after a transposition.
/// Merging the division into the sum would then mix the two beyond recognition.
bool has_sibling_digit(Facts& facts, const Sum& sum, const Node& division) {
  const Sum& dividend = facts.know(division[0]).sum;
  const auto is_in_dividend = [&](const Term& term) {
    return dividend.coefficient(term.atom) != 0;
  };
  return std::ranges::any_of(sum.terms, [&](const Term& term) {
    return term.atom != division && ir::is_division(term.atom.op()) &&
           std::ranges::any_of(facts.know(term.atom[0]).sum.terms, is_in_dividend);
  });
}

/// For a sum with no multiples of the divisor.
std::optional<Sum> proper_quotient(SafeWriter& writer, const Sum& sum, Wide divisor) {
  Facts& facts = writer.facts();
  if (const std::optional<Wide> value = fixed_quotient(facts, sum, divisor)) {
    return Sum{{}, *value};
  }
  if (const std::optional<Digits> digits = split_digits(facts, sum, divisor)) {
    return quotient(writer, digits->high, divisor / digits->base);
  }
  std::optional<Sum> merged;
  const Node atom = sum.lone_atom();
  const Wide modulus = atom ? constant_divisor(atom, Op::FloorMod).value_or(1) : 1;
  if (modulus % divisor == 0) {
    merged = quotient(writer, facts.know(atom[0]).sum, divisor);
    merged = merged ? remainder(writer, *merged, modulus / divisor) : merged;
  } else if (const std::optional<Undivided> inner = undivide(facts, sum)) {
    merged = quotient(writer, inner->dividend, inner->divisor * divisor);
  }
  return smaller(std::move(merged), division_atom(writer, Op::FloorDiv, sum, divisor),
                 writer.type());
}

/// A congruent sum with smaller numbers. Signs stay, so that it is no likelier to overflow.
Sum reduce_numbers(const Sum& sum, Wide divisor) {
  Sum reduced{{}, sum.constant % divisor};
  for (const auto& [atom, coefficient] : sum.terms) {
    reduced.add(atom, coefficient % divisor);
  }
  return reduced;
}

/// A congruent sum without an inner remainder that the outer one makes pointless.
std::optional<Sum> without_inner_remainder(Facts& facts, const Sum& sum, Wide divisor) {
  for (const auto& [atom, coefficient] : sum.terms) {
    const std::optional<Wide> modulus = constant_divisor(atom, Op::FloorMod);
    if (modulus && *modulus * coefficient % divisor == 0 && !has_sibling_digit(facts, sum, atom)) {
      return substitute(sum, atom, facts.know(atom[0]).sum);
    }
  }
  return std::nullopt;
}

/// `x - 1` and `x + 3` get one form modulo 4, where both are safe.
std::optional<Sum> remainder_atom(SafeWriter& writer, const Sum& sum, Wide divisor) {
  Sum natural{sum.terms, floor_mod(sum.constant, divisor)};
  for (Term& term : natural.terms) {
    term.coefficient = floor_mod(term.coefficient, divisor);
  }
  std::optional<Sum> atom = division_atom(writer, Op::FloorMod, natural, divisor);
  return natural == sum ? std::move(atom)
                        : smaller(std::move(atom),
                                  division_atom(writer, Op::FloorMod, sum, divisor), writer.type());
}

/// The terms that are multiples of a symbolic divisor, divided by it, and the others.
SumParts split_symbolic(Facts& facts, const Sum& sum, const Sum& divisor) {
  SumParts parts{{}, sum};
  if (divisor.terms.size() != 1 || divisor.constant != 0) {
    return parts;
  }
  const auto& [factor, scale] = divisor.terms[0];
  for (const auto& [atom, coefficient] : sum.terms) {
    const bool is_multiple =
        atom.is(Op::Mul) && !wraps(atom.type()) && (atom[0] == factor || atom[1] == factor);
    if (coefficient % scale == 0 && (is_multiple || atom == factor)) {
      parts.whole.add(is_multiple ? facts.know(atom[atom[0] == factor ? 1 : 0]).sum : Sum{{}, 1},
                      coefficient / scale);
      parts.rest.add(atom, -coefficient);
    }
  }
  return parts;
}

std::optional<Sum> divide_by_symbol(SafeWriter& writer, const Node& division) {
  Facts& facts = writer.facts();
  const Knowledge& divisor = facts.know(division[1]);
  if (divisor.limits.lower < 0) {
    return std::nullopt;
  }
  const Sum& dividend = facts.know(division[0]).sum;
  const auto [whole, rest] = split_symbolic(facts, dividend, divisor.sum);
  const bool is_quotient = division.is(Op::FloorDiv);
  if (proves_nonnegative(facts, rest) && proves_nonnegative(facts, divisor.sum - rest - 1)) {
    return is_quotient ? whole : rest;
  }
  const Node remaining = rest == dividend ? Node() : writer.reuse_or_write(rest);
  if (!remaining) {
    return std::nullopt;
  }
  const Sum& atom = facts.know(division.with_operand(0, remaining)).sum;
  return is_quotient ? whole + atom : atom;
}

} // namespace

std::optional<Sum> quotient(SafeWriter& writer, const Sum& dividend, Wide divisor) {
  if (!dividend.is_tame() || divisor > kLargestFactor) {
    return std::nullopt;
  }
  const auto [whole, rest] = split_multiples(dividend, divisor);
  const std::optional<Sum> part = proper_quotient(writer, rest, divisor);
  return part ? std::optional(whole + *part) : std::nullopt;
}

std::optional<Sum> remainder(SafeWriter& writer, const Sum& dividend, Wide divisor) {
  Facts& facts = writer.facts();
  if (!dividend.is_tame() || divisor > kLargestFactor) {
    return std::nullopt;
  }
  const Sum rest = split_multiples(dividend, divisor).rest;
  const Sum sum = reduce_numbers(rest, divisor);
  for (const Sum* form : {&sum, &rest}) {
    if (const std::optional<Wide> times = fixed_quotient(facts, *form, divisor)) {
      return *form - *times * divisor;
    }
  }
  if (const std::optional<Digits> digits = split_digits(facts, sum, divisor)) {
    const std::optional<Sum> high = remainder(writer, digits->high, divisor / digits->base);
    return high ? std::optional(*high * digits->base + digits->low) : std::nullopt;
  }
  std::optional<Sum> merged = without_inner_remainder(facts, sum, divisor);
  merged = merged ? remainder(writer, *merged, divisor) : merged;
  return smaller(std::move(merged), remainder_atom(writer, sum, divisor), writer.type());
}

std::optional<Sum> divide(SafeWriter& writer, const Node& division) {
  const std::optional<Wide> divisor = constant_divisor(division, division.op());
  if (!divisor) {
    return divide_by_symbol(writer, division);
  }
  const Sum& dividend = writer.facts().know(division[0]).sum;
  return division.is(Op::FloorDiv) ? quotient(writer, dividend, *divisor)
                                   : remainder(writer, dividend, *divisor);
}

std::optional<Digits> split_digits(Facts& facts, const Sum& sum, Wide multiple) {
  Wide base = multiple;
  for (const Term& term : ordered_terms(sum)) {
    const Wide previous = std::exchange(base, gcd(base, term.coefficient));
    if (base == 1) {
      break;
    }
    if (base == previous) {
      continue;
    }
    const auto [high, low] = split_multiples(sum, base);
    if (const std::optional<Wide> carry = fixed_quotient(facts, low, base)) {
      return Digits{high + *carry, low - *carry * base, base};
    }
  }
  return std::nullopt;
}

std::optional<Undivided> undivide(Facts& facts, const Sum& sum) {
  for (const auto& [atom, coefficient] : ordered_terms(sum)) {
    const std::optional<Wide> divisor = constant_divisor(atom, Op::FloorDiv);
    if (divisor && coefficient == 1 && !has_sibling_digit(facts, sum, atom)) {
      Sum dividend = (sum - Sum::of(atom)) * *divisor + facts.know(atom[0]).sum;
      // One that may overflow could not be written, so going on with it would be wasted.
      const bool usable =
          dividend.is_tame() &&
          (sum.terms.size() == 1 || limits_of(atom.type()).contains(facts.plain_limits(dividend)));
      return usable ? std::optional(Undivided{std::move(dividend), *divisor}) : std::nullopt;
    }
  }
  return std::nullopt;
}

} // namespace tirade::arith
