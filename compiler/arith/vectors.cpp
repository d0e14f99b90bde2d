#include "compiler/arith/vectors.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <utility>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

bool works_by_lane(const Node& node) {
  switch (node.op()) {
  case Op::Let:
  case Op::Load:
  case Op::Ramp:
  case Op::Broadcast:
  case Op::Reinterpret: return false;
  default: return true;
  }
}

/// `lane i = base + i * stride`; a broadcast has the stride 0.
struct Lanes {
  Node base, stride;
};

std::optional<Lanes> as_lanes(const Node& node) {
  if (node.is(Op::Broadcast)) {
    return Lanes{node[0], ir::constant(node[0].type(), 0)};
  }
  return node.is(Op::Ramp) ? std::optional(Lanes{node[0], node[1]}) : std::nullopt;
}

class VectorRewriter {
public:
  VectorRewriter(Facts& facts, const Node& node, const Finish& finish)
      : facts_(facts), node_(node), finish_(finish), lanes_(node.type().lanes) {}

  Node of_broadcasts() {
    ir::Nodes scalars;
    for (const Node& operand : node_.operands()) {
      if (operand.type().is_vector() && !operand.is(Op::Broadcast)) {
        return {};
      }
      scalars.push_back(operand.is(Op::Broadcast) ? operand[0] : operand);
    }
    const Node scalar(node_.op(), std::move(scalars), node_.payload(), node_.type().element());
    return ir::broadcast(finish_(scalar), lanes_);
  }

  Node of_ramps() {
    if (node_.is(Op::Cast)) {
      return node_[0].is(Op::Ramp) ? widened_ramp() : Node();
    }
    const bool is_binary = node_.type().is_integer() && node_.operands().size() == 2;
    const std::optional<Lanes> a = is_binary ? as_lanes(node_[0]) : std::nullopt;
    const std::optional<Lanes> b = a ? as_lanes(node_[1]) : std::nullopt;
    if (!b) {
      return {};
    }
    switch (node_.op()) {
    case Op::Add:
    case Op::Sub: return combined_ramp(*a, *b, a->stride, b->stride);
    case Op::Mul:
      if (node_[0].is(Op::Broadcast)) {
        return combined_ramp(*a, *b, a->base, b->stride);
      }
      return node_[1].is(Op::Broadcast) ? combined_ramp(*a, *b, a->stride, b->base) : Node();
    case Op::FloorDiv:
    case Op::FloorMod: return divided_ramp(*a, constant_value(node_[1]).value_or(0));
    default: return {};
    }
  }

private:
  Limits limits(const Node& node) { return facts_.know(node).limits; }
  Type element() const { return node_.type().element(); }

  Node make_ramp(const Node& base, const Node& stride) {
    return finish_(ir::ramp(finish_(base), finish_(stride), lanes_));
  }

  /// The lanes fit, but the distance between two of them need not.
  bool offsets_fit(Limits stride) {
    return limits_of(element()).contains(combine(Op::Mul, element(), stride, {0, lanes_ - 1}));
  }

  Node combined_ramp(const Lanes& a, const Lanes& b, const Node& left, const Node& right) {
    const Op op = node_.op();
    const bool same_stride =
        op != Op::Mul && (ir::is_constant(right, 0) || (op == Op::Add && ir::is_constant(left, 0)));
    if (!same_stride && !offsets_fit(combine(op, element(), limits(left), limits(right)))) {
      return {};
    }
    return make_ramp(ir::binary(op, a.base, b.base), ir::binary(op, left, right));
  }

  bool is_exact_ramp(const Node& ramp) {
    const Type type = ramp.type();
    const Limits offsets = combine(Op::Mul, type, limits(ramp[1]), {0, lanes_ - 1});
    return !wraps(type) ||
           limits_of(type).contains(combine(Op::Add, type, limits(ramp[0]), offsets));
  }

