#include "compiler/codegen/slicing.h"

#include "compiler/ir/walk.h"

#include <bit>

namespace tirade::codegen {
namespace {

bool is_lane_by_lane(const ir::Node& expression, int lanes) {
  bool independent = true;
  ir::walk(expression, [&](const ir::Node& node) {
    const bool is_vector = node.type().is_vector();
    const bool mixes = node.is(ir::Op::Shuffle) || node.is(ir::Op::Let) ||
                       node.is(ir::Op::BufferRef) || node.type().lanes != lanes ||
                       (node.is(ir::Op::Reinterpret) && node[0].type().lanes != lanes);
    independent &= !(is_vector && mixes);
    return independent && is_vector;
  });
  return independent;
}

ir::Node slice(const ir::Node& node, int first, int count) {
  if (!node.type().is_vector()) {
    return node;
  }
  switch (node.op()) {
  case ir::Op::Broadcast: return count == 1 ? node[0] : ir::broadcast(node[0], count);
  case ir::Op::Ramp: {
    const ir::Node base = first == 0 ? node[0] : node[0] + node[1] * first;
    return count == 1 ? base : ir::ramp(base, node[1], count);
  }
  case ir::Op::Var: {
    ir::Nodes picks;
    for (int lane = first; lane < first + count; ++lane) {
      picks.push_back(ir::int32(lane));
    }
    return ir::shuffle({node}, std::move(picks));
  }
  default: {
    ir::Nodes operands;
    for (const ir::Node& operand : node.operands()) {
      operands.push_back(slice(operand, first, count));
    }
    return {node.op(), std::move(operands), node.payload(), node.type().with_lanes(count),
            node.span()};
  }
  }
}

bool is_awkward(const ir::Node& node) {
  constexpr int kRegisterBytes = 16;
  const ir::Type type = node.type();
  return type.is_vector() && (type.is_bool() || type.bytes() % kRegisterBytes != 0 ||
                              (type.is_float() ? type.bits == 16 : ir::is_division(node.op())));
}

bool gains_from_slicing(const ir::Node& value, bool optimizes) {
  constexpr unsigned kMaxScalarizedLanes = 16;
  const unsigned lanes = value.type().lanes;
  if (optimizes) {
    return !std::has_single_bit(lanes);
  }
  return lanes > 1 && lanes <= kMaxScalarizedLanes && ir::any_node(value, is_awkward);
}

} // namespace

std::vector<ir::Access> slice_store(const ir::Access& store, bool optimizes) {
  const int lanes = store.value.type().lanes;
  if (!gains_from_slicing(store.value, optimizes) || store.buffer.type().is_vector() ||
      !is_lane_by_lane(store.value, lanes) || !is_lane_by_lane(store.indices.back(), lanes)) {
    return {store};
  }
  std::vector<ir::Access> slices;
  for (int first = 0, count = 0; first < lanes; first += count) {
    count = optimizes ? static_cast<int>(std::bit_floor<unsigned>(lanes - first)) : 1;
    ir::Access& part = slices.emplace_back(store);
    part.indices.back() = slice(store.indices.back(), first, count);
    part.value = slice(store.value, first, count);
  }
  return slices;
}

} // namespace tirade::codegen
