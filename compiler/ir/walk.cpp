#include "compiler/ir/walk.h"

namespace tirade::ir {

bool mentions(const Node& node, Name name) {
  return any_node(node, [name](const Node& inner) {
    return (inner.is(Op::Var) || inner.is(Op::BufferRef)) && inner.name() == name;
  });
}

Node rebuild(const Node& node, Nodes operands) {
  if (node.is(Op::Seq)) {
    return seq(operands);
  }
  if (!is_expression(node.op())) {
    const OpInfo& row = info(node.op());
    for (size_t index = 0; index < operands.size(); ++index) {
      const bool is_body = row.slot(index) == Slot::Body || row.slot(index) == Slot::OptionalBody;
      if (is_body && is_statement(operands[index].op()) && !operands[index].is(Op::Seq)) {
        operands[index] = seq({operands[index]});
      }
    }
  }
  return node.with_operands(std::move(operands));
}

Node substitute(const Node& node, const Substitution& values) {
  if (values.empty()) {
    return node;
  }
  return rewrite(node, [&](const Node& inner) {
    if (inner.is(Op::Var) || inner.is(Op::BufferRef)) {
      if (const auto found = values.find(inner.name()); found != values.end()) {
        return found->second;
      }
    }
    return inner;
  });
}

} // namespace tirade::ir
