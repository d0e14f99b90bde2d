#include "compiler/arith/context.h"

#include "compiler/arith/limits.h"
#include "compiler/ir/walk.h"

#include <numeric>

namespace tirade::arith {

using ir::Node;
using ir::Op;

namespace {

void learn_from_statement(Analyzer& analyzer, const Node& statement) {
  if (statement.is(Op::Seq)) {
    for (const Node& inner : statement.operands()) {
      learn_from_statement(analyzer, inner);
    }
  } else if (statement.is(Op::Bind)) {
    const ir::Binding binding = ir::Binding::of(statement);
    analyzer.bind(binding.variable, binding.value);
  } else if (statement.is(Op::Assert) || statement.is(Op::Assume)) {
    analyzer.assume(statement[0]);
  }
}

void learn_from_params(Analyzer& analyzer, const ir::Nodes& params) {
  for (const Node& param : params) {
    for (const Node& extent : param.is(Op::Buffer) ? ir::Buffer::of(param).shape : ir::Nodes()) {
      if (extent.is(Op::Var)) {
        analyzer.assume(ge(extent, 0));
      }
    }
  }
}

void learn_from_axes(Analyzer& analyzer, const ir::Nodes& axes) {
  for (const Node& node : axes) {
    const ir::Axis axis = ir::Axis::of(node);
    analyzer.bind(axis.variable, ir::Range::of(axis.domain));
  }
}

/// Learns what holds for the operands after `index`, given those up to it.
void learn_from_operand(Analyzer& analyzer, const Node& node, const ir::Nodes& operands,
                        size_t index) {
  const Node& operand = operands[index];
  const ir::Slot slot = ir::info(node.op()).slot(index);
  if (node.is(Op::Seq) && operand) {
    learn_from_statement(analyzer, operand);
  } else if (slot == ir::Slot::Params) {
    learn_from_params(analyzer, operand.operands());
  } else if (slot == ir::Slot::Axes) {
    learn_from_axes(analyzer, operand.operands());
  } else if (slot == ir::Slot::Definition && node.is(Op::For)) {
    enter_loop(analyzer, ir::Loop::of(node.with_operands(operands)));
  } else if (slot == ir::Slot::Definition && node.is(Op::Let)) {
    analyzer.bind(operand, operands[0]);
  } else if (index == 0 && (node.is(Op::While) || node.is(Op::Block))) {
    analyzer.assume(operand);
  }
}

Node map_branch(Analyzer& analyzer, const Node& node, const Change& change) {
  const ir::Branch branch = ir::Branch::of(node);
  const Node condition = change(branch.condition);
  const auto change_arm = [&](const Node& arm, const Node& given) {
    const Analyzer::Scope scope(analyzer);
    if (arm.is(Op::Var) || !arm.operands().empty()) {
      analyzer.assume(given);
    }
    return change(arm);
  };
  return ir::rebuild(node, {condition, change_arm(branch.when_true, condition),
                            change_arm(branch.when_false, logical_not(condition))});
}

} // namespace

Node map_in_context(Analyzer& analyzer, const Node& node, const Change& change) {
  if (node.is(Op::If) || node.is(Op::IfThenElse)) {
    return map_branch(analyzer, node, change);
  }
  if (!ir::info(node.op()).opens_scope && !node.is(Op::While)) {
    return ir::map_operands(node, change);
  }
  const Analyzer::Scope scope(analyzer);
  ir::Nodes operands = node.operands();
  bool changed = false;
  for (size_t index = 0; index < operands.size(); ++index) {
    operands[index] = change(node[index]);
    changed = changed || !operands[index].same(node[index]);
    learn_from_operand(analyzer, node, operands, index);
  }
  return changed ? ir::rebuild(node, std::move(operands)) : node;
}

Node rewrite_in_context(Analyzer& analyzer, const Node& node, const Change& change) {
  return change(map_in_context(analyzer, node, [&](const Node& operand) {
    return rewrite_in_context(analyzer, operand, change);
  }));
}

void walk_in_context(Analyzer& analyzer, const Node& node,
                     const std::function<bool(const Node&)>& visit) {
  if (visit(node)) {
    map_in_context(analyzer, node, [&](const Node& operand) {
      walk_in_context(analyzer, operand, visit);
      return operand;
    });
  }
}

void enter_loop(Analyzer& analyzer, const ir::Loop& loop) {
  const Node start = loop.start ? loop.start : ir::constant(loop.variable.type(), 0);
  analyzer.bind(loop.variable, ir::Range{start, loop.stop});
  const std::optional<int64_t> step = loop.step ? ir::as_integer(loop.step) : 1;
  if (step > 1) {
    const ModularSet first = analyzer.modular_set(start);
    const int64_t period = std::gcd(first.stride, *step);
    const auto rest = static_cast<int64_t>(floor_mod(first.base, period));
    analyzer.assume(eq(floormod(loop.variable, period), rest));
  }
}

} // namespace tirade::arith
