#include "compiler/arith/intervals.h"

#include "compiler/arith/canonical.h"
#include "compiler/arith/effects.h"
#include "compiler/arith/simplifier.h"
#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

/// Finds one end of an interval at a time. Ends are exact sums until they must become operands.
class Relaxer {
public:
  Relaxer(Facts& facts, std::span<const ir::Name> relaxed) : facts_(facts), relaxed_(relaxed) {}

  /// Null for no bound.
  Node end_node(const Node& node, bool upper) {
    if (!varies(node)) {
      return node;
    }
    const std::optional<Sum> sum = end(node, upper);
    const Node written = sum && sum->is_tame() ? write(*sum, node.type().element()) : Node();
    if (written) {
      return written;
    }
    const std::optional<Sum> limit = constant_end(node, upper);
    return limit ? make_constant(node.type().element(), limit->constant) : Node();
  }

private:
  bool is_relaxed(const Node& variable) const {
    return std::ranges::find(relaxed_, variable.name()) != relaxed_.end();
  }

  bool varies(const Node& node) {
    if (node.type().is_vector() || (node.is(Op::Var) && is_relaxed(node))) {
      return true;
    }
    if (const auto found = varies_.find(node); found != varies_.end()) {
      return found->second;
    }
    const AtomFacts* stated = node.is(Op::Var) ? facts_.stated(node) : nullptr;
    const bool result =
        stated != nullptr
            ? stated->value && varies(stated->value)
            : std::ranges::any_of(node.operands(), [&](const Node& part) { return varies(part); });
    return varies_[node] = result;
  }

  /// An end lies among values that the program may never compute. Signed index types have room to
  /// spare; in the others, wrapping or going below zero must be ruled out.
  Node write(const Sum& sum, Type type) {
    std::vector<Sum> parts;
    const Node node = write_sum(recombine(facts_, sum, type), type, &parts);
    const auto is_in_range = [&](const Sum& part) {
      return limits_of(type).contains(facts_.limits(part));
    };
    const bool is_index = type.is_signed() && !wraps(type);
    return is_index || std::ranges::all_of(parts, is_in_range) ? node : Node();
  }

  /// The edge of a wide type is no bound worth having.
  std::optional<Sum> constant_end(const Node& node, bool upper) {
    const Limits limits = facts_.know(node).limits;
    const Limits range = limits_of(node.type());
    const Wide value = upper ? limits.upper : limits.lower;
    const bool is_edge = value != 0 && value == (upper ? range.upper : range.lower);
    return is_edge && !wraps(node.type()) ? std::nullopt : std::optional(Sum{{}, value});
  }

  /// A guard may have made the node's constant limit the tighter one.
  std::optional<Sum> or_limit(std::optional<Sum> sum, const Node& node, bool upper) {
    std::optional<Sum> limit = constant_end(node, upper);
    const bool limit_is_better =
        !sum || (limit && sum->is_constant() && (limit->constant < sum->constant) == upper);
    return limit_is_better ? std::move(limit) : std::move(sum);
  }

  std::optional<Sum> end(const Node& node, bool upper) {
    return or_limit(end_of_sum(facts_.know(node).sum, upper), node, upper);
  }

  /// Inner variables go first, so that outer ones in their ranges can cancel.
  std::optional<Sum> end_of_sum(Sum sum, bool upper) {
    while (sum.is_tame()) {
      const Term* next = nullptr;
      for (const Term& term : sum.terms) {
        if (varies(term.atom) && (next == nullptr || age(term.atom) > age(next->atom))) {
          next = &term;
        }
      }
      if (next == nullptr) {
        return sum;
      }
      const std::optional<Sum> step = end_of_atom(next->atom, upper == (next->coefficient > 0));
      if (!step || !step->is_tame()) {
        break;
      }
      sum = substitute(sum, next->atom, *step);
    }
    return std::nullopt;
  }

  size_t age(const Node& atom) const {
    const AtomFacts* stated = facts_.stated(atom);
    return stated != nullptr ? stated->age : 0;
  }

  std::optional<Sum> end_of_atom(const Node& atom, bool upper) {
    auto& known = ends_[upper ? 1 : 0];
    if (const auto found = known.find(atom); found != known.end()) {
      return found->second;
    }
    std::optional<Sum> sum =
        atom.is(Op::Var) ? end_of_variable(atom, upper) : end_of_operator(atom, upper);
    return known[atom] = or_limit(std::move(sum), atom, upper);
  }

  /// One step only: the result may hold other relaxed variables.
  std::optional<Sum> end_of_variable(const Node& variable, bool upper) {
    const AtomFacts* stated = facts_.stated(variable);
    if (stated == nullptr) {
      return std::nullopt;
    }
    const Node bound = stated->value ? stated->value
                       : upper       ? stated->range.stop
                                     : stated->range.start;
    const Wide excess = !stated->value && upper ? 1 : 0;
    if (!bound || reads_memory(bound)) {
      return std::nullopt;
    }
    return facts_.know(bound).sum - excess;
  }

