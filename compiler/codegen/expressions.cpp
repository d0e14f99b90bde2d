#include "compiler/codegen/expressions.h"

#include "compiler/ir/tensor.h"
#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::codegen {
namespace {

/// Computing both arms of a choice beats branching only while they are small. The limit also keeps
/// the test from being quadratic in the depth of nested choices.
constexpr uint32_t kMaxSpeculatedNodes = 24;

bool is_integer_division(const ir::Node& node) {
  return ir::is_division(node.op()) && !node.type().is_float();
}

bool is_index_arithmetic(const ir::Node& node) {
  return (node.is(ir::Op::Add) || node.is(ir::Op::Sub) || node.is(ir::Op::Mul)) &&
         (node.type() == ir::kInt32 || node.type() == ir::kInt64);
}

bool is_small_and_cannot_fault(const ir::Node& expression) {
  return expression.size() <= kMaxSpeculatedNodes &&
         !ir::any_node(expression, [](const ir::Node& node) {
           return node.is(ir::Op::Load) || is_integer_division(node);
         });
}

/// The constant stride of an index whose lanes, where they are in bounds, have not wrapped.
std::optional<int64_t> plain_stride(const ir::Node& index, bool is_masked) {
  const ir::Type type = index.type();
  if (!index.is(ir::Op::Ramp) || type.bits < 32 || (is_masked && !type.is_signed())) {
    return std::nullopt;
  }
  constexpr int64_t kLimit = (int64_t{1} << 31) / ir::kMaxLanes;
  const std::optional<int64_t> stride = ir::as_integer(index[1]);
  return stride && *stride > -kLimit && *stride < kLimit ? stride : std::nullopt;
}

} // namespace

Value ExpressionEmitter::emit(const ir::Node& expression, Value mask) {
  using enum ir::Op;
  const ir::Type type = expression.type();
  switch (expression.op()) {
  case IntConst: return integer_constant(builder_.module().type(type), expression.integer());
  case FloatConst: return float_constant(expression);
  case Var: return names_.find(expression.name()).value;
  case Cast:
    return cast_value(builder_, emit(expression[0], mask), expression[0].type(), type, tuning_);
  case Reinterpret:
    return LLVMBuildBitCast(builder_.get(), emit_operand(expression[0], mask),
                            builder_.module().type(type), "");
  case Select:
  case IfThenElse: return emit_choice(ir::Branch::of(expression), mask);
  case Let: return emit_let(ir::Binding::of(expression), mask);
  case Load: return load_from(builder_, locate(ir::Access::of(expression), mask), mask);
  case Ramp: {
    Value base = emit(expression[0]);
    return ramp_value(builder_, base, emit(expression[1]), type.lanes);
  }
  case Broadcast: return builder_.splat(emit(expression[0]), type.lanes);
  case Shuffle: return emit_shuffle(expression);
  case String: throw ir::Unsupported("a string as a value", expression.span());
  case Opaque: throw ir::Unsupported("a call to " + expression.name().string(), expression.span());
  default: return emit_operator(expression, mask);
  }
}

Value ExpressionEmitter::emit_int64(const ir::Node& integer, Value mask) {
  if (tuning_.optimizes && is_index_arithmetic(integer)) {
    Value a = emit_int64(integer[0]);
    return apply_operator(builder_, integer.op(), ir::kInt64, {a, emit_int64(integer[1])}, tuning_);
  }
  if (integer.is(ir::Op::Cast) && integer.type() == ir::kInt64 && integer[0].type() == ir::kInt32) {
    return emit_int64(integer[0]);
  }
  if (Value wide = integer.is(ir::Op::Var) ? names_.find(integer.name()).wide : nullptr) {
    return wide;
  }
  return builder_.resize(emit_operand(integer, mask), integer.type().is_signed(), ir::kInt64);
}

Definition ExpressionEmitter::emit_definition(const ir::Node& value, Value mask) {
  if (!tuning_.optimizes || !is_index_arithmetic(value)) {
    return {emit_operand(value, mask)};
  }
  Value wide = emit_int64(value);
  return {.value = builder_.resize(wide, true, value.type()), .wide = wide};
}

/// An operand with other lanes than the mask is computed whole.
Value ExpressionEmitter::emit_operand(const ir::Node& operand, Value mask) {
  return emit(operand, mask && lanes_of(mask) == operand.type().lanes ? mask : nullptr);
}

Value ExpressionEmitter::emit_operator(const ir::Node& node, Value mask) {
  ir::ensure(ir::is_expression(node.op()), "codegen-not-an-expression");
  Values operands;
  for (const ir::Node& operand : node.operands()) {
    operands.push_back(emit(operand, mask));
  }
  if (mask && is_integer_division(node)) {
    Value& divisor = operands.back();
    divisor = builder_.select(mask, divisor, Operand(1).like(divisor));
  }
  return apply_operator(builder_, node.op(), node[0].type(), operands, tuning_);
}

Value ExpressionEmitter::emit_let(const ir::Binding& binding, Value mask) {
  const Environment::Scope scope(names_);
  names_.define(binding.variable.name(), emit_definition(binding.value, mask));
  return emit(binding.body, mask);
}

