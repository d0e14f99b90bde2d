#include "compiler/script/tir/expressions.h"

#include "compiler/ir/build.h"
#include "compiler/script/python/interpreter.h"
#include "compiler/script/python/lexer.h"
#include "compiler/script/tir/builder.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;

Node integer_literal(const Site& site, Type type, Integer value) {
  if (type.is_float()) {
    return make_node(site, Op::FloatConst, {}, static_cast<double>(value), type);
  }
  const bool fits = type == ir::kUInt64 ? value == static_cast<uint64_t>(value)
                                        : value == static_cast<int64_t>(value);
  if (!fits || !type.is_number()) {
    site.fail("the literal does not fit " + to_string(type));
  }
  return make_node(site, Op::IntConst, {}, static_cast<int64_t>(value), type);
}

/// A literal under another scalar type; null where the payload could not say it.
Node retyped(Type type, const Node& literal) {
  const auto at_span = [&](Op op, ir::Payload payload) {
    return Node(op, {}, payload, type, literal.span());
  };
  if (literal.is(Op::FloatConst)) {
    const double value = literal.real();
    return type.is_float() ? at_span(Op::FloatConst, value)
           : value < 0x1p63 && value > (type.is_signed() ? -0x1p63 : -1)
               ? at_span(Op::IntConst, static_cast<int64_t>(value))
               : Node();
  }
  const std::optional<int64_t> value = ir::as_integer(literal);
  if (!value || (type == ir::kUInt64 && *value < 0)) {
    return {};
  }
  return type.is_float() ? at_span(Op::FloatConst, static_cast<double>(*value))
                         : at_span(Op::IntConst, *value);
}

/// Any float wins over an integer, then the wider type, then the unsigned one.
Type common_type(Type a, Type b) {
  const auto rank = [](Type type) {
    return std::tuple(type.kind == ir::TypeKind::Float, type.is_float(), type.bits,
                      type.is_unsigned());
  };
  return rank(a) < rank(b) ? b : a;
}

/// In a comparison, a Python number takes the type of the other side.
Node compared(const Site& site, const Value& value, const Value& other) {
  if (as_real(value) && site.interpreter.strict) {
    const Type type = to_expression(site, other).type().element();
    if (type.is_float() || (as_integer(value) && type.is_number())) {
      return to_typed(site, type, value);
    }
  }
  return to_expression(site, value);
}

Node operate_on_expression(const Site& site, std::string_view symbol, const Node& operand) {
  if (symbol == "-") {
    const Type type = operand.type().is_unsigned() ? ir::kInt32 : operand.type().element();
    return promoted(site, Op::Mul, operand, integer_literal(site, type, -1));
  }
  return symbol == "+" ? operand : make_node(site, symbol == "~" ? Op::BitNot : Op::Not, {operand});
}

/// Adds `factor * node` to a sum of terms and a constant. Arithmetic wraps.
void add_terms(const Node& node, uint64_t factor, std::unordered_map<Node, uint64_t>& terms,
               uint64_t& constant) {
  if (node.is(Op::IntConst)) {
    constant += factor * static_cast<uint64_t>(node.integer());
  } else if (node.is(Op::Add) || node.is(Op::Sub)) {
    add_terms(node[0], factor, terms, constant);
    add_terms(node[1], node.is(Op::Add) ? factor : 0 - factor, terms, constant);
  } else if (node.is(Op::Mul) && (node[0].is(Op::IntConst) || node[1].is(Op::IntConst))) {
    const size_t literal = node[0].is(Op::IntConst) ? 0 : 1;
    add_terms(node[1 - literal], factor * static_cast<uint64_t>(node[literal].integer()), terms,
              constant);
  } else if (node.is(Op::Cast) && node[0].type().is_integer() &&
             node[0].type().bits < node.type().bits) {
    add_terms(node[0], factor, terms, constant);
  } else {
    terms[node] += factor;
  }
}

} // namespace

bool is_expression(const Site& site, const Value& value) {
  Object* object = as<Object>(value);
  return object ? static_cast<bool>(object->expression(site)) : std::holds_alternative<Node>(value);
}

