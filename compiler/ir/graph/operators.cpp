#include "compiler/ir/graph/operators.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::ir::graph {
namespace {

bool is_int(const Node& node) { return node.is(Op::IntConst) && node.type() == kInt64; }
bool is_float(const Node& node) { return node.is(Op::FloatConst) && node.type() == kFloat64; }
bool is_scalar(const Node& node) {
  return is_expression(node.op()) && node.type().is_number() && !node.type().is_vector();
}
bool is_extent(const Node& node) { return is_scalar(node) && node.type() == kInt64; }

bool all_are(const Node& node, bool (*accepts)(const Node&)) {
  return node.is(Op::List) && std::ranges::all_of(node.operands(), accepts);
}

bool is_dtype(const Node& node) {
  const Type type = node.is(Op::String) ? parse_type(node.name().text()).value_or(kVoid) : kVoid;
  return type.is_number() && !type.is_vector();
}

Node as_int(const Node& node) { return node.is(Op::IntConst) ? int64(node.integer()) : node; }

Node as_float(const Node& node) {
  if (node.is(Op::IntConst)) {
    return constant(kFloat64, node.integer());
  }
  return node.is(Op::FloatConst) ? real_constant(kFloat64, node.real()) : node;
}

Node as_list(const Node& node, Node (*convert)(const Node&)) {
  const bool is_sequence = node.is(Op::List) || node.is(Op::Tuple) || node.is(Op::Shape);
  return map_operands(list(is_sequence ? node.operands() : Nodes{node}), convert);
}

Node in_form(const Node& node, const Parameter& parameter) {
  // TVM prints an absent dtype as "void".
  const bool is_void = parameter.kind == Kind::Dtype && node.is(Op::String) &&
                       (node.name().empty() || node.name() == "void");
  if (node.is(Op::None) || is_void) {
    return none();
  }
  switch (parameter.kind) {
  case Kind::Tensors: return node.is(Op::List) ? tuple(node.operands()) : node;
  case Kind::Shape:
    return node.is(Op::List) || node.type().is_integer() ? shape(as_list(node, as_int).operands())
                                                         : node;
  case Kind::Int:
  case Kind::Axis: return as_int(node);
  case Kind::Scalars:
  case Kind::Ints:
  case Kind::Axes: return as_list(node, as_int);
  case Kind::IntOrInts: return node.is(Op::IntConst) ? as_int(node) : as_list(node, as_int);
  case Kind::Float: return as_float(node);
  case Kind::Floats: return as_list(node, as_float);
  case Kind::Bool: return node.is(Op::IntConst) ? boolean(node.integer() != 0) : node;
  case Kind::Tensor:
  case Kind::Scalar:
  case Kind::Dtype:
  case Kind::Text:
  case Kind::IndexMap: break;
  }
  return node;
}

size_t position_in(const Apply& call, std::string_view parameter) {
  const std::optional<size_t> position = call.op->position_of(parameter);
  ensure(position.has_value(), "operator-parameter");
  return *position;
}

} // namespace

bool suits(const Node& operand, const Parameter& parameter) {
  if (operand.is(Op::None)) {
    return parameter.fallback && parameter.fallback.is(Op::None);
  }
  switch (parameter.kind) {
  case Kind::Tensor:
  case Kind::Tensors:
  case Kind::Shape:
    return operand.is(Op::Opaque) ||
           !(is_scalar(operand) || operand.is(Op::List) || operand.is(Op::String));
  case Kind::Scalar: return is_scalar(operand);
  case Kind::Scalars: return all_are(operand, is_extent);
  case Kind::Int:
  case Kind::Axis: return is_int(operand);
  case Kind::Ints:
  case Kind::Axes: return all_are(operand, is_int);
  case Kind::IntOrInts: return is_int(operand) || all_are(operand, is_int);
  case Kind::Float: return is_float(operand);
  case Kind::Floats: return all_are(operand, is_float);
  case Kind::Bool: return operand.is(Op::IntConst) && operand.type() == kBool;
  case Kind::Dtype: return is_dtype(operand);
  case Kind::Text:
    return operand.is(Op::String) && (parameter.choices.empty() ||
                                      std::ranges::count(parameter.choices, operand.name()) != 0);
  case Kind::IndexMap: return operand.is(Op::Lambda) && all_are(operand[1], is_scalar);
  }
  return false;
}

std::optional<size_t> Operator::position_of(std::string_view parameter) const {
  for (size_t position = 0; position < parameters.size(); ++position) {
    if (parameters[position].name.text() == parameter) {
      return position;
    }
  }
  return std::nullopt;
}

Apply Apply::of(const Node& node) {
  ensure(node.is(Op::Apply), "view-of-other-node");
  const Operator* op = find_operator(node.name());
  ensure(op != nullptr && op->parameters.size() == node.operands().size(), "apply-signature");
  return {op, node.operands(), node.span()};
}

Node Apply::node() const { return {Op::Apply, operands, op->name, {}, span}; }

const Node& Apply::operator[](std::string_view parameter) const {
  return operands[position_in(*this, parameter)];
}

Node& Apply::operator[](std::string_view parameter) {
  return operands[position_in(*this, parameter)];
}

std::vector<int64_t> Apply::integers(std::string_view parameter) const {
  return as_integers((*this)[parameter].operands()).value_or(std::vector<int64_t>());
}

Type Apply::dtype(std::string_view parameter, Type if_none) const {
  return has(parameter) ? parse_type(text(parameter)).value_or(kVoid) : if_none;
}

Node apply_operator(Name name, const Nodes& positional, const Nodes& keywords, Span span) {
  Apply call{find_operator(name), positional, span};
  if (!call.op) {
    throw Unsupported(fmt::format("the operator {}", name.text()), span);
  }
  const std::vector<Parameter>& parameters = call.op->parameters;
  if (positional.size() > parameters.size()) {
    throw InputError(fmt::format("{} takes at most {} arguments", name.text(), parameters.size()),
                     span);
  }
  call.operands.resize(parameters.size());
  for (const Node& keyword : keywords) {
    const std::string_view key = keyword.name().text();
    if (!call.op->position_of(key)) {
      throw Unsupported(fmt::format("the argument {} of {}", key, name.text()), span);
    }
    if (std::exchange(call[key], keyword[0])) {
      throw InputError(fmt::format("{} is given {} twice", name.text(), key), span);
    }
  }
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Parameter& parameter = parameters[position];
    Node& operand = call.operands[position];
    operand = operand ? in_form(operand, parameter) : parameter.fallback;
    if (!operand) {
      throw InputError(fmt::format("{} needs {}", name.text(), parameter.name.text()), span);
    }
    operand = operand.is(Op::None) && parameter.fallback ? parameter.fallback : operand;
  }
  return call.node();
}

} // namespace tirade::ir::graph
