#pragma once

#include "compiler/arith/rules.h"
#include "compiler/ir/build.h"

// The words of rewrite rules. A pattern is an ordinary expression over placeholders, and the
// operands of a commutative operator match in either order.
//
// Conditions, and the parts of a result that hold only constants, are computed in exact integers.
// A rule does not apply if such a constant does not fit the type.
namespace tirade::arith::patterns {

using ir::Node;

/// `x`, `y` and `z` stand for any expressions of one type, and `c` and `d` for constants of it.
/// `p`, `q` and `r` stand for conditions.
struct Placeholders {
  Node x = ir::variable("x"), y = ir::variable("y"), z = ir::variable("z");
  Node c = ir::variable("c"), d = ir::variable("d");
  Node p = ir::variable("p", ir::kBool), q = ir::variable("q", ir::kBool);
  Node r = ir::variable("r", ir::kBool);
};

inline Rule rule(std::string_view name, const Node& pattern, const Node& result) {
  return {name, pattern, result};
}

inline Node literal(int64_t value) { return ir::int32(value); }
inline Node negated(const Node& a) { return literal(0) - a; }
inline Node absolute(const Node& a) { return ir::unary(ir::Op::Abs, a); }

Node operator<(const Node& a, const ir::Operand auto& b) { return lt(a, b); }
Node operator<=(const Node& a, const ir::Operand auto& b) { return le(a, b); }
Node operator>(const Node& a, const ir::Operand auto& b) { return gt(a, b); }
Node operator>=(const Node& a, const ir::Operand auto& b) { return ge(a, b); }
Node operator&(const Node& a, const ir::Operand auto& b) { return binary(ir::Op::BitAnd, a, b); }
Node operator|(const Node& a, const ir::Operand auto& b) { return binary(ir::Op::BitOr, a, b); }
Node operator^(const Node& a, const ir::Operand auto& b) { return binary(ir::Op::BitXor, a, b); }
Node operator<<(const Node& a, const ir::Operand auto& b) { return binary(ir::Op::Shl, a, b); }
Node operator>>(const Node& a, const ir::Operand auto& b) { return binary(ir::Op::Shr, a, b); }
inline Node operator~(const Node& a) { return unary(ir::Op::BitNot, a); }
inline Node operator&&(const Node& a, const Node& b) { return logical_and(a, b); }
inline Node operator||(const Node& a, const Node& b) { return logical_or(a, b); }
inline Node operator!(const Node& a) { return logical_not(a); }

inline Node predicate(ir::Name name, const Node& a) {
  return {ir::Op::Opaque, {a}, name, ir::kBool};
}
/// For an operation that the result adds: the type can hold its value.
inline Node in_range(const Node& a) { return predicate("in_range", a); }
/// For an operation in the pattern: it does not wrap. At 32 and 64 bits that is given.
inline Node exact(const Node& a) { return predicate("exact", a); }
/// It is not a constant.
inline Node varies(const Node& a) { return predicate("varies", a); }

inline Node divides(const Node& divisor, const Node& a) { return eq(floormod(a, divisor), 0); }

} // namespace tirade::arith::patterns
