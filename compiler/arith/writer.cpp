#include "compiler/arith/writer.h"

#include "compiler/arith/prover.h"

#include <algorithm>

namespace tirade::arith {

using ir::Node;
using ir::Op;

/// The arithmetic nearest the root of `origin`, breadth first. All of it is evaluated.
const ir::Nodes& SafeWriter::evaluated() {
  constexpr size_t kMostNodes = 24;
  if (!evaluated_.empty()) {
    return evaluated_;
  }
  evaluated_.push_back(origin_);
  for (size_t next = 0; next < evaluated_.size() && evaluated_.size() < kMostNodes; ++next) {
    const Node node = evaluated_[next];
    if ((node.op() < Op::Add || node.op() > Op::Ge) && !node.is(Op::Cast)) {
      continue;
    }
    for (const Node& operand : node.operands()) {
      if (!operand.operands().empty() && is_scalar_integer(operand.type())) {
        evaluated_.push_back(operand);
      }
    }
  }
  return evaluated_;
}

bool SafeWriter::is_at_least(const Sum& sum, Wide least) {
  return std::ranges::any_of(evaluated(), [&](const Node& node) {
    const Knowledge& known = facts_.know(node);
    return std::ranges::any_of(sum.terms, [&](const Term& term) {
      const Wide other = known.sum.coefficient(term.atom);
      if (other == 0) {
        return false;
      }
      const Sum fact = (other > 0) == (term.coefficient > 0) ? known.sum - known.limits.lower
                                                             : known.sum * -1 + known.limits.upper;
      const std::optional<Elimination> step = eliminate(sum, term, fact);
      return step && ceil_div(facts_.plain_limits(step->rest).lower, step->scale) >= least;
    });
  });
}

bool SafeWriter::cannot_overflow(const Sum& sum) {
  const Limits range = limits_of(type_);
  if (range.contains(facts_.plain_limits(sum))) {
    return true;
  }
  const Limits limits = facts_.limits(sum);
  return (limits.lower >= range.lower || is_at_least(sum, range.lower)) &&
         (limits.upper <= range.upper || is_at_least(sum * -1, -range.upper));
}

Node SafeWriter::write(const Sum& sum, Role role) {
  std::vector<Sum> parts;
  const Node node = sum.is_tame() ? write_sum(sum, type_, &parts) : Node();
  if (!node || node == origin_) {
    return node ? origin_ : node;
  }
  if (!parts.empty() && role == Role::Whole) {
    parts.pop_back();
  }
  const bool safe =
      std::ranges::all_of(parts, [&](const Sum& part) { return cannot_overflow(part); });
  return safe ? node : Node();
}

Node SafeWriter::reuse_or_write(const Sum& sum) {
  for (const Node& node : evaluated()) {
    if (node.type() == type_ && facts_.know(node).sum == sum) {
      return node;
    }
  }
  return write(sum);
}

} // namespace tirade::arith
