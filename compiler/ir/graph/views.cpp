#include "compiler/ir/graph/views.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

void expect(const Node& node, Op op) { ensure(node && node.is(op), "view-of-other-node"); }

Node stated(const Node& type) { return type.is(Op::None) ? Node() : type; }

void add_buffers(const std::string& name, const Node& type, Span span, Nodes& buffers) {
  if (type.is(Op::TupleType)) {
    for (size_t index = 0; index < type.operands().size(); ++index) {
      add_buffers(name + "_" + std::to_string(index), type[index], span, buffers);
    }
    return;
  }
  // What the type leaves open takes the commonest choice.
  TensorType tensor = type.is(Op::TensorType) ? TensorType::of(type) : TensorType{};
  if (type.is(Op::ShapeType)) {
    tensor = {kInt64, {int64(std::ssize(ShapeType::of(type).extents))}};
  }
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis].is(Op::None)) {
      tensor.shape[axis] = variable(name + "." + std::to_string(axis), kInt64);
    }
  }
  const Node ref = buffer_ref(name, tensor.dtype.is_void() ? kFloat32 : tensor.dtype);
  buffers.push_back(Buffer{.ref = ref, .shape = tensor.shape, .span = span}.node());
}

} // namespace

TensorType TensorType::of(const Node& node) {
  expect(node, Op::TensorType);
  return {node.type(), node[0].operands(), node[0].is(Op::List)};
}

Node TensorType::node() const {
  return {Op::TensorType, {has_rank ? list(shape) : none()}, {}, dtype};
}

ShapeType ShapeType::of(const Node& node) {
  expect(node, Op::ShapeType);
  return {node[0].operands(), node[0].is(Op::List)};
}

Node ShapeType::node() const { return {Op::ShapeType, {has_rank ? list(extents) : none()}}; }

Node tensor_type(Type dtype, const std::vector<int64_t>& shape) {
  return {Op::TensorType, {list(integers(shape))}, {}, dtype};
}

Nodes integers(const std::vector<int64_t>& values) {
  Nodes nodes(values.size());
  std::ranges::transform(values, nodes.begin(), int64);
  return nodes;
}

std::optional<std::vector<int64_t>> as_integers(const Nodes& nodes) {
  std::vector<int64_t> values;
  values.reserve(nodes.size());
  for (const Node& node : nodes) {
    if (!node.is(Op::IntConst)) {
      return std::nullopt;
    }
    values.push_back(node.integer());
  }
  return values;
}

Param Param::of(const Node& node) {
  expect(node, Op::Param);
  return {node[1], node[0], node.span()};
}

Node Param::node() const { return {Op::Param, {type, variable}, {}, {}, span}; }

Define Define::of(const Node& node) {
  ensure(node.is(Op::Define) || node.is(Op::MatchCast), "view-of-other-node");
  return {node[2], node[0], stated(node[1]), node.op(), node.integer() != 0, node.span()};
}

Node Define::node() const {
  return {op, {value, type ? type : none(), variable}, int64_t{is_output ? 1 : 0}, {}, span};
}

Scope Scope::of(const Node& node) {
  expect(node, Op::Scope);
  return {node[0].operands(), node[1]};
}

Node Scope::node() const { return {Op::Scope, {list(bindings), result}}; }

Nodes Scope::flat_bindings() const {
  Nodes flat;
  for (const Node& binding : bindings) {
    if (binding.is(Op::Dataflow)) {
      flat.insert(flat.end(), binding.operands().begin(), binding.operands().end());
    } else {
      flat.push_back(binding);
    }
  }
  return flat;
}

Choose Choose::of(const Node& node) {
  expect(node, Op::Choose);
  return {node[0], node[1], node[2], node.span()};
}

Node Choose::node() const { return {Op::Choose, {condition, when_true, when_false}, {}, {}, span}; }

Call Call::of(const Node& node) {
  expect(node, Op::Call);
  return {node[0], {node.operands().begin() + 1, node.operands().end()}, node.span()};
}

Node Call::node() const {
  Nodes operands = {callee};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return {Op::Call, std::move(operands), {}, {}, span};
}

CallTir CallTir::of(const Node& node) {
  expect(node, Op::CallTir);
  return {node.name(),        node[0].operands(), node[1],
          node[2].operands(), node[3].operands(), node.span()};
}

Node CallTir::node() const {
  return {Op::CallTir, {tuple(arguments), type, list(scalars), list(in_place)}, callee, {}, span};
}

Graph Graph::of(const Node& node) {
  expect(node, Op::Graph);
  return {node.name(), node[0].operands(), node[1].operands(), stated(node[2]),
          node[3],     node.span()};
}

Node Graph::node() const {
  return {Op::Graph,
          {list(params), list(attrs), result_type ? result_type : none(), body},
          name,
          {},
          span};
}

Module Module::of(const Node& node) {
  expect(node, Op::Module);
  return {node.operands(), node.name()};
}

Node Module::node() const { return {Op::Module, functions, entry}; }

Node Module::find(Name name) const {
  const auto found = std::ranges::find(functions, name, &Node::name);
  return found == functions.end() ? Node() : *found;
}

Nodes parameters_of(const Node& program) {
  if (!program.is(Op::Module)) {
    return Function::of(program).params;
  }
  Nodes buffers;
  for (const Node& node : Module::of(program).entry_graph().params) {
    const Param param = Param::of(node);
    add_buffers(param.variable.name().string(), param.type, param.span, buffers);
  }
  return buffers;
}

Name result_name(size_t position) { return "output" + std::to_string(position); }

} // namespace tirade::ir::graph
