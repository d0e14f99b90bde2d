#include "oracles/reference/reals.h"
#include "oracles/reference/translator.h"

#include <cmath>
#include <utility>

namespace tirade::reference {

using ir::Op;

Register Translator::expression(const ir::Node& node) {
  const bool is_constant = node.is(Op::IntConst) || node.is(Op::FloatConst);
  if (!node.type().is_number() || node.is(Op::Opaque)) {
    const At at(*this, node);
    stop(Status::Unknown, "unknown operation",
         node.is(Op::Opaque) ? node.name().string() : "a value that is not a number");
  }
  if (node.is(Op::Var) && !options_.observer) {
    return find(node.name());
  }
  if (is_constant) {
    return literal(node);
  }
  const At at(*this, node);
  const Register result = compute(node);
  if (options_.observer && !node.type().is_vector()) {
    emit({.kind = Kind::Observe, .type = node.type(), .a = result});
  }
  return result;
}

Register Translator::compute(const ir::Node& node) {
  switch (node.op()) {
  case Op::Var: return find(node.name());
  case Op::Likely: return expression(node[0]);
  case Op::Load: return access(node);
  case Op::Select:
  case Op::IfThenElse: return choice(ir::Branch::of(node));
  case Op::Let: {
    const ir::Binding binding = ir::Binding::of(node);
    const size_t outer = definitions_.size();
    define(binding.variable.name(), expression(binding.value));
    const Register result = expression(binding.body);
    close_scope(outer);
    return result;
  }
  case Op::Ramp:
  case Op::Broadcast: return vector(node);
  case Op::Shuffle: return shuffle(node);
  case Op::Reinterpret: return reinterpret(node);
  case Op::QMultiplyShift:
  case Op::QMultiplyShiftPerAxis: return multiply_shift(node);
  case Op::Cast: return node.type() == node[0].type() ? expression(node[0]) : lane_wise(node);
  default: return lane_wise(node);
  }
}

Register Translator::literal(const ir::Node& node) {
  if (node.is(Op::IntConst)) {
    return constant({node.integer()});
  }
  Value value = rounded_real(format_of(node.type()), node.real());
  // A plain zero stays what it is; other literals are open to folding.
  value.is_computed = value.bits != 0;
  if (std::isnan(node.real()) || std::isinf(value.natural()) != std::isinf(node.real())) {
    // Through an operation, so that the event has its place in the run.
    const Register result = reserve();
    emit({.kind = Kind::Convert,
          .type = ir::kFloat64,
          .other_type = node.type(),
          .result = result,
          .a = constant(exact_real(node.real()))});
    return result;
  }
  return constant(value);
}

Register Translator::lane_wise(const ir::Node& node) {
  std::array<Register, 3> operands{};
  const size_t count = node.operands().size();
  for (size_t index = 0; index < count; ++index) {
    operands[index] = expression(node[index]);
  }
  const ir::Type type = node[0].type().element();
  Kind kind = node.op() <= Op::Mul ? Kind::Ring : Kind::Integer;
  if (node.is(Op::Cast) || type.is_float()) {
    kind = node.is(Op::Cast) ? Kind::Convert : Kind::Real;
  }
  const Register result = reserve(node.type().lanes);
  for (uint32_t lane = 0; lane < node.type().lanes; ++lane) {
    emit_lane(lane, node.type().lanes,
              {kind, node.op(), type, node.type().element(), result + lane, operands[0] + lane,
               count > 1 ? operands[1] + lane : 0, count > 2 ? operands[2] + lane : 0});
  }
  return result;
}

Register Translator::choice(const ir::Branch& arms) {
  const Register condition = expression(arms.condition);
  const bool by_lane = arms.condition.type().is_vector();
  Register when_true = 0;
  Register when_false = 0;
  const auto first = [&] { when_true = expression(arms.when_true); };
  const auto second = [&] { when_false = expression(arms.when_false); };
  if (arms.op == Op::Select) {
    first();
    second();
  } else if (by_lane) {
    when_true = masked(arms.when_true, condition, true);
    when_false = masked(arms.when_false, condition, false);
  } else {
    branch(condition, first, second);
  }
  const ir::Type type = arms.when_true.type();
  const Register result = reserve(type.lanes);
  for (uint32_t lane = 0; lane < type.lanes; ++lane) {
    emit({.kind = Kind::Select,
          .type = type.element(),
          .result = result + lane,
          .a = condition + (by_lane ? lane : 0),
          .b = when_true + lane,
          .c = when_false + lane});
  }
  return result;
}

/// Evaluates the lanes whose condition is `when`, and what they share if there is any such lane.
Register Translator::masked(const ir::Node& arm, Register condition, bool when) {
  const auto logic = [&](Op op, Register result, Register a, Register b) {
    emit({Kind::Integer, op, ir::kBool, ir::kBool, result, a, b});
  };
  const uint32_t lanes = arm.type().lanes;
  const Mask outer = std::exchange(mask_, {reserve(lanes), lanes});
  const Register wanted = constant({when ? 1 : 0});
  Register any = constant({0});
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    const Register active = outer.lanes == lanes ? reserve() : mask_.first + lane;
    logic(Op::Eq, active, condition + lane, wanted);
    if (outer.lanes == lanes) {
      logic(Op::And, mask_.first + lane, active, outer.first + lane);
    }
    const Register so_far = std::exchange(any, reserve());
    logic(Op::Or, any, so_far, mask_.first + lane);
  }
  Register result = 0;
  branch(any, [&] { result = expression(arm); }, [] {});
  mask_ = outer;
  return result;
}

