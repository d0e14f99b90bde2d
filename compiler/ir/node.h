#pragma once

#include "compiler/ir/error.h"
#include "compiler/ir/name.h"
#include "compiler/ir/op.h"
#include "compiler/ir/type.h"

#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace tirade::ir {

enum class LoopKind : uint8_t { Serial, Parallel, Vectorized, Unrolled, ThreadBinding };
enum class AxisKind : uint8_t { Spatial, Reduce, Scan, Opaque };

/// Marks an operator written in its other spelling: `T.Add(a, b)`, which TVM keeps as it is, rather
/// than `a + b`, which TVM folds. The meaning is the same, but some bugs need one or the other.
/// A `Cast` always stands for `T.Cast`.
struct Verbatim {
  bool operator==(const Verbatim&) const = default;
};

class Tensor;

/// The value of a `Constant`, which copies of the node share.
class SharedTensor {
public:
  explicit SharedTensor(Tensor value);
  const Tensor& value() const { return *value_; }
  uint64_t hash() const { return hash_; }
  bool operator==(const SharedTensor& other) const;

private:
  std::shared_ptr<const Tensor> value_;
  uint64_t hash_;
};

using Payload =
    std::variant<std::monostate, Verbatim, int64_t, double, Name, LoopKind, AxisKind, SharedTensor>;

class Node;
using Nodes = std::vector<Node>;

/// An immutable, shared IR node. Equality is structural and ignores spans.
///
/// Variables and buffers are identified by name, with lexical scope; an inner or later definition
/// hides an earlier one. A node may be ill-formed: `verify` judges that, not the constructor.
class Node {
public:
  /// Null, which is not a valid operand; `none()` is the operand that says "absent".
  Node() = default;
  /// `given` counts only where the operator's type rule is `Given`.
  Node(Op op, Nodes operands, Payload payload = {}, Type given = {}, Span span = {});

  explicit operator bool() const { return data_ != nullptr; }
  Op op() const { return data_->op; }
  bool is(Op op) const { return data_->op == op; }
  Type type() const { return data_->type; }
  Span span() const { return data_->span; }
  const Payload& payload() const { return data_->payload; }
  const Nodes& operands() const { return data_->operands; }
  const Node& operator[](size_t operand) const { return data_->operands[operand]; }
  uint64_t hash() const { return data_->hash; }
  /// The number of nodes in the tree, counting a shared one each time; it saturates.
  uint32_t size() const { return data_->size; }
  uint32_t depth() const { return data_->depth; }

  /// The payload, which must be of that kind. A uint64 constant is held as its bit pattern.
  int64_t integer() const { return std::get<int64_t>(data_->payload); }
  double real() const { return std::get<double>(data_->payload); }
  Name name() const { return std::get<Name>(data_->payload); }
  const Tensor& tensor() const { return std::get<SharedTensor>(data_->payload).value(); }
  bool is_verbatim() const { return std::holds_alternative<Verbatim>(data_->payload); }

  /// These keep the rest of the node, infer the type anew, and return the node itself if nothing
  /// changes.
  Node with_operands(Nodes operands) const;
  Node with_operand(size_t index, Node operand) const;
  Node with_payload(Payload payload) const;
  Node with_span(Span span) const;

  /// Whether both are the one object: a quick test for "unchanged".
  bool same(const Node& other) const { return data_ == other.data_; }
  bool operator==(const Node& other) const;

private:
  struct Data {
    Op op;
    Type type;
    uint32_t size;
    uint32_t depth;
    Span span;
    uint64_t hash;
    Payload payload;
    Nodes operands;
  };
  std::shared_ptr<const Data> data_;
};

} // namespace tirade::ir

template <> struct std::hash<tirade::ir::Node> {
  size_t operator()(const tirade::ir::Node& node) const noexcept { return node.hash(); }
};
