#include "tests/passes/meaning.h"

#include "compiler/ir/scopes.h"
#include "compiler/ir/walk.h"
#include "oracles/reference/compare.h"

namespace tirade::testing {
namespace {

using ir::Node;
using ir::Op;
using reference::Status;

bool is_unlowered(const Node& node, const std::unordered_map<ir::Name, ir::Buffer>& buffers) {
  switch (node.op()) {
  case Op::Block:
  case Op::Annotate:
  case Op::Assume:
  case Op::FloorDiv:
  case Op::FloorMod:
  case Op::QMultiplyShift:
  case Op::QMultiplyShiftPerAxis:
  case Op::Sigmoid:
  case Op::Rsqrt:
  case Op::Likely:
  case Op::IsInf:
  case Op::IsFinite: return true;
  case Op::Load:
  case Op::Store: {
    const ir::Buffer& buffer = buffers.at(ir::Access::of(node).buffer.name());
    return buffer.shape.size() != 1 || !buffer.strides.empty() || !is_constant(buffer.offset, 0);
  }
  case Op::For: {
    const ir::Loop loop = ir::Loop::of(node);
    return !is_constant(loop.step, 1) ||
           (loop.kind != ir::LoopKind::Serial && loop.kind != ir::LoopKind::Parallel);
  }
  default: {
    const ir::TypeRule rule = info(node.op()).type_rule;
    return (rule == ir::TypeRule::Same || rule == ir::TypeRule::Predicate) &&
           node[0].type().is_float() && node[0].type().bits == 16;
  }
  }
}

} // namespace

Meaning::Meaning(const Node& function, const std::vector<ir::Arguments>& inputs)
    : original_(function) {
  for (const ir::Arguments& arguments : inputs) {
    reference::Execution run =
        reference::execute(function, arguments, {.semantics = reference::Semantics::Builtin});
    if (run.status == Status::Finished || run.status == Status::AssertionFailed) {
      runs_.emplace_back(arguments, std::move(run));
    }
  }
}

std::string Meaning::difference(const Node& function) const {
  for (const auto& [arguments, expected] : runs_) {
    const reference::Execution actual = reference::execute(
        function, arguments, {.semantics = reference::Semantics::Builtin, .speculative = true});
    if (actual.status != expected.status && actual.status != Status::Unstable) {
      return actual.problem ? actual.problem->kind + ": " + actual.problem->detail
                            : "an assertion no longer fails";
    }
    if (expected.status != Status::Finished || actual.status != Status::Finished) {
      continue;
    }
    ir::Arguments values;
    for (const reference::Outcome& outcome : actual.parameters) {
      values.push_back(outcome.value);
    }
    if (const auto wrong = reference::compare(original_, expected, values).wrong) {
      return wrong->description;
    }
  }
  return {};
}

std::string unlowered_part(const Node& function) {
  const std::unordered_map<ir::Name, ir::Buffer> buffers = ir::buffers_in(function);
  std::string found;
  ir::walk(ir::Function::of(function).body, [&](const Node& node) {
    found = is_unlowered(node, buffers) ? info(node.op()).name : found;
  });
  return found;
}

} // namespace tirade::testing