/// For an operand whose lanes are not those of the result.
Register Translator::unmasked(const ir::Node& node) {
  const Mask outer = std::exchange(mask_, {});
  const Register result = expression(node);
  mask_ = outer;
  return result;
}

Register Translator::vector(const ir::Node& node) {
  const Register base = expression(node[0]);
  const Register stride = node.is(Op::Ramp) ? expression(node[1]) : kAbsent;
  const ir::Type type = node[0].type();
  const Register result = reserve(node.type().lanes);
  for (uint32_t lane = 0; lane < node.type().lanes; ++lane) {
    if (lane == 0 || stride == kAbsent) {
      emit({.kind = Kind::Copy, .result = result + lane, .a = base});
    } else {
      emit({Kind::Ring, Op::Add, type, type, result + lane, result + lane - 1, stride});
    }
  }
  return result;
}

Register Translator::shuffle(const ir::Node& node) {
  std::vector<Register> lanes;
  for (const ir::Node& part : node[0].operands()) {
    const Register first = unmasked(part);
    for (uint32_t lane = 0; lane < part.type().lanes; ++lane) {
      lanes.push_back(first + lane);
    }
  }
  const Register result = reserve(node.type().lanes);
  Register next = result;
  for (const ir::Node& index : node[1].operands()) {
    emit({.kind = Kind::Copy, .result = next++, .a = lanes[index.integer()]});
  }
  return result;
}

Register Translator::multiply_shift(const ir::Node& node) {
  std::vector<Register> operands;
  for (const ir::Node& operand : node.operands()) {
    operands.push_back(expression(operand));
  }
  const Register result = reserve(node.type().lanes);
  for (uint32_t lane = 0; lane < node.type().lanes; ++lane) {
    const auto listed = static_cast<uint32_t>(code_.lists.size());
    emit_lane(lane, node.type().lanes,
              {.kind = Kind::MultiplyShift,
               .op = node.op(),
               .type = ir::kInt64,
               .result = result + lane,
               .a = listed});
    for (const Register operand : operands) {
      code_.lists.push_back(operand + lane);
    }
  }
  return result;
}

Register Translator::reinterpret(const ir::Node& node) {
  const Register operand =
      node[0].type().lanes == node.type().lanes ? expression(node[0]) : unmasked(node[0]);
  const Register result = reserve(node.type().lanes);
  for (uint32_t lane = 0; lane < node.type().lanes; ++lane) {
    emit_lane(lane, node.type().lanes,
              {Kind::Reinterpret, node.op(), node[0].type().element(), node.type().element(),
               result + lane, operand, lane});
  }
  return result;
}

} // namespace tirade::reference
