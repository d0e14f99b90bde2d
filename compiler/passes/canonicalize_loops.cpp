#include "compiler/arith/context.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/statements.h"

namespace tirade::passes {
namespace {

bool needs_counter(const Node& node) {
  if (!node.is(Op::For)) {
    return false;
  }
  const Loop loop = Loop::of(node);
  return !is_constant(loop.start, 0) || !is_constant(loop.step, 1);
}

class LoopCanonicalizer {
public:
  explicit LoopCanonicalizer(const Node& function) : names_(function) {}

  Node visit(const Node& node) {
    if (is_expression(node.op())) {
      return node;
    }
    if (!needs_counter(node)) {
      return descend(node);
    }
    Loop loop = Loop::of(node);
    const std::optional<int64_t> trips = constant_trips(loop);
    const bool countable = trips || span_fits(loop);
    if (!countable && is_constant(loop.step, 1)) {
      return descend(node);
    }
    Prelude prelude(names_);
    loop.start = prelude.pin(loop.start, "start");
    loop.stop = trips ? loop.stop : prelude.pin(loop.stop, "stop");
    loop.step = prelude.pin(loop.step, "step");
    if (!countable) {
      return prelude.then(descend(as_while(loop)));
    }
    const Node count = trips ? constant(loop.variable.type(), *trips) : count_trips(loop);
    return prelude.then(descend(counted_from_zero(loop, count).node()));
  }

private:
  Node descend(const Node& node) {
    return arith::map_in_context(analyzer_, node, [&](const Node& inner) { return visit(inner); });
  }

  /// Whether the variable's type can hold the distance from start to stop.
  bool span_fits(const Loop& loop) {
    const int64_t least = analyzer_.bounds(loop.start).lower;
    const Type type = loop.variable.type();
    return type.is_unsigned() || least >= 0 ||
           analyzer_.bounds(loop.stop).upper <= largest(type) + least;
  }

  Node count_trips(const Loop& loop) {
    const Node span = maximum(loop.stop, loop.start) - loop.start;
    if (is_constant(loop.step, 1)) {
      return analyzer_.simplify(span);
    }
    const Node partial = cast(span.type(), ne(truncmod(span, loop.step), 0));
    return analyzer_.simplify(truncdiv(span, loop.step) + partial);
  }

  /// The form that is right at the very edges of the type: it never steps past `stop`.
  Node as_while(const Loop& loop) {
    const Type type = loop.variable.type();
    const Node next = buffer_ref(names_.fresh(loop.variable.name().string() + "_next"), type);
    const Node current = load(next, {int32(0)});
    const Node has_room = le(loop.variable, constant(type, largest(type)) - loop.step);
    const Node advanced = if_then_else(has_room, loop.variable + loop.step, loop.stop);
    const Node body =
        seq({bind_variable(loop.variable, current), loop.body, store(next, {int32(0)}, advanced)});
    return seq({allocate({next, {int32(1)}}), store(next, {int32(0)}, loop.start),
                WhileLoop{lt(current, loop.stop), body, loop.span}.node()});
  }

  FreshNames names_;
  arith::Analyzer analyzer_;
};

} // namespace

Node canonicalize_loops(const Node& function) {
  return any_statement(function, needs_counter) ? LoopCanonicalizer(function).visit(function)
                                                : function;
}

} // namespace tirade::passes
