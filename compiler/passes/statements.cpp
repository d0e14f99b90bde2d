#include "compiler/passes/statements.h"

#include "compiler/arith/effects.h"

namespace tirade::passes {

bool mentions_any(const Node& node, const NameSet& names) {
  return any_node(
      node, [&](const Node& inner) { return is_name(inner) && names.contains(inner.name()); });
}

NameSet variables_defined_in(const Node& node) {
  NameSet names;
  walk(node, [&](const Node& inner) {
    if (inner.is(Op::For)) {
      names.insert(Loop::of(inner).variable.name());
    } else if (inner.is(Op::Bind) || inner.is(Op::Let)) {
      names.insert(Binding::of(inner).variable.name());
    }
  });
  return names;
}

std::unordered_map<Name, size_t> definition_order(const Node& function) {
  std::unordered_map<Name, size_t> order;
  walk(function, [&](const Node& node) {
    if (is_name(node)) {
      order.try_emplace(node.name(), order.size());
    }
  });
  return order;
}

Nodes without_attr(Nodes attrs, Name key) {
  std::erase_if(attrs, [key](const Node& entry) { return entry.name() == key; });
  return attrs;
}

Name FreshNames::fresh(Name hint) {
  if (!supply_) {
    supply_.emplace(function_);
  }
  return supply_->fresh(hint);
}

bool can_repeat(const Node& expression) {
  constexpr uint32_t kMaxRepeatedSize = 96;
  return expression.size() <= kMaxRepeatedSize && !arith::reads_memory(expression) &&
         !contains(expression, Op::Let);
}

Node Prelude::bind(const Node& value, Name hint) {
  const Node name = variable(names_.fresh(hint), value.type());
  add(name, value);
  return name;
}

Node Prelude::then(const Node& node) const {
  if (bindings_.empty()) {
    return node;
  }
  if (is_expression(node.op())) {
    Node result = node;
    for (size_t index = bindings_.size(); index-- > 0;) {
      result = let(bindings_[index].variable, bindings_[index].value, result);
    }
    return result;
  }
  Nodes statements;
  statements.reserve(bindings_.size() + 1);
  for (const Binding& binding : bindings_) {
    statements.push_back(binding.node());
  }
  statements.push_back(node);
  return seq(statements);
}

} // namespace tirade::passes
