#include "compiler/script/print/expression_printer.h"

#include "compiler/ir/build.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/text.h"
#include "compiler/script/tir/spelling.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tirade::script {
namespace {

using ir::Node;
using ir::Op;

bool is_bare_integer(const Node& node) {
  return node.is(Op::IntConst) && node.type() == ir::kInt32 && ir::fits(ir::kInt32, node.integer());
}

bool is_dictionary(const Node& list) {
  return !list.operands().empty() &&
         std::ranges::all_of(list.operands(), [](const Node& item) { return item.is(Op::Attr); });
}

/// Whether the operator is said with `T.call_intrin`, for want of a better spelling.
bool needs_intrinsic_call(const Node& node, const Spelling& words) {
  const Op op = node.op();
  if (op == Op::QMultiplyShift || op == Op::QMultiplyShiftPerAxis) {
    // Their own functions always give a scalar type.
    return node.type().is_vector();
  }
  if (op == Op::Fma) {
    return !words.has_new_functions;
  }
  const bool has_node = op <= Op::Shr && words.has_bit_nodes;
  const bool is_select = op == Op::Abs && !node.type().is_float();
  return node.is_verbatim() && has_folding_call(op) && !has_node && !is_select;
}

} // namespace

bool has_constructor(ir::Type type, Dialect dialect) {
  return !type.is_vector() && (type != ir::kBFloat16 || spelling(dialect).has_new_functions);
}

void ExpressionPrinter::name(ir::Name name) { write(to_identifier(name.text())); }

void ExpressionPrinter::integer(const Node& node) {
  const auto bits = static_cast<uint64_t>(node.integer());
  if (node.type().is_bool() && bits <= 1) {
    write(bits == 1 ? "T.bool(True)" : "T.bool(False)");
  } else if (ir::as_integer(node)) {
    write("T.", to_string(node.type()), "(", std::to_string(node.integer()), ")");
  } else if (words_.has_bit_nodes) {
    write("T.IntImm(\"uint64\", ", std::to_string(bits), ")");
  } else {
    intrinsic_call(ir::kUInt64, "large_uint_imm",
                   {ir::constant(ir::kUInt32, static_cast<uint32_t>(bits)),
                    ir::constant(ir::kUInt32, static_cast<uint32_t>(bits >> 32))});
  }
}

void ExpressionPrinter::real(const Node& node) {
  const double value = node.real();
  const std::string literal = std::isfinite(value) ? real_literal(value)
                              : std::isnan(value)  ? std::signbit(value) ? "\"-nan\"" : "\"nan\""
                              : value > 0          ? "\"inf\""
                                                   : "\"-inf\"";
  // `T.float64` passes its argument through float32's range check.
  const bool is_wide = std::isfinite(value) && std::abs(value) > FLT_MAX;
  if (has_constructor(node.type(), dialect_) && !is_wide) {
    write("T.", to_string(node.type()), "(", literal, ")");
  } else {
    write("T.FloatImm(", quote(to_string(node.type())), ", ",
          std::isfinite(value) ? literal : "float(" + literal + ")", ")");
  }
}

void ExpressionPrinter::expressions(const ir::Nodes& nodes) {
  for (const Node& node : nodes) {
    write(&node == nodes.data() ? "" : ", ");
    expression(node);
  }
}

void ExpressionPrinter::tuple(const ir::Nodes& nodes) {
  write("(");
  expressions(nodes);
  write(nodes.size() == 1 ? ",)" : ")");
}

void ExpressionPrinter::subscript(const Node& buffer, const ir::Nodes& indices) {
  expression(buffer);
  write(indices.empty() ? "[()" : "[");
  expressions(indices);
  write("]");
}

void ExpressionPrinter::call(std::string_view function, const ir::Nodes& arguments) {
  write("T.", function, "(");
  expressions(arguments);
  write(")");
}

void ExpressionPrinter::intrinsic_call(ir::Type type, std::string_view name,
                                       const ir::Nodes& arguments) {
  const bool has_moved =
      words_.has_bit_nodes && (name == "if_then_else" || name == "likely" || name == "ceil");
  write("T.call_intrin(", quote(type_name(type, dialect_)), ", \"",
        has_moved ? "prim" : words_.package, ".", name, "\", ");
  expressions(arguments);
  write(")");
}

void ExpressionPrinter::symbolic(const Node& node, Precedence context) {
  is_bare_integer(node) ? integer(node) : expression(node, context);
}

