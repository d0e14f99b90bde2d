#pragma once

#include "compiler/passes/passes.h"

namespace tirade::passes {

/// The number of iterations, where it is the same on every run.
std::optional<int64_t> constant_trips(const Loop& loop);

/// The loop's variable in the iteration with that number, counted from zero.
Node value_in_iteration(const Loop& loop, const Node& number);

/// The loop that counts the same iterations from zero. Start and step must be repeatable.
Loop counted_from_zero(const Loop& loop, const Node& trips);

/// Whether the iterations are declared independent, and may overlap in time.
inline bool is_concurrent(LoopKind kind) {
  return kind != LoopKind::Serial && kind != LoopKind::Unrolled;
}

inline bool is_vectorized_loop(const Node& node) {
  return node.is(Op::For) && Loop::of(node).kind == LoopKind::Vectorized;
}

inline Node with_body(Loop loop, Node body) {
  loop.body = std::move(body);
  return loop.node();
}

} // namespace tirade::passes
