#include "compiler/ir/node.h"

#include "compiler/ir/hash.h"
#include "compiler/ir/tensor.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace tirade::ir {
namespace {

Type infer_type(const OpInfo& row, const Nodes& operands, const Payload& payload, Type given) {
  switch (row.type_rule) {
  case TypeRule::Void: return kVoid;
  case TypeRule::Given: return given;
  case TypeRule::Same: return operands.front().type();
  case TypeRule::Predicate: return kBool.with_lanes(operands.front().type().lanes);
  case TypeRule::Count: return kInt32.with_lanes(operands.front().type().lanes);
  case TypeRule::Last: return operands.back().type();
  case TypeRule::Widen: return operands.front().type().with_lanes(std::get<int64_t>(payload));
  case TypeRule::Load: {
    const Type element = operands.front().type();
    const int64_t index_lanes = operands.size() > 1 ? operands.back().type().lanes : 1;
    return element.with_lanes(element.lanes * index_lanes);
  }
  case TypeRule::Shuffle: {
    const Nodes& vectors = operands[0].operands();
    const auto lanes = std::ssize(operands[1].operands());
    return vectors.empty() ? kVoid : vectors.front().type().with_lanes(lanes);
  }
  }
  throw InternalError("node-type-rule");
}

/// Floats compare by their bits, so that NaN equals itself and the two zeros differ.
uint64_t payload_bits(const Payload& payload) {
  return std::visit(
      []<class T>(const T& value) -> uint64_t {
        if constexpr (std::is_same_v<T, double>) {
          return std::bit_cast<uint64_t>(value);
        } else if constexpr (std::is_same_v<T, Name> || std::is_same_v<T, SharedTensor>) {
          return value.hash();
        } else if constexpr (std::is_empty_v<T>) {
          return 0;
        } else {
          return static_cast<uint64_t>(value);
        }
      },
      payload);
}

bool same_payload(const Payload& left, const Payload& right) {
  if (std::holds_alternative<double>(left) && std::holds_alternative<double>(right)) {
    return payload_bits(left) == payload_bits(right);
  }
  return left == right;
}

} // namespace

SharedTensor::SharedTensor(Tensor value)
    : value_(std::make_shared<const Tensor>(std::move(value))),
      hash_(std::bit_cast<uint32_t>(value_->type())) {
  for (const int64_t extent : value_->shape()) {
    hash_ = mix_hash(hash_, extent);
  }
  for (size_t index = 0; index < value_->size(); ++index) {
    hash_ = mix_hash(hash_, value_->integer(index));
  }
}

bool SharedTensor::operator==(const SharedTensor& other) const {
  return value_ == other.value_ || (hash_ == other.hash_ && *value_ == *other.value_);
}

Node::Node(Op op, Nodes operands, Payload payload, Type given, Span span) {
  const OpInfo& row = info(op);
  ensure(row.variadic ? operands.size() + 1 >= row.arity() : operands.size() == row.arity(),
         "node-operand-count");
  uint64_t hash = mix_hash(static_cast<uint64_t>(op) * 8 + payload.index(), payload_bits(payload));
  uint64_t size = 1;
  uint32_t depth = 0;
  for (const Node& operand : operands) {
    ensure(static_cast<bool>(operand), "node-null-operand");
    hash = mix_hash(hash, operand.hash());
    size += operand.size();
    depth = std::max(depth, operand.depth());
  }
  const Type type = infer_type(row, operands, payload, given);
  size = std::min<uint64_t>(size, std::numeric_limits<uint32_t>::max());
  data_ = std::make_shared<const Data>(op, type, static_cast<uint32_t>(size), depth + 1, span,
                                       mix_hash(hash, std::bit_cast<uint32_t>(type)),
                                       std::move(payload), std::move(operands));
}

Node Node::with_operands(Nodes operands) const {
  if (std::ranges::equal(operands, data_->operands, &Node::same)) {
    return *this;
  }
  return {op(), std::move(operands), payload(), type(), span()};
}

Node Node::with_operand(size_t index, Node operand) const {
  Nodes changed = operands();
  changed.at(index) = std::move(operand);
  return with_operands(std::move(changed));
}

Node Node::with_payload(Payload payload) const {
  return same_payload(payload, data_->payload)
             ? *this
             : Node(op(), operands(), std::move(payload), type(), span());
}

Node Node::with_span(Span span) const { return {op(), operands(), payload(), type(), span}; }

bool Node::operator==(const Node& other) const {
  if (same(other)) {
    return true;
  }
  return data_ && other.data_ && hash() == other.hash() && op() == other.op() &&
         type() == other.type() && same_payload(payload(), other.payload()) &&
         operands() == other.operands();
}

} // namespace tirade::ir
