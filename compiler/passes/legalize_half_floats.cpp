#include "compiler/passes/indices.h"
#include "compiler/passes/statements.h"

// Each operation is done in a wider type and rounded back at once. float32 has more than twice the
// digits of either half type, so for the basic operations rounding twice equals rounding once.
namespace tirade::passes {
namespace {

bool computes_on_operands(Op op) {
  const TypeRule rule = info(op).type_rule;
  return rule == TypeRule::Same || rule == TypeRule::Predicate;
}

/// The neighbour is one of the half type, so it is found in the bits.
Node next_half_after(const Node& node, FreshNames& names) {
  const Type type = node.type();
  const Type bits = kUInt16.with_lanes(type.lanes);
  Prelude prelude(names);
  const Node from = prelude.bind(node[0], "origin");
  const Node to = prelude.bind(node[1], "target");
  const Node a = converted(kFloat32, from);
  const Node b = converted(kFloat32, to);
  const Node outward = eq(lt(a, b), gt(a, 0));
  const Node stepped =
      reinterpret(bits, from) + select(outward, constant(bits, 1), constant(bits, 0xffff));
  const Node smallest = select(gt(b, 0), constant(bits, 1), constant(bits, 0x8001));
  const Node neighbour = reinterpret(type, select(eq(a, 0), smallest, stepped));
  const Node differs = logical_or(lt(a, b), gt(a, b));
  return prelude.then(select(differs, neighbour, select(unary(Op::IsNan, a), from, to)));
}

} // namespace

Node legalize_half_floats(const Node& function, Type half) {
  FreshNames names(function);
  return rewrite(function, [&](const Node& node) {
    if (is_empty(node) || node[0].type().element() != half || !computes_on_operands(node.op())) {
      return node;
    }
    if (node.is(Op::NextAfter)) {
      return next_half_after(node, names);
    }
    // The sum in a fused multiply-add needs more digits than float32 has.
    const Type wide = node.is(Op::Fma) ? kFloat64 : kFloat32;
    const Node result =
        map_operands(node, [&](const Node& operand) { return converted(wide, operand); });
    return result.type() == node.type() ? result : cast(node.type(), result);
  });
}

} // namespace tirade::passes