Node to_expression(const Site& site, const Value& value) {
  if (const Node* node = std::get_if<Node>(&value)) {
    return *node;
  }
  if (const std::optional<Integer> integer = as_integer(value)) {
    const Type type = std::holds_alternative<bool>(value)          ? ir::kBool
                      : *integer == static_cast<int32_t>(*integer) ? ir::kInt32
                                                                   : ir::kInt64;
    return integer_literal(site, type, *integer);
  }
  if (const double* real = std::get_if<double>(&value)) {
    const bool is_wide = std::isfinite(*real) && std::abs(*real) > 3.40282347e38;
    return make_node(site, Op::FloatConst, {}, *real, is_wide ? ir::kFloat64 : ir::kFloat32);
  }
  if (const ir::Name* text = std::get_if<ir::Name>(&value)) {
    return ir::string_constant(*text).with_span(site.span);
  }
  const Node node = site.object<Object>(value, "an expression").expression(site);
  if (!node) {
    site.mismatch("an expression", value);
  }
  return node;
}

ir::Nodes to_expressions(const Site& site, const Values& values) {
  ir::Nodes nodes;
  nodes.reserve(values.size());
  for (const Value& value : values) {
    nodes.push_back(to_expression(site, value));
  }
  return nodes;
}

Node to_typed(const Site& site, Type type, const Value& value) {
  const std::optional<Integer> integer = as_integer(value);
  return convert(type, integer ? integer_literal(site, type.element(), *integer)
                               : to_expression(site, value));
}

Type to_type(const Site& site, const Value& value) {
  std::string_view name = text_of(value);
  if (name.empty()) {
    site.mismatch("a data type", value);
  }
  name.remove_prefix(name.rfind('.') + 1);
  const std::optional<Type> type = among(name, "int1 bool_ boolean") ? ir::kBool
                                   : name == "int"                   ? ir::kInt32
                                   : name == "float"                 ? ir::kFloat32
                                                                     : ir::parse_type(name);
  if (!type) {
    site.decline(fmt::format("the data type {}", name));
  }
  return *type;
}

Node to_data(const Site& site, const Value& value) {
  const Interpreter::Descent descent(site.interpreter, site.span, 8);
  if (is_none(value)) {
    return ir::none();
  }
  if (const double* real = std::get_if<double>(&value)) {
    return ir::real_constant(ir::kFloat64, *real);
  }
  if (as<Dictionary>(value)) {
    return ir::list(to_attrs(site, value));
  }
  if (const Sequence* sequence = as<Sequence>(value)) {
    ir::Nodes items;
    for (const Value& item : sequence->values) {
      items.push_back(to_data(site, item));
    }
    return ir::list(std::move(items));
  }
  const BufferValue* buffer = as<BufferValue>(value);
  return buffer && buffer->role == BufferValue::Role::Buffer ? buffer->buffer.ref
                                                             : to_expression(site, value);
}

ir::Nodes to_attrs(const Site& site, const Value& dictionary) {
  ir::Nodes attrs;
  for (const auto& [key, value] : site.object<Dictionary>(dictionary, "a dictionary").entries) {
    attrs.push_back(ir::attr(site.text(key), to_data(site, value)));
  }
  return attrs;
}

Node convert(Type type, const Node& value) {
  const auto at_span = [&](Op op, ir::Nodes operands, ir::Payload payload) {
    return Node(op, std::move(operands), payload, type, value.span());
  };
  const int64_t lanes = type.lanes;
  if (value.type() == type) {
    return value;
  }
  if (type.is_vector() && !value.type().is_vector()) {
    return at_span(Op::Broadcast, {convert(type.element(), value)}, lanes);
  }
  if (value.type().lanes == lanes && value.is(Op::Broadcast)) {
    return value.with_operand(0, convert(type.element(), value[0]));
  }
  if (value.type().lanes == lanes && value.is(Op::Ramp) && type.is_integer()) {
    return value.with_operands(
        {convert(type.element(), value[0]), convert(type.element(), value[1])});
  }
  const bool is_literal = type.is_number() && (value.is(Op::IntConst) || value.is(Op::FloatConst));
  const Node literal = is_literal ? retyped(type, value) : Node();
  return literal ? literal : at_span(Op::Cast, {value}, {});
}

