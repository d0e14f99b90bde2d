#include "compiler/passes/widen.h"

#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

#include <algorithm>

// The iterations are independent, so each statement may run for all lanes before the next starts,
// provided that every binding and every temporary holds a value for each lane. Throughout, null
// means "cannot be widened", and an expression that is the same in all lanes keeps its type.
namespace tirade::passes {
namespace {

class Widener {
public:
  Widener(const Node& lane, int64_t lanes, FreshNames& names)
      : lane_(lane), lanes_(lanes), names_(names) {
    values_.emplace(lane.name(), ramp(constant(lane.type(), 0), constant(lane.type(), 1), lanes));
  }

  Node widen_sequence(const Node& body) {
    Nodes statements;
    for (const Node& statement : body.operands()) {
      const bool defines = statement.is(Op::Bind) || statement.is(Op::Allocate);
      const Node wide = widen_statement(statement);
      if (!wide && defines) {
        return {};
      }
      statements.push_back(wide ? wide : lane_by_lane(statement));
    }
    return seq(statements);
  }

private:
  Node widen_statement(const Node& node) {
    switch (node.op()) {
    case Op::Store: return widen_access(node);
    case Op::Bind: return widen_binding(Binding::of(node));
    case Op::Allocate: return widen_allocation(Buffer::of(node));
    case Op::If:
    case Op::For: return widen_uniform_control(node);
    case Op::Annotate: return widen_sequence(Annotation::of(node).body);
    case Op::Assume:
    case Op::Evaluate: return seq({});
    default: return {};
    }
  }

  bool is_uniform(const Node& node) const {
    return !any_node(node, [&](const Node& inner) {
      return is_name(inner) &&
             (values_.contains(inner.name()) || temporaries_.contains(inner.name()));
    });
  }

  Node widen_uniform_control(const Node& node) {
    Nodes operands = node.operands();
    for (Node& operand : operands) {
      if (operand.is(Op::Seq)) {
        operand = widen_sequence(operand);
      } else if (!is_uniform(operand)) {
        return {};
      }
      if (!operand) {
        return {};
      }
    }
    return node.with_operands(std::move(operands));
  }

  /// The lanes of one element lie side by side, so a uniform index gives a dense access.
  Node widen_allocation(Buffer buffer) {
    const std::optional<int64_t> last = buffer.shape.empty() ? 1 : as_integer(buffer.shape.back());
    if (!last || *last > largest(kInt32) / lanes_ || !is_dense(buffer) ||
        buffer.element_type().is_vector() || !is_uniform(buffer.node())) {
      return {};
    }
    buffer.shape.resize(std::max<size_t>(buffer.shape.size(), 1));
    buffer.shape.back() = int32(*last * lanes_);
    temporaries_.insert(buffer.name());
    return allocate(buffer);
  }

  Access in_temporary(Access access, const Node& lane) const {
    if (access.indices.empty()) {
      access.indices = {lane};
    } else {
      access.indices.back() = plus(times(access.indices.back(), int32(lanes_)), lane);
    }
    return access;
  }

  Node widen_binding(Binding binding) {
    binding.value = widen(binding.value);
    if (!binding.value) {
      return {};
    }
    if (binding.value.type() != binding.variable.type()) {
      binding.variable = variable(binding.variable.name(), binding.value.type());
      // A ramp is repeated at its uses, where it can still make an access dense.
      const bool is_ramp = binding.value.is(Op::Ramp) && can_repeat(binding.value);
      values_.emplace(binding.variable.name(), is_ramp ? binding.value : binding.variable);
    }
    if (!binding.body) {
      return binding.node();
    }
    binding.body = widen(binding.body);
    return binding.body ? binding.node() : Node();
  }

  Node widen_access(const Node& node) {
    if (is_uniform(node)) {
      return node.is(Op::Load) ? node : Node();
    }
    const std::optional<Nodes> operands = widen_operands(node);
    if (!operands) {
      return {};
    }
    Access access = Access::of(node.with_operands(*operands));
    if (temporaries_.contains(access.buffer.name())) {
      access = in_temporary(access, values_.at(lane_.name()));
    }
    const auto is_wide = [](const Node& index) { return index.type().is_vector(); };
    const bool only_last =
        std::ranges::count_if(access.indices, is_wide) == 1 && is_wide(access.indices.back());
    if (!only_last) {
      return {};
    }
    access.value = access.value ? in_lanes(access.value, lanes_) : access.value;
    return access.node();
  }

