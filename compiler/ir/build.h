#pragma once

#include "compiler/ir/views.h"

#include <optional>

// Builders. None of them folds or promotes: the reference must see the program as it was written.
namespace tirade::ir {

/// A constant of any number type; for a vector type, a broadcast of it.
Node constant(Type type, int64_t value);
Node real_constant(Type type, double value);
inline Node int32(int64_t value) { return constant(kInt32, value); }
inline Node int64(int64_t value) { return constant(kInt64, value); }
inline Node boolean(bool value) { return constant(kBool, value ? 1 : 0); }

/// The value of an `IntConst`, unless it is a uint64 past the range of int64.
std::optional<int64_t> as_integer(const Node& node);
inline bool is_constant(const Node& node, int64_t value) { return as_integer(node) == value; }
/// Whether an `IntConst` of that type can hold this payload.
bool fits(Type type, int64_t value);

inline Node variable(Name name, Type type = kInt32) { return {Op::Var, {}, name, type}; }
inline Node buffer_ref(Name name, Type element) { return {Op::BufferRef, {}, name, element}; }
inline Node string_constant(Name text) { return {Op::String, {}, text, kHandle}; }
inline Node none() { return {Op::None, {}}; }
inline Node list(Nodes items) { return {Op::List, std::move(items)}; }
inline Node attr(Name key, Node value) { return {Op::Attr, {std::move(value)}, key}; }

inline Node unary(Op op, Node operand) { return {op, {std::move(operand)}}; }
inline Node binary(Op op, Node a, Node b) { return {op, {std::move(a), std::move(b)}}; }
inline Node binary(Op op, const Node& a, int64_t b) { return {op, {a, constant(a.type(), b)}}; }

/// A second operand: a node, or an integer that takes the type of the first.
template <class T>
concept Operand = std::is_convertible_v<T, Node> || std::is_integral_v<T>;

Node operator+(const Node& a, const Operand auto& b) { return binary(Op::Add, a, b); }
Node operator-(const Node& a, const Operand auto& b) { return binary(Op::Sub, a, b); }
Node operator*(const Node& a, const Operand auto& b) { return binary(Op::Mul, a, b); }
Node truncdiv(const Node& a, const Operand auto& b) { return binary(Op::Div, a, b); }
Node truncmod(const Node& a, const Operand auto& b) { return binary(Op::Mod, a, b); }
Node floordiv(const Node& a, const Operand auto& b) { return binary(Op::FloorDiv, a, b); }
Node floormod(const Node& a, const Operand auto& b) { return binary(Op::FloorMod, a, b); }
Node minimum(const Node& a, const Operand auto& b) { return binary(Op::Min, a, b); }
Node maximum(const Node& a, const Operand auto& b) { return binary(Op::Max, a, b); }
Node eq(const Node& a, const Operand auto& b) { return binary(Op::Eq, a, b); }
Node ne(const Node& a, const Operand auto& b) { return binary(Op::Ne, a, b); }
Node lt(const Node& a, const Operand auto& b) { return binary(Op::Lt, a, b); }
Node le(const Node& a, const Operand auto& b) { return binary(Op::Le, a, b); }
Node gt(const Node& a, const Operand auto& b) { return binary(Op::Gt, a, b); }
Node ge(const Node& a, const Operand auto& b) { return binary(Op::Ge, a, b); }
inline Node logical_and(const Node& a, const Node& b) { return binary(Op::And, a, b); }
inline Node logical_or(const Node& a, const Node& b) { return binary(Op::Or, a, b); }
inline Node logical_not(const Node& a) { return unary(Op::Not, a); }

inline Node cast(Type type, const Node& value) { return {Op::Cast, {value}, {}, type}; }
inline Node reinterpret(Type type, const Node& value) {
  return {Op::Reinterpret, {value}, {}, type};
}
inline Node select(const Node& condition, const Node& a, const Node& b) {
  return {Op::Select, {condition, a, b}};
}
inline Node if_then_else(const Node& condition, const Node& a, const Node& b) {
  return {Op::IfThenElse, {condition, a, b}};
}
inline Node ramp(const Node& base, const Node& stride, int64_t lanes) {
  return {Op::Ramp, {base, stride}, lanes};
}
inline Node broadcast(const Node& value, int64_t lanes) { return {Op::Broadcast, {value}, lanes}; }
inline Node shuffle(Nodes vectors, Nodes indices) {
  return {Op::Shuffle, {list(std::move(vectors)), list(std::move(indices))}};
}
inline Node let(const Node& name, const Node& value, const Node& body) {
  return Binding{name, value, body}.node();
}
inline Node load(const Node& buffer, Nodes indices) {
  return Access{buffer, std::move(indices)}.node();
}

/// Splices in nested `Seq`s and drops null statements, so a `Seq` never holds another.
Node seq(const Nodes& statements);
inline Node store(const Node& buffer, Nodes indices, const Node& value) {
  return Access{buffer, std::move(indices), value}.node();
}
inline Node bind_variable(const Node& name, const Node& value) {
  return Binding{name, value}.node();
}
inline Node allocate(const Buffer& buffer) {
  return {Op::Allocate, {buffer.node()}, {}, {}, buffer.span};
}
inline Node if_statement(const Node& condition, const Node& body, const Node& otherwise = {}) {
  return Branch{Op::If, condition, body, otherwise}.node();
}
inline Node assertion(const Node& condition, Name message) {
  return {Op::Assert, {condition}, message};
}

} // namespace tirade::ir
