#include "compiler/schedule/injectivity.h"

#include "compiler/arith/linear.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <numeric>

namespace tirade::schedule {
using namespace ir;

namespace {

/// Grows the set of expressions on which the two evaluations agree, by taking sums apart into their
/// digits and putting quotients and remainders back together.
class Agreement {
public:
  Agreement(const Names& varying, arith::Analyzer& analyzer)
      : varying_(varying), analyzer_(analyzer) {}

  void learn(const Node& value) {
    if (value.type().is_integer() && !value.type().is_vector() && !is_listed(value)) {
      known_.push_back(value);
    }
  }

  void close() {
    for (size_t before = 0; before != known_.size();) {
      before = known_.size();
      // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
      for (size_t index = 0; index < known_.size(); ++index) {
        const Node value = known_[index];
        take_apart(value);
        join_digits(value);
      }
    }
  }

  bool agrees(const Node& value) const {
    if (value.is(Op::Load) || value.is(Op::Opaque)) {
      return false;
    }
    if (is_listed(value)) {
      return true;
    }
    if (value.is(Op::Var)) {
      const arith::Bounds bounds = analyzer_.bounds(value);
      return !has(varying_, value.name()) || bounds.lower == bounds.upper;
    }
    return std::ranges::all_of(value.operands(), [&](const Node& part) { return agrees(part); });
  }

private:
  bool is_listed(const Node& value) const {
    return std::ranges::find(known_, value) != known_.end();
  }

  /// Equal loads need not have had equal indices, nor stay equal, so they teach nothing.
  void learn_part(const Node& value) {
    if (!contains(value, Op::Load) && !agrees(value)) {
      learn(value);
    }
  }

  /// `high` is a multiple of `unit`, so it cannot make up for a smaller change in `low`.
  void separate(const Node& high, int64_t unit, const Node& low) {
    const auto [lower, upper] = analyzer_.bounds(low);
    int64_t spread = 0;
    if (lower != arith::Bounds::kNoLower && upper != arith::Bounds::kNoUpper &&
        !__builtin_sub_overflow(upper, lower, &spread) && spread < unit) {
      learn_part(high);
      learn_part(low);
    }
  }

  /// The same for `digit * unit + low` with a symbolic unit.
  void separate_symbolic(const Node& high, const Node& low) {
    for (size_t side = 0; side < 2 && high.is(Op::Mul); ++side) {
      const Node& unit = high[side];
      if (!unit.is(Op::IntConst) && agrees(unit) && !agrees(high[1 - side]) &&
          analyzer_.can_prove(conjunction(Window{constant(low.type(), 0), unit}.holds(low)))) {
        learn_part(high[1 - side]);
        learn_part(low);
      }
    }
  }

  void take_apart(const Node& value) {
    arith::LinearForm form = arith::linear_form(value);
    std::erase_if(form.terms, [&](const arith::LinearTerm& term) {
      return term.atom != value && agrees(term.atom);
    });
    if (form.terms.size() < 2) {
      return form.terms.empty() ? void() : learn_part(form.terms.front().atom);
    }
    // The sum as written comes first: a guard bounds a part only in that form.
    if (value.is(Op::Add) || value.is(Op::Sub) || value.is(Op::Mul)) {
      take_apart_as_written(value);
    }
    int64_t unit = 0;
    for (auto cut = form.terms.begin(); cut + 1 != form.terms.end(); ++cut) {
      unit = std::gcd(unit, cut->coefficient);
      const Node high = arith::LinearForm{{form.terms.begin(), cut + 1}}.node(value.type());
      const Node low = arith::LinearForm{{cut + 1, form.terms.end()}}.node(value.type());
      separate(high, unit, low);
    }
    for (size_t index = 0; index < form.terms.size(); ++index) {
      if (form.terms[index].coefficient == 1 && form.terms[index].atom.is(Op::Mul)) {
        arith::LinearForm rest{form.terms};
        rest.terms.erase(rest.terms.begin() + index);
        separate_symbolic(form.terms[index].atom, rest.node(value.type()));
      }
    }
  }

  void take_apart_as_written(const Node& value) {
    for (size_t side = 0; side < 2; ++side) {
      const Node& part = value[side];
      const Node& other = value[1 - side];
      if (value.is(Op::Mul) ? as_integer(part).value_or(0) != 0 : agrees(part)) {
        learn_part(other);
      } else if (!value.is(Op::Mul)) {
        separate(part, analyzer_.modular_set(part).stride, other);
      }
    }
  }

  static bool divides(const Node& factor, const Node& multiple) {
    return as_integer(factor).value_or(0) > 0 && as_integer(multiple).value_or(0) > 0 &&
           multiple.integer() % factor.integer() == 0;
  }

  void join_digits(const Node& digit) {
    if (!(digit.is(Op::FloorDiv) || digit.is(Op::FloorMod)) || !agrees(digit[1])) {
      return;
    }
    const Node& whole = digit[0];
    const Node& unit = digit[1];
    if (digit.is(Op::FloorDiv)) {
      const bool has_rest =
          is_listed(floormod(whole, unit)) || (whole.is(Op::FloorMod) && divides(unit, whole[1]) &&
                                               is_listed(floormod(whole[0], unit)));
      return has_rest ? learn_part(whole) : void();
    }
    // x // a % b and x // (a * b) give x // a.
    int64_t product = 0;
    if (whole.is(Op::FloorDiv) && as_integer(whole[1]) > 0 && as_integer(unit) > 0 &&
        !__builtin_mul_overflow(whole[1].integer(), unit.integer(), &product) &&
        fits(unit.type(), product) && is_listed(floordiv(whole[0], product))) {
      learn_part(whole);
    }
    separate(whole, as_integer(unit).value_or(0), whole);
  }

  const Names& varying_;
  arith::Analyzer& analyzer_;
  Nodes known_;
};

} // namespace

Names determined_by(const Nodes& values, const Names& varying, arith::Analyzer& analyzer) {
  Agreement agreement(varying, analyzer);
  for (const Node& value : values) {
    if (!contains(value, Op::Load) && !contains(value, Op::Opaque)) {
      agreement.learn(value);
    }
  }
  agreement.close();
  Names determined;
  walk(list(values), [&](const Node& node) {
    if (node.is(Op::Var) && has(varying, node.name()) && !has(determined, node.name()) &&
        agreement.agrees(node)) {
      determined.push_back(node.name());
    }
  });
  return determined;
}

bool is_injective(const Nodes& values, const Names& varying, arith::Analyzer& analyzer) {
  return determined_by(values, varying, analyzer).size() == varying.size();
}

} // namespace tirade::schedule
