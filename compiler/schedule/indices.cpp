#include "compiler/schedule/indices.h"

#include "compiler/arith/context.h"
#include "compiler/arith/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/regions.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

Type common_type(const Node& a, const Node& b) {
  if (a.type() == b.type()) {
    return a.type();
  }
  return a.type().is_signed() && b.type().is_signed() && a.type().bits <= 32 && b.type().bits <= 32
             ? kInt32
             : kInt64;
}

Node combined(Op op, const Node& a, const Node& b) {
  const Type type = common_type(a, b);
  return arith::fold(binary(op, as_type(type, a), as_type(type, b)));
}

} // namespace

Node plus(const Node& a, const Node& b) {
  if (is_constant(a, 0) || is_constant(b, 0)) {
    return is_constant(b, 0) ? a : b;
  }
  return combined(Op::Add, a, b);
}

Node minus(const Node& a, const Node& b) { return is_constant(b, 0) ? a : combined(Op::Sub, a, b); }

Node times(const Node& a, const Node& b) {
  if (is_constant(a, 0) || is_constant(b, 1)) {
    return a;
  }
  return is_constant(a, 1) || is_constant(b, 0) ? b : combined(Op::Mul, a, b);
}

Node quotient(const Node& a, const Node& b) {
  return is_constant(b, 1) ? a : combined(Op::FloorDiv, a, b);
}

Node modulo(const Node& a, const Node& b) {
  return is_constant(b, 1) ? constant(a.type(), 0) : combined(Op::FloorMod, a, b);
}

Node is_below(const Node& a, const Node& b) { return combined(Op::Lt, a, b); }
Node is_at_most(const Node& a, const Node& b) { return combined(Op::Le, a, b); }
Node is_positive(const Node& extent) { return is_below(constant(extent.type(), 0), extent); }

Node conjunction(const Nodes& conditions) {
  Node all;
  for (const Node& condition : conditions) {
    all = all ? logical_and(all, condition) : condition;
  }
  return all ? all : boolean(true);
}

Range Window::range() const {
  const Node end = stop();
  return {as_type(end.type(), start), end};
}

Nodes Window::holds(const Node& value) const {
  return {is_at_most(start, value), is_below(value, stop())};
}

bool can_prove_inside(const Window& inner, const Window& outer, arith::Analyzer& analyzer) {
  return analyzer.can_prove(is_at_most(outer.start, inner.start)) &&
         analyzer.can_prove(is_at_most(inner.stop(), outer.stop()));
}

bool has(std::span<const Name> names, Name name) {
  return std::ranges::find(names, name) != names.end();
}

Names variables_of(std::span<const Node> loops) {
  Names names;
  for (const Node& loop : loops) {
    names.push_back(Loop::of(loop).variable.name());
  }
  return names;
}

Names mentioned_by(const Nodes& nodes, std::span<const Name> names) {
  const Node all = list(nodes);
  Names found;
  std::ranges::copy_if(names, std::back_inserter(found),
                       [&](Name name) { return mentions(all, name); });
  return found;
}

Window domain_of(const Node& axis) { return Window::of(Range::of(Axis::of(axis).domain)); }

Context::Context(const Node& function, std::span<const Node> loops) {
  for (const Node& param : Function::of(function).params) {
    for (const Node& extent : param.is(Op::Buffer) ? Buffer::of(param).shape : Nodes()) {
      if (!extent.is(Op::IntConst)) {
        assume(ge(extent, 0));
      }
    }
  }
  for (const Node& loop : loops) {
    arith::enter_loop(*this, Loop::of(loop));
  }
}

} // namespace tirade::schedule