  std::optional<Sum> sum_of(Op op, const Node& a, const Node& b) {
    // The simplifier would take it that the product does not overflow.
    if (op == Op::Mul && a && b && (a.is(Op::IntConst) || b.is(Op::IntConst))) {
      const Wide factor = *constant_value(a.is(Op::IntConst) ? a : b);
      const Sum& other = facts_.know(a.is(Op::IntConst) ? b : a).sum;
      return magnitude(factor) <= kLargestFactor ? std::optional(other * factor) : std::nullopt;
    }
    return a && b ? std::optional(facts_.know(simplify(facts_, ir::binary(op, a, b))).sum)
                  : std::nullopt;
  }

  /// Whether the node is not negative, or else not positive; nothing if neither is known.
  std::optional<bool> sign_of(const Node& node) {
    const Limits limits = facts_.know(node).limits;
    return limits.lower >= 0 || limits.upper <= 0 ? std::optional(limits.lower >= 0) : std::nullopt;
  }

  /// The scalar that an operand is in all lanes and for all relaxed values, or null.
  Node fixed(const Node& node) {
    const Node& scalar = node.is(Op::Broadcast) ? node[0] : node;
    return varies(scalar) ? Node() : scalar;
  }

  std::optional<Sum> end_of_product(const Node& node, bool upper) {
    for (const size_t side : {0, 1}) {
      if (const std::optional<bool> rises = sign_of(node[side]); rises && fixed(node[side])) {
        return sum_of(Op::Mul, end_node(node[1 - side], upper == *rises), fixed(node[side]));
      }
    }
    const bool rises = upper && sign_of(node[0]) == true && sign_of(node[1]) == true;
    return rises ? sum_of(Op::Mul, end_node(node[0], true), end_node(node[1], true)) : std::nullopt;
  }

  std::optional<Sum> end_of_division(const Node& node, bool upper) {
    const Node divisor = fixed(node[1]);
    const Limits limits = facts_.know(node[1]).limits;
    if (!divisor || limits.contains(-1)) {
      return std::nullopt;
    }
    if (node.is(Op::Div) || node.is(Op::FloorDiv)) {
      const bool is_safe = !limits.contains(0);
      return is_safe ? sum_of(node.op(), end_node(node[0], upper == (limits.lower > 0)), divisor)
                     : std::nullopt;
    }
    if (limits.lower > 0 && node.is(Op::FloorMod)) {
      const auto first = sum_of(Op::FloorDiv, end_node(node[0], false), divisor);
      if (first && first == sum_of(Op::FloorDiv, end_node(node[0], true), divisor)) {
        return sum_of(Op::FloorMod, end_node(node[0], upper), divisor);
      }
    }
    return upper && limits.lower >= 0 ? std::optional(facts_.know(divisor).sum - 1) : std::nullopt;
  }

  std::optional<Sum> end_of_extremum(const Node& node, bool upper) {
    const Node a = end_node(node[0], upper);
    const Node b = end_node(node[1], upper);
    if (node.is(upper ? Op::Min : Op::Max) && static_cast<bool>(a) != static_cast<bool>(b)) {
      return facts_.know(a ? a : b).sum;
    }
    return sum_of(node.op(), a, b);
  }

  std::optional<Sum> end_of_ramp(const Node& ramp, bool upper) {
    const std::optional<bool> rises = sign_of(ramp[1]);
    const std::optional<Sum> base = rises ? end(ramp[0], upper) : std::nullopt;
    if (!base || *rises != upper) {
      return base;
    }
    const std::optional<Sum> stride = end(ramp[1], upper);
    return stride ? std::optional(*base + *stride * (ramp.type().lanes - 1)) : std::nullopt;
  }

  std::optional<Sum> end_of_operator(const Node& node, bool upper) {
    // What reaches here in a narrow type may wrap, and then nothing is monotonic.
    const bool exact = !wraps(node.type());
    switch (node.op()) {
    case Op::Add:
    case Op::Sub: {
      const std::optional<Sum> a = exact ? end(node[0], upper) : std::nullopt;
      const std::optional<Sum> b = a ? end(node[1], upper == node.is(Op::Add)) : std::nullopt;
      return b ? std::optional(*a + *b * (node.is(Op::Add) ? 1 : -1)) : std::nullopt;
    }
    case Op::Mul: return exact ? end_of_product(node, upper) : std::nullopt;
    case Op::Div:
    case Op::Mod:
    case Op::FloorDiv:
    case Op::FloorMod: return end_of_division(node, upper);
    case Op::Min:
    case Op::Max: return end_of_extremum(node, upper);
    case Op::Select:
      return sum_of(upper ? Op::Max : Op::Min, end_node(node[1], upper), end_node(node[2], upper));
    case Op::Broadcast: return end(node[0], upper);
    case Op::Ramp: return exact ? end_of_ramp(node, upper) : std::nullopt;
    default: return std::nullopt;
    }
  }

  Facts& facts_;
  std::span<const ir::Name> relaxed_;
  std::unordered_map<Node, bool> varies_;
  std::array<std::unordered_map<Node, std::optional<Sum>>, 2> ends_;
};

} // namespace

Interval relax(Facts& facts, const Node& expression, std::span<const ir::Name> relaxed) {
  if (!expression.type().is_integer()) {
    return {};
  }
  const Node simple = simplify(facts, expression);
  Relaxer relaxer(facts, relaxed);
  return {relaxer.end_node(simple, false), relaxer.end_node(simple, true)};
}

} // namespace tirade::arith
