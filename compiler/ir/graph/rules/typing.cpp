#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>
#include <fmt/core.h>
#include <functional>
#include <numeric>
#include <utility>

namespace tirade::ir::graph {
namespace {

void require_kind(const Node& type, Op wanted, const char* name) {
  if (type.is(Op::None)) {
    throw Untyped{};
  }
  if (!type.is(wanted)) {
    throw Problem{"type mismatch", fmt::format("expected {}, got {}", name, type_text(type))};
  }
}

Shaped as_shaped(const Node& type) {
  require_kind(type, Op::TensorType, "a tensor");
  if (type.type().is_void() || !type[0].is(Op::List)) {
    throw Untyped{};
  }
  return {type.type(), extents_of(type[0].operands())};
}

std::string shape_text(const Extents& shape) {
  return type_text(ShapeType{nodes_of(shape)}.node());
}

[[noreturn]] void mismatch(const Extents& a, const char* relation, const Extents& b) {
  throw Problem{"shape mismatch", fmt::format("{} {} {}", shape_text(a), relation, shape_text(b))};
}

void check_operands(const Typing& use) {
  bool is_first = true;
  for (size_t position = 0; position < use.operands.size(); ++position) {
    const Parameter& parameter = use.op->parameters[position];
    if (!suits(use.operands[position], parameter)) {
      throw Problem{"bad attribute", fmt::format("{} cannot be this", parameter.name.text())};
    }
    if (parameter.kind > Kind::Tensors || !std::exchange(is_first, false)) {
      continue;
    }
    const Node& type = use.type_at(position);
    const Type dtype = (type.is(Op::TupleType) && type.size() > 1 ? type[0] : type).type();
    if (!dtype.is_void() && !in_domain(dtype, use.op->domain)) {
      throw Problem{"type mismatch", fmt::format("it does not take {}", to_string(dtype))};
    }
  }
}

Node unchecked_type(const Apply& call, const Nodes& types);

/// Of an expansion, whose leaves are the use's operands or constants.
Node nested_type(const Node& node, const Typing& use) {
  for (size_t position = 0; position < use.operands.size(); ++position) {
    if (node.same(use.operands[position]) && is_value(use.op->parameters[position].kind)) {
      return use.type_at(position);
    }
  }
  Nodes types;
  if (node.is(Op::Apply) || node.is(Op::Tuple)) {
    for (const Node& operand : node.operands()) {
      types.push_back(nested_type(operand, use));
    }
    return node.is(Op::Tuple) ? tuple_type(types) : unchecked_type(Apply::of(node), types);
  }
  return node.is(Op::Shape) || node.is(Op::Constant) ? Types().type_of(node).value_or(none())
                                                     : none();
}

Node unchecked_type(const Apply& call, const Nodes& types) {
  const Typing use(call, types);
  check_operands(use);
  return call.op->type_rule ? call.op->type_rule(use) : nested_type(call.op->expansion(use), use);
}

} // namespace

Typed result_type(const Apply& call, const Nodes& types) {
  try {
    return unchecked_type(call, types);
  } catch (const Untyped&) {
    return none();
  } catch (const Problem& problem) {
    return std::unexpected(Problem{
        problem.kind, fmt::format("{}: {}", call.op->name.text(), problem.detail), call.span});
  }
}

Node expand(const Apply& call, const Nodes& types) {
  return call.op->expansion(Typing(call, types));
}

Node Shaped::node() const {
  for (const Extent& extent : shape) {
    require(!extent.is_below(0), "bad shape", "an extent of the result is negative");
  }
  return TensorType{dtype, nodes_of(shape)}.node();
}

Shaped Typing::tensor(size_t position) const { return as_shaped(types_[position]); }

Shaped Typing::tensor(size_t position, size_t rank) const {
  Shaped operand = tensor(position);
  require_rank(operand.rank(), rank, rank);
  return operand;
}

Shaped Typing::like_first(size_t position) const {
  Shaped operand = tensor(position);
  require_dtype(operand.dtype, types_[0].type());
  return operand;
}

Shaped Typing::indices(size_t position) const {
  Shaped operand = tensor(position);
  require(operand.dtype.is_integer(), "type mismatch", "indices must be integers");
  return operand;
}

std::vector<Shaped> Typing::tensors(size_t position) const {
  require_kind(types_[position], Op::TupleType, "a tuple");
  std::vector<Shaped> fields;
  for (const Node& field : types_[position].operands()) {
    fields.push_back(as_shaped(field));
    require_dtype(fields.back().dtype, fields.front().dtype);
  }
  require(!fields.empty(), "type mismatch", "the tuple is empty");
  return fields;
}

Extents Typing::shape(size_t position) const {
  require_kind(types_[position], Op::ShapeType, "a shape");
  const ShapeType type = ShapeType::of(types_[position]);
  if (!type.has_rank) {
    throw Untyped{};
  }
  return extents_of(type.extents);
}

size_t Typing::axis(std::string_view parameter, size_t rank) const {
  return normal_axis(integer(parameter), rank);
}

std::vector<size_t> Typing::axes(std::string_view parameter, size_t rank) const {
  std::vector<size_t> found;
  if (!has(parameter)) {
    found.resize(rank);
    std::iota(found.begin(), found.end(), 0);
    return found;
  }
  for (const int64_t written : integers(parameter)) {
    const size_t axis = normal_axis(written, rank);
    require(std::ranges::count(found, axis) == 0, "bad axis", "an axis is named twice");
    found.push_back(axis);
  }
  return found;
}

int64_t Typing::positive(std::string_view parameter) const {
  if (integer(parameter) <= 0) {
    throw Problem{"bad attribute", fmt::format("{} must be positive", parameter)};
  }
  return integer(parameter);
}

void require(bool holds, const char* kind, const char* detail) {
  if (!holds) {
    throw Problem{kind, detail};
  }
}

void require_dtype(Type given, Type wanted) {
  if (wanted.is_void()) {
    throw Untyped{};
  }
  if (given != wanted) {
    throw Problem{"type mismatch",
                  fmt::format("expected {}, got {}", to_string(wanted), to_string(given))};
  }
}

void require_rank(size_t given, size_t least, size_t most) {
  if (given < least || given > most) {
    const char* const bound = least == most ? "" : given < least ? "at least " : "at most ";
    throw Problem{"rank mismatch", fmt::format("expected rank {}{}, got {}", bound,
                                               given < least ? least : most, given)};
  }
}

Extent same_extent(const Extent& a, const Extent& b) {
  if (a.differs_from(b)) {
    mismatch({a}, "is not", {b});
  }
  return b.value() || !a.is_known() ? b : a;
}

Extents same_shape(const Extents& a, const Extents& b) {
  if (a.size() != b.size()) {
    mismatch(a, "is not", b);
  }
  Extents shape(a.size());
  std::ranges::transform(a, b, shape.begin(), same_extent);
  return shape;
}

Extents broadcast_shapes(const Extents& a, const Extents& b) {
  Extents shape = a.size() >= b.size() ? a : b;
  const Extents& shorter = a.size() >= b.size() ? b : a;
  for (size_t back = 1; back <= shorter.size(); ++back) {
    Extent& extent = shape[shape.size() - back];
    const Extent& other = shorter[shorter.size() - back];
    if (extent.value() == 1) {
      extent = other;
    } else if (other.value() != 1 && !extent.equals(other)) {
      if (extent.value() && other.value()) {
        mismatch(a, "does not broadcast with", b);
      }
      extent = Extent::unknown();
    }
  }
  return shape;
}

void require_broadcast_to(const Extents& from, const Extents& to) {
  const Extents joint = broadcast_shapes(from, to);
  if (!std::ranges::equal(joint, to, std::not_fn(&Extent::differs_from))) {
    mismatch(from, "does not broadcast to", to);
  }
}

void require_multiple(const Extent& extent, int64_t factor) {
  if ((extent % factor).differs_from(0)) {
    mismatch({extent}, "is not a multiple of", {factor});
  }
}

size_t normal_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw Problem{"bad axis", fmt::format("there is no axis {} at rank {}", axis, rank)};
  }
  return axis < 0 ? axis + count : axis;
}

Extents part(const Extents& shape, size_t begin, size_t end) {
  const auto extents = std::span(shape).first(std::min(end, shape.size())).subspan(begin);
  return {extents.begin(), extents.end()};
}

Extents operator+(Extents head, const Extents& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

Node unchanged_type(const Typing& use) {
  use.tensor(0);
  return use.type_at(0);
}

} // namespace tirade::ir::graph
