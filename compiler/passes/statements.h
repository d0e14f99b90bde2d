#pragma once

#include "compiler/ir/scopes.h"
#include "compiler/passes/passes.h"

// Small tools for the passes that rearrange statements.
namespace tirade::passes {

/// `ir::walk` that does not enter expressions.
template <class Visit> void walk_statements(const Node& node, const Visit& visit) {
  walk(node, [&](const Node& inner) {
    if (is_expression(inner.op())) {
      return false;
    }
    visit(inner);
    return true;
  });
}

template <class Predicate> bool any_statement(const Node& node, const Predicate& holds) {
  bool found = false;
  walk_statements(node, [&](const Node& inner) { found = found || holds(inner); });
  return found;
}

inline bool has_statement(const Node& node, Op op) {
  return any_statement(node, [op](const Node& inner) { return inner.is(op); });
}

/// `ir::rewrite` that does not enter expressions.
template <class Change> Node rewrite_statements(const Node& node, const Change& change) {
  if (is_expression(node.op())) {
    return node;
  }
  return change(
      map_operands(node, [&](const Node& operand) { return rewrite_statements(operand, change); }));
}

/// Replaces a function's body by `change(body)`; its parameters are the caller's, and never change.
template <class Change> Node map_body(const Node& node, const Change& change) {
  Function function = Function::of(node);
  const Node body = change(function.body);
  if (body.same(function.body)) {
    return node;
  }
  function.body = body;
  return function.node();
}

inline bool is_empty(const Node& body) { return body.operands().empty(); }
inline bool is_name(const Node& node) { return node.is(Op::Var) || node.is(Op::BufferRef); }

using NameSet = std::unordered_set<Name>;

bool mentions_any(const Node& node, const NameSet& names);

/// The variables that loops and bindings define within the node.
NameSet variables_defined_in(const Node& node);

/// Numbers the names in the order of their definitions. Of two names that are both visible
/// somewhere, the lower is visible where the higher is defined.
std::unordered_map<Name, size_t> definition_order(const Node& function);

Nodes without_attr(Nodes attrs, Name key);

/// A `NameSupply` that reads the function only if it is ever asked.
class FreshNames {
public:
  explicit FreshNames(Node function) : function_(std::move(function)) {}
  Name fresh(Name hint);

private:
  Node function_;
  std::optional<NameSupply> supply_;
};

/// Whether copies of the expression may stand for it at later places: it reads no memory, and is
/// small enough that copies of copies cannot explode.
bool can_repeat(const Node& expression);

/// The bindings that must come before a statement or an expression.
class Prelude {
public:
  explicit Prelude(FreshNames& names) : names_(names) {}

  /// A new variable with this value.
  Node bind(const Node& value, Name hint);
  /// The value itself where it can be repeated, and otherwise a variable.
  Node pin(const Node& value, Name hint) { return can_repeat(value) ? value : bind(value, hint); }
  void add(const Node& variable, const Node& value) { bindings_.push_back({variable, value}); }
  bool empty() const { return bindings_.empty(); }

  /// The bindings, as `Bind`s before a statement or as `Let`s around an expression.
  Node then(const Node& node) const;

private:
  FreshNames& names_;
  std::vector<Binding> bindings_;
};

} // namespace tirade::passes