Value ExpressionEmitter::emit_shuffle(const ir::Node& node) {
  Values vectors;
  std::vector<int> starts;
  int total = 0;
  for (const ir::Node& vector : node[0].operands()) {
    vectors.push_back(emit(vector));
    starts.push_back(std::exchange(total, total + vector.type().lanes));
  }
  std::vector<int> picks;
  for (const ir::Node& index : node[1].operands()) {
    picks.push_back(static_cast<int>(index.integer()));
  }
  if (vectors.size() == 1) {
    return builder_.shuffle(vectors.front(), picks);
  }
  // The vectors may differ in length. LLVM turns these moves back into shuffles.
  Values scalars;
  for (const int pick : picks) {
    const size_t source = std::ranges::upper_bound(starts, pick) - starts.begin() - 1;
    scalars.push_back(builder_.lane(vectors[source], pick - starts[source]));
  }
  return builder_.from_lanes(scalars);
}

Value ExpressionEmitter::emit_choice(const ir::Branch& branch, Value mask) {
  Value condition = emit_operand(branch.condition, mask);
  const auto is_eager = [&](const ir::Node& arm) {
    return branch.op == ir::Op::Select || is_small_and_cannot_fault(arm);
  };
  if (lanes_of(condition) == 1 && !(is_eager(branch.when_true) && is_eager(branch.when_false))) {
    return emit_branching(branch, condition, mask);
  }
  const auto emit_arm = [&](const ir::Node& arm, bool when) {
    if (is_eager(arm)) {
      return emit(arm, mask);
    }
    Value chosen = when ? condition : builder_.binary(LLVMXor, condition, -1);
    // Not an `and`: the condition may be poison in the lanes that are left out.
    return emit_under(arm, mask ? builder_.select(mask, chosen, Operand(0).like(mask)) : chosen);
  };
  Value when_true = emit_arm(branch.when_true, true);
  return builder_.select(condition, when_true, emit_arm(branch.when_false, false));
}

Value ExpressionEmitter::emit_branching(const ir::Branch& branch, Value condition, Value mask) {
  BasicBlock if_true = builder_.new_block();
  BasicBlock if_false = builder_.new_block();
  BasicBlock join = builder_.new_block();
  builder_.branch(condition, if_true, if_false);
  builder_.move_to(join);
  Value result = builder_.phi(builder_.module().type(branch.when_true.type()));
  const auto emit_arm = [&](BasicBlock block, const ir::Node& arm) {
    builder_.move_to(block);
    Value value = emit(arm, mask);
    add_incoming(result, value, builder_.current_block());
    builder_.jump(join);
  };
  emit_arm(if_true, branch.when_true);
  emit_arm(if_false, branch.when_false);
  builder_.move_to(join);
  return result;
}

/// Skips the expression if no lane is set, which guards the scalars within it too.
Value ExpressionEmitter::emit_under(const ir::Node& expression, Value mask) {
  BasicBlock some_lane = builder_.new_block();
  BasicBlock join = builder_.new_block();
  builder_.branch(builder_.any_lane(mask), some_lane, join);
  BasicBlock skipped_from = builder_.current_block();
  builder_.move_to(some_lane);
  Value value = emit(expression, mask);
  BasicBlock computed_in = builder_.current_block();
  builder_.jump(join);
  builder_.move_to(join);
  Value result = builder_.phi(LLVMTypeOf(value));
  add_incoming(result, LLVMConstNull(LLVMTypeOf(value)), skipped_from);
  add_incoming(result, value, computed_in);
  return result;
}

Value ExpressionEmitter::float_constant(const ir::Node& node) {
  LLVMTypeRef type = builder_.module().type(node.type());
  if (node.type().bits > 16) {
    return LLVMConstReal(type, node.real());
  }
  ir::Tensor rounded(node.type(), {});
  rounded.set_real(0, node.real());
  return integer_constant(type, rounded.integer(0));
}

Place ExpressionEmitter::locate(const ir::Access& access, Value mask) {
  ir::ensure(access.indices.size() <= 1, "codegen-access-not-flat");
  const ir::Node index = access.indices.empty() ? ir::int32(0) : access.indices.front();
  const ir::Type element = access.buffer.type();
  Place place{names_.find(access.buffer.name()),
              element.with_lanes(int64_t{element.lanes} * index.type().lanes)};
  const std::optional<int64_t> stride = plain_stride(index, mask != nullptr);
  if (stride && (*stride == 1 || !element.is_vector())) {
    place.position = emit_int64(index[0]);
    place.stride = *stride;
  } else {
    place.position = emit_int64(index, mask);
  }
  return element.is_vector() ? spread_over_lanes(place, element.lanes) : place;
}

/// Turns positions of vector elements into those of their scalars.
Place ExpressionEmitter::spread_over_lanes(Place place, int element_lanes) {
  place.position = builder_.binary(LLVMMul, place.position, element_lanes);
  if (lanes_of(place.position) == 1) {
    return place;
  }
  std::vector<int> elements;
  Values offsets;
  for (int lane = 0; lane < place.type.lanes; ++lane) {
    elements.push_back(lane / element_lanes);
    offsets.push_back(builder_.int64(lane % element_lanes));
  }
  place.position = builder_.binary(LLVMAdd, builder_.shuffle(place.position, elements),
                                   LLVMConstVector(offsets.data(), offsets.size()));
  return place;
}

} // namespace tirade::codegen