  Node widened_ramp() {
    const Node& ramp = node_[0];
    if (!element().is_integer() || !limits_of(element()).contains(limits_of(ramp.type())) ||
        !is_exact_ramp(ramp)) {
      return {};
    }
    return make_ramp(ir::cast(element(), ramp[0]), ir::cast(element(), ramp[1]));
  }

  /// Whether all lanes have one quotient, for every base that is possible.
  bool stays_in_one_period(const Lanes& ramp, Wide stride, Wide divisor) {
    const Knowledge& base = facts_.know(ramp.base);
    const Wide reach = stride * (lanes_ - 1);
    const Wide period = gcd(base.congruence.stride, divisor);
    const Limits all = limits(node_[0]);
    return floor_div(floor_mod(base.congruence.base, period) + reach, period) == 0 ||
           floor_div(all.lower, divisor) == floor_div(all.upper, divisor);
  }

  Node divided_ramp(const Lanes& ramp, Wide divisor) {
    const std::optional<Wide> stride = constant_value(ramp.stride);
    if (divisor <= 0 || !stride || !node_[0].is(Op::Ramp) || !is_exact_ramp(node_[0])) {
      return {};
    }
    const Node base = ir::binary(node_.op(), ramp.base, node_[1][0]);
    const bool is_quotient = node_.is(Op::FloorDiv);
    if (*stride % divisor == 0) {
      return make_ramp(base, make_constant(element(), is_quotient ? *stride / divisor : 0));
    }
    if (stays_in_one_period(ramp, *stride, divisor)) {
      return make_ramp(base, is_quotient ? ir::constant(element(), 0) : ramp.stride);
    }
    return {};
  }

  Facts& facts_;
  const Node& node_;
  const Finish& finish_;
  int64_t lanes_;
};

/// The operand that a shuffle index falls in, and the lane within it.
std::pair<Node, int64_t> locate_lane(const Node& shuffle, const Node& index) {
  int64_t lane = index.integer();
  for (const Node& vector : shuffle[0].operands()) {
    if (lane < vector.type().lanes) {
      return {vector, lane};
    }
    lane -= vector.type().lanes;
  }
  return {};
}

/// Handles a shuffle that takes all its lanes from one operand.
Node simplify_shuffle(const Node& node, const Finish& finish) {
  const ir::Nodes& indices = node[1].operands();
  const auto is_literal = [](const Node& index) { return index.is(Op::IntConst); };
  if (indices.empty() || !std::ranges::all_of(indices, is_literal)) {
    return {};
  }
  const auto [source, first] = locate_lane(node, indices[0]);
  bool in_order = source && source.type() == node.type();
  for (size_t position = 0; source && position < indices.size(); ++position) {
    const auto [vector, lane] = locate_lane(node, indices[position]);
    if (vector != source) {
      return {};
    }
    in_order = in_order && std::cmp_equal(lane, position);
  }
  if (!source || in_order) {
    return source;
  }
  const int64_t lanes = node.type().lanes;
  if (!source.type().is_vector() || source.is(Op::Broadcast)) {
    const Node& scalar = source.is(Op::Broadcast) ? source[0] : source;
    return lanes == 1 ? scalar : ir::broadcast(scalar, lanes);
  }
  if (source.is(Op::Ramp) && lanes == 1) {
    const Wide offset = constant_value(source[1]).value_or(0) * first;
    if (offset != 0 && fits(node.type(), offset)) {
      return finish(source[0] + make_constant(node.type(), offset));
    }
  }
  return {};
}

} // namespace

Node simplify_vector(Facts& facts, const Node& node, const Finish& finish) {
  if (node.is(Op::Shuffle)) {
    return simplify_shuffle(node, finish);
  }
  if (node.is(Op::Ramp) && ir::is_constant(node[1], 0)) {
    return ir::broadcast(node[0], node.type().lanes);
  }
  if (!node.type().is_vector() || !works_by_lane(node)) {
    return {};
  }
  VectorRewriter rewriter(facts, node, finish);
  const Node result = rewriter.of_broadcasts();
  return result ? result : rewriter.of_ramps();
}

} // namespace tirade::arith
