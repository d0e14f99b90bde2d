#include "compiler/passes/well_formed.h"

#include "compiler/arith/analyzer.h"
#include "compiler/arith/fold.h"
#include "compiler/passes/statements.h"

namespace tirade::passes {
namespace {

bool is_below(const Node& value, int64_t least) {
  return as_integer(value).value_or(least) < least;
}

Loop with_plain_extent(Loop loop) {
  loop.start = arith::fold_constants(loop.start);
  loop.stop = arith::fold_constants(loop.stop);
  if (!loop.extent().is(Op::IntConst) && can_repeat(loop.start)) {
    const int64_t extent =
        arith::Analyzer().constant_difference(loop.stop, loop.start).value_or(-1);
    if (extent >= 0 && fits(loop.start.type(), extent)) {
      loop.stop = loop.start + extent;
    }
  }
  loop.kind = loop.extent().is(Op::IntConst) ? loop.kind : LoopKind::Serial;
  return loop;
}

Node restore_loop(const Node& node) {
  Loop loop = Loop::of(node);
  const bool needs_extent = loop.kind == LoopKind::Vectorized || loop.kind == LoopKind::Unrolled;
  const bool hides_extent = needs_extent && !loop.extent().is(Op::IntConst);
  if (is_below(loop.step, 1)) {
    loop.step = constant(loop.step.type(), 1);
  } else if (!hides_extent) {
    return node;
  }
  return (hides_extent ? with_plain_extent(loop) : loop).node();
}

Node restore_buffer(const Node& node) {
  Buffer buffer = Buffer::of(node);
  bool changed = false;
  for (Node& extent : buffer.shape) {
    if (is_below(extent, 0)) {
      extent = constant(extent.type(), 0);
      changed = true;
    }
  }
  return changed ? buffer.node() : node;
}

} // namespace

Node restore_form(const Node& function) {
  return rewrite_statements(unique_names(function), [](const Node& node) {
    if (node.is(Op::For)) {
      return restore_loop(node);
    }
    return node.is(Op::Buffer) ? restore_buffer(node) : node;
  });
}

} // namespace tirade::passes
