#include "compiler/arith/fold.h"

#include "compiler/arith/limits.h"
#include "compiler/ir/tensor.h"
#include "compiler/ir/walk.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tirade::arith {

using ir::Node;
using ir::Op;
using ir::Type;

namespace {

Wide wrap_to(Type type, Wide value) {
  const Limits limits = limits_of(type);
  return ((value - limits.lower) & (limits.upper - limits.lower)) + limits.lower;
}

template <class Number> bool compare_numbers(Op op, Number a, Number b) {
  switch (op) {
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::Lt: return a < b;
  case Op::Le: return a <= b;
  case Op::Gt: return a > b;
  default: return a >= b;
  }
}

std::optional<Wide> exact_result(Op op, Type type, Wide a, Wide b) {
  const auto pattern = static_cast<uint64_t>(wrap_to({ir::TypeKind::UInt, type.bits}, a));
  if ((ir::is_division(op) && (b == 0 || !fits(type, a / b))) ||
      ((op == Op::Shl || op == Op::Shr) && (b < 0 || b >= type.bits)) ||
      (op == Op::Abs && !fits(type, magnitude(a))) || (op == Op::Clz && a == 0)) {
    return std::nullopt;
  }
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return saturating_product(a, b);
  case Op::Div: return a / b;
  case Op::Mod: return a % b;
  case Op::FloorDiv: return floor_div(a, b);
  case Op::FloorMod: return floor_mod(a, b);
  case Op::Min: return std::min(a, b);
  case Op::Max: return std::max(a, b);
  case Op::And:
  case Op::BitAnd: return a & b;
  case Op::Or:
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  case Op::Not:
  case Op::BitNot: return wrap_to(type, ~a);
  case Op::Shl: return wrap_to(type, pattern << b);
  case Op::Shr: return a >> b;
  case Op::Abs: return magnitude(a);
  case Op::Popcount: return std::popcount(pattern);
  case Op::Clz: return type.bits - static_cast<int>(std::bit_width(pattern));
  case Op::Likely: return a;
  default: return std::nullopt;
  }
}

double round_to(Type type, double value) {
  ir::Tensor cell(type, {});
  cell.set_real(0, value);
  return cell.real(0);
}

/// A double has over twice the digits of each narrower type, so rounding these twice does no harm.
std::optional<double> real_result(Op op, double a, double b) {
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::Div: return a / b;
  case Op::Min: return a < b ? a : b;
  case Op::Max: return a > b ? a : b;
  case Op::Abs: return std::fabs(a);
  case Op::Floor: return std::floor(a);
  case Op::Ceil: return std::ceil(a);
  case Op::Trunc: return std::trunc(a);
  default: return std::nullopt;
  }
}

Node finite_constant(Type type, double value) {
  value = round_to(type, value);
  return std::isfinite(value) ? ir::real_constant(type, value) : Node();
}

Node fold_integers(const Node& node) {
  const Type type = node.type();
  const Wide a = *constant_value(node[0]);
  const Wide b = *constant_value(node.operands().back());
  if (ir::is_comparison(node.op())) {
    return ir::boolean(compare_numbers(node.op(), a, b));
  }
  if (node.is(Op::Cast) && type.is_float()) {
    const auto value = static_cast<double>(a);
    return static_cast<Wide>(value) == a ? finite_constant(type, value) : Node();
  }
  if (node.is(Op::Cast)) {
    return type.is_bool() ? ir::boolean(a != 0) : make_constant(type, wrap_to(type, a));
  }
  const std::optional<Wide> result = exact_result(node.op(), node[0].type(), a, b);
  const bool defined = result && (wraps(type) || fits(type, *result));
  return defined ? make_constant(type, wrap_to(type, *result)) : Node();
}

Node fold_reals(const Node& node) {
  const Type type = node.type();
  const double a = round_to(node[0].type(), node[0].real());
  const double b = round_to(node[0].type(), node.operands().back().real());
  if (ir::is_comparison(node.op())) {
    return ir::boolean(compare_numbers(node.op(), a, b));
  }
  if (!node.is(Op::Cast)) {
    const std::optional<double> result = real_result(node.op(), a, b);
    return result ? finite_constant(type, *result) : Node();
  }
  if (!type.is_integer()) {
    return type.is_bool() ? ir::boolean(a != 0) : finite_constant(type, a);
  }
  const bool defined = std::fabs(a) < 0x1p64 && fits(type, static_cast<Wide>(a));
  return defined ? make_constant(type, static_cast<Wide>(a)) : Node();
}

} // namespace

Node fold(const Node& node) {
  const ir::Nodes& operands = node.operands();
  if (!ir::is_expression(node.op()) || operands.empty() || operands.size() > 2 ||
      node.type().is_vector() || node.is(Op::Opaque) || operands[0].op() != operands.back().op()) {
    return node;
  }
  const Node folded = operands[0].is(Op::IntConst)     ? fold_integers(node)
                      : operands[0].is(Op::FloatConst) ? fold_reals(node)
                                                       : Node();
  return folded ? folded : node;
}

Node fold_constants(const Node& node) { return ir::rewrite(node, fold); }

} // namespace tirade::arith