void match_types(Node& a, Node& b) {
  if (a.type() == b.type() || !a.type().is_number() || !b.type().is_number()) {
    return;
  }
  if (a.type().is_vector() != b.type().is_vector()) {
    Node& scalar = a.type().is_vector() ? b : a;
    scalar = convert(scalar.type().with_lanes(std::max(a.type().lanes, b.type().lanes)), scalar);
  }
  if (a.type().lanes == b.type().lanes) {
    const Type type = common_type(a.type(), b.type());
    a = convert(type, a);
    b = convert(type, b);
  }
}

Node make_node(const Site& site, Op op, ir::Nodes operands, ir::Payload payload, Type type) {
  return {op, std::move(operands), payload, type, site.span};
}

Node promoted(const Site& site, Op op, Node a, Node b) {
  match_types(a, b);
  return make_node(site, op, {std::move(a), std::move(b)});
}

void check_size(const Node& node, ir::Span span) {
  constexpr uint32_t kMaxSize = 1 << 22;
  if (node.depth() > kMaxDepth || node.size() > kMaxSize) {
    throw ir::InputError(
        fmt::format("an expression has more than {} levels or {} nodes", kMaxDepth, kMaxSize),
        span);
  }
}

Value evaluate_quoted(const Site& site, std::string_view text, Scope& scope,
                      const std::function<Node(ir::Name)>& declare) {
  Lexer lexer(text, site.span.line);
  for (Token previous, token; (token = lexer.next()).kind != TokenKind::End; previous = token) {
    if (token.kind == TokenKind::Word && previous.text != "." && token.text != "T" &&
        !scope.find(token.text)) {
      scope.names[token.text] = declare(token.text);
    }
  }
  return site.interpreter.evaluate(text, scope, site.span);
}

std::optional<int64_t> constant_distance(const Node& start, const Node& stop) {
  std::unordered_map<Node, uint64_t> terms;
  uint64_t constant = 0;
  add_terms(stop, 1, terms, constant);
  add_terms(start, ~uint64_t{0}, terms, constant);
  const bool cancels =
      std::ranges::all_of(terms, [](const auto& term) { return term.second == 0; });
  return cancels ? std::optional(static_cast<int64_t>(constant)) : std::nullopt;
}

Value operate_on_expressions(const Site& site, std::string_view symbol, const Value& left,
                             const Value* right) {
  if (!right) {
    return operate_on_expression(site, symbol, to_expression(site, left));
  }
  const auto rows = ir::all_ops();
  const auto row = std::ranges::find(rows, symbol, &ir::OpInfo::symbol);
  if (row == rows.end() && symbol != "**") {
    site.fail(fmt::format("{} does not apply to expressions", symbol));
  }
  const Op op = symbol == "**" ? Op::Pow : row->op;
  if (ir::is_comparison(op)) {
    return promoted(site, op, compared(site, left, *right), compared(site, *right, left));
  }
  const Node a = to_expression(site, left);
  const Node b = to_expression(site, *right);
  if (op == Op::Div && a.type().is_signed() && b.type().is_signed()) {
    site.fail("/ is ambiguous on integers: write // or T.truncdiv");
  }
  const bool is_logical = op == Op::And || op == Op::Or;
  return is_logical && a.type().lanes == b.type().lanes ? make_node(site, op, {a, b})
                                                        : promoted(site, op, a, b);
}

Value expression_attribute(const Site& site, const Node& expression, ir::Name name) {
  if (name.text() == "dtype") {
    return ir::Name(to_string(expression.type()));
  }
  if (name.text() == "value" && expression.is(Op::IntConst)) {
    return Integer{expression.integer()};
  }
  if (name.text() != "astype") {
    site.decline("the attribute " + name.string() + " of an expression");
  }
  return partial({site, "T.cast", {expression}});
}

} // namespace tirade::script
