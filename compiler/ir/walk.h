#pragma once

#include "compiler/ir/build.h"

#include <unordered_map>

namespace tirade::ir {

/// Calls `visit` on each node, parents first. If it returns a bool, false skips the operands.
template <class Visit> void walk(const Node& node, const Visit& visit) {
  if constexpr (std::is_void_v<decltype(visit(node))>) {
    visit(node);
  } else if (!visit(node)) {
    return;
  }
  for (const Node& operand : node.operands()) {
    walk(operand, visit);
  }
}

template <class Predicate> bool any_node(const Node& node, const Predicate& holds) {
  bool found = false;
  walk(node, [&](const Node& inner) {
    found = found || holds(inner);
    return !found;
  });
  return found;
}

inline bool contains(const Node& node, Op op) {
  return any_node(node, [op](const Node& inner) { return inner.is(op); });
}

/// Whether the variable or buffer occurs anywhere in the node, defined there or not.
bool mentions(const Node& node, Name name);

/// `with_operands`, keeping `Seq`s flat and bodies `Seq`s: a statement may become a `Seq` of any
/// number of statements, and a body a single statement.
Node rebuild(const Node& node, Nodes operands);

/// Replaces each operand, in order, by `change(operand)`.
template <class Change> Node map_operands(const Node& node, const Change& change) {
  const Nodes& before = node.operands();
  for (size_t index = 0; index < before.size(); ++index) {
    Node changed = change(before[index]);
    if (changed.same(before[index])) {
      continue;
    }
    Nodes after = before;
    after[index] = std::move(changed);
    for (++index; index < before.size(); ++index) {
      after[index] = change(before[index]);
    }
    return rebuild(node, std::move(after));
  }
  return node;
}

/// Replaces each node by `change(node)`, operands first. Unchanged subtrees stay shared.
template <class Change> Node rewrite(const Node& node, const Change& change) {
  return change(map_operands(node, [&](const Node& operand) { return rewrite(operand, change); }));
}

using Substitution = std::unordered_map<Name, Node>;

/// Replaces every `Var` and `BufferRef` with one of these names. It knows nothing of scopes: the
/// names must be unique (see `unique_names`).
Node substitute(const Node& node, const Substitution& values);

} // namespace tirade::ir