  /// Nothing if one fails, or if the node already works on vectors.
  std::optional<Nodes> widen_operands(const Node& node) {
    Nodes operands;
    for (const Node& operand : node.operands()) {
      const bool was_masked = masked_;
      masked_ = masked_ || (node.is(Op::IfThenElse) && !operands.empty() &&
                            operands.front().type().is_vector());
      operands.push_back(widen(operand));
      masked_ = was_masked;
      if (!operands.back() || operand.type().is_vector()) {
        return std::nullopt;
      }
    }
    return operands;
  }

  Node widen(const Node& node) {
    if (node.is(Op::Var)) {
      const auto found = values_.find(node.name());
      return found == values_.end() ? node : found->second;
    }
    if (node.is(Op::Load)) {
      return widen_access(node);
    }
    if (node.is(Op::Let)) {
      return widen_binding(Binding::of(node));
    }
    const auto is_wide = [](const Node& part) { return part.type().is_vector(); };
    if (is_wide(node) || node.is(Op::Shuffle) || std::ranges::any_of(node.operands(), is_wide)) {
      return is_uniform(node) ? node : Node();
    }
    const std::optional<Nodes> operands = widen_operands(node);
    if (!operands) {
      return {};
    }
    return std::ranges::any_of(*operands, is_wide) ? widen_operator(node, *operands)
                                                   : node.with_operands(*operands);
  }

  Node widen_operator(const Node& node, Nodes operands) const {
    const bool is_sum = node.is(Op::Add) || node.is(Op::Sub) || node.is(Op::Mul);
    // A ramp computes all lanes from the first, which under a mask may be one that overflows.
    if (is_sum && is_exact(node.type()) && !masked_) {
      return lanewise(node.op(), operands[0], operands[1]);
    }
    if (node.is(Op::Cast) && node.type() == kInt64) {
      return converted(kInt64, operands[0]);
    }
    const bool chooses = node.is(Op::Select) || node.is(Op::IfThenElse);
    for (size_t index = chooses ? 1 : 0; index < operands.size(); ++index) {
      operands[index] = in_lanes(operands[index], lanes_);
    }
    return {node.op(), std::move(operands), node.payload(), node.type().with_lanes(lanes_),
            node.span()};
  }

  /// A scalar loop over the statement. It reads the widened bindings from memory, as no operator
  /// picks a lane by a variable.
  Node lane_by_lane(const Node& statement) {
    Nodes spills;
    Substitution scalars;
    NameSet outer_temporaries;
    for (const Node& name : free_names(statement)) {
      if (temporaries_.contains(name.name())) {
        outer_temporaries.insert(name.name());
      } else if (name != lane_ && values_.contains(name.name())) {
        const Node spill = buffer_ref(names_.fresh(name.name().string() + "_lanes"), name.type());
        spills.push_back(allocate({spill, {int32(lanes_)}}));
        spills.push_back(store(spill, {values_.at(lane_.name())}, values_.at(name.name())));
        scalars.emplace(name.name(), load(spill, {lane_}));
      }
    }
    const Node body = rewrite(substitute(statement, scalars), [&](const Node& node) {
      const bool moves = is_access(node) && outer_temporaries.contains(node[0].name());
      return moves ? in_temporary(Access::of(node), lane_).node() : node;
    });
    spills.push_back(
        Loop{.variable = lane_, .stop = constant(lane_.type(), lanes_), .body = body}.node());
    return seq(spills);
  }

  Node lane_;
  int64_t lanes_;
  FreshNames& names_;
  /// What stands for each variable that differs between lanes.
  Substitution values_;
  NameSet temporaries_;
  bool masked_ = false;
};

} // namespace

Node widen_body(const Node& body, const Node& lane, int64_t lanes, FreshNames& names) {
  // A failed assertion must stop the later iterations, and a view would see the lanes of a
  // temporary.
  if (has_statement(body, Op::Assert) || has_statement(body, Op::View)) {
    return {};
  }
  return Widener(lane, lanes, names).widen_sequence(body);
}

} // namespace tirade::passes
