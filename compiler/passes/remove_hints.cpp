#include "compiler/passes/options.h"
#include "compiler/passes/statements.h"

namespace tirade::passes {
namespace {

Node plain_loop(const Node& node) {
  Loop loop = Loop::of(node);
  const LoopKind kind = loop.kind == LoopKind::Parallel ? loop.kind : LoopKind::Serial;
  if (kind == loop.kind && loop.attrs.empty()) {
    return node;
  }
  loop.kind = kind;
  loop.attrs = {};
  return loop.node();
}

} // namespace

Node remove_hints(const Node& function, const Recipe& recipe) {
  const bool keeps_asserts = setting(recipe.config, "disable_assert") == 0;
  return rewrite_statements(function, [&](const Node& node) {
    switch (node.op()) {
    case Op::For: return plain_loop(node);
    case Op::Annotate: return Annotation::of(node).body;
    case Op::Assume: return seq({});
    case Op::Assert: return keeps_asserts ? node : seq({});
    default: return node;
    }
  });
}

} // namespace tirade::passes