void ExpressionPrinter::operation(const Node& node, Precedence context) {
  const ir::OpInfo& row = ir::info(node.op());
  if (needs_intrinsic_call(node, words_)) {
    return intrinsic_call(node.type(), node.is(Op::Abs) ? "fabs" : row.function, node.operands());
  }
  const bool is_logical = node.is(Op::And) || node.is(Op::Or) || node.is(Op::Not);
  if (node.is_verbatim() || (is_logical && in_lambda_) ||
      (row.symbol.empty() && row.function.empty())) {
    return call(row.name, node.operands());
  }
  if (row.symbol.empty() || (node.is(Op::Div) && !node.type().is_float())) {
    return call(row.function, node.operands());
  }
  const Precedence level = node.is(Op::Not)      ? Precedence::Not
                           : node.is(Op::BitNot) ? Precedence::Sign
                                                 : precedence_of(row.symbol);
  write(level < context ? "(" : "");
  if (node.operands().size() == 1) {
    write(row.symbol, node.is(Op::Not) ? " " : "");
    symbolic(node[0], level);
  } else {
    // Comparisons would chain, and few readers know how the bit operators rank.
    const bool is_bitwise = level > Precedence::Comparison && level < Precedence::Sum;
    const Precedence right = is_bitwise ? Precedence::Sign : tighter(level);
    const Precedence left = is_bitwise || level == Precedence::Comparison ? right : level;
    is_bare_integer(node[1]) ? symbolic(node[0], left) : expression(node[0], left);
    write(" ", row.symbol, " ");
    expression(node[1], right);
  }
  write(level < context ? ")" : "");
}

void ExpressionPrinter::opaque(const Node& node) {
  const std::string_view function = node.name().text();
  if (!is_opaque_name(function)) {
    throw ir::Unsupported("a call of " + quote(function), node.span());
  }
  std::span<const Node> arguments = node.operands();
  // Two are members of their first operand, a buffer.
  if ((function == "data" || function == "access_ptr") && !arguments.empty() &&
      arguments.front().is(Op::BufferRef)) {
    expression(arguments.front());
    arguments = arguments.subspan(1);
  } else {
    write("T");
  }
  write(".", function);
  if (function != "data" || arguments.size() == node.operands().size()) {
    write("(");
    for (const Node& argument : arguments) {
      write(&argument == arguments.data() ? "" : ", ");
      data(argument);
    }
    write(")");
  }
}

void ExpressionPrinter::expression(const Node& node, Precedence context) {
  switch (node.op()) {
  case Op::IntConst:
    return is_bare_integer(node) ? write(std::to_string(node.integer())) : integer(node);
  case Op::FloatConst: return real(node);
  case Op::String: return write(quote(node.name().text()));
  case Op::Var:
  case Op::BufferRef: return name(node.name());
  case Op::Cast:
  case Op::Reinterpret:
    return call(ir::info(node.op()).name,
                {ir::string_constant(type_name(node.type(), dialect_)), node[0]});
  case Op::Ramp: return call("Ramp", {node[0], node[1], ir::int32(node.integer())});
  case Op::Broadcast: return call("Broadcast", {node[0], ir::int32(node.integer())});
  case Op::Load: return subscript(node[0], ir::Access::of(node).indices);
  case Op::Region: return subscript(node[0], ir::Region::of(node).ranges);
  case Op::Range:
    expression(node[0]);
    write(":");
    return expression(node[1]);
  case Op::List:
    write("[");
    expressions(node.operands());
    return write("]");
  case Op::Let:
    write("T.Let(");
    expression(ir::Binding::of(node).body);
    write(", where={");
    expression(ir::Binding::of(node).variable);
    write(": ");
    expression(ir::Binding::of(node).value);
    return write("})");
  case Op::Opaque: return opaque(node);
  case Op::None:
  case Op::Attr:
  case Op::Item:
  case Op::Lambda: return data(node);
  default:
    if (!ir::is_expression(node.op())) {
      throw ir::Unsupported(std::string(ir::info(node.op()).name) + " in an expression",
                            node.span());
    }
    return operation(node, context);
  }
}

void ExpressionPrinter::dictionary(const ir::Nodes& attrs) {
  write("{");
  for (const Node& entry : attrs) {
    write(&entry == attrs.data() ? "" : ", ", quote(entry.name().text()), ": ");
    data(entry[0]);
  }
  write("}");
}

void ExpressionPrinter::data(const Node& node) {
  if (node.is(Op::None)) {
    write("None");
  } else if (node.is(Op::IntConst) && node.type().is_bool()) {
    write(node.integer() != 0 ? "True" : "False");
  } else if (node.is(Op::FloatConst) && node.type() == ir::kFloat64 && std::isfinite(node.real())) {
    write(real_literal(node.real()));
  } else if (node.is(Op::List) && is_dictionary(node)) {
    dictionary(node.operands());
  } else if (node.is(Op::List)) {
    write("[");
    for (const Node& item : node.operands()) {
      write(&item == node.operands().data() ? "" : ", ");
      data(item);
    }
    write("]");
  } else if (node.is(Op::Attr)) {
    name(node.name());
    write("=");
    data(node[0]);
  } else if (node.is(Op::Item)) {
    data(node[0]);
    write("[", std::to_string(node.integer()), "]");
  } else if (node.is(Op::Lambda)) {
    in_lambda_ = true;
    write(node[0].operands().empty() ? "lambda" : "lambda ");
    expressions(node[0].operands());
    write(": ");
    node[1].is(Op::List) ? tuple(node[1].operands()) : expression(node[1]);
    in_lambda_ = false;
  } else {
    expression(node);
  }
}

std::string print_data(const Node& node, Dialect dialect) {
  ExpressionPrinter printer(dialect);
  printer.data(node);
  return std::move(printer.text);
}

} // namespace tirade::script
