#include "compiler/codegen/operators.h"

#include "compiler/ir/error.h"

namespace tirade::codegen {
namespace {

using ir::Op;

[[noreturn]] void not_lowered(Op op, ir::Type type) {
  throw ir::InternalError("codegen-operator-not-lowered",
                          std::string(info(op).name) + " on " + to_string(type));
}

Value integer_operator(Builder& builder, Op op, ir::Type type, Value a, Value b) {
  const auto by_sign = [&](auto if_signed, auto if_unsigned) {
    return type.is_signed() ? if_signed : if_unsigned;
  };
  Value is_poison = LLVMConstNull(builder.module().type(ir::kBool));
  switch (op) {
  case Op::Add: return builder.binary(LLVMAdd, a, b);
  case Op::Sub: return builder.binary(LLVMSub, a, b);
  case Op::Mul: return builder.binary(LLVMMul, a, b);
  case Op::Div: return builder.binary(by_sign(LLVMSDiv, LLVMUDiv), a, b);
  case Op::Mod: return builder.binary(by_sign(LLVMSRem, LLVMURem), a, b);
  case Op::Min: return builder.select(builder.compare(by_sign(LLVMIntSLT, LLVMIntULT), a, b), a, b);
  case Op::Max: return builder.select(builder.compare(by_sign(LLVMIntSGT, LLVMIntUGT), a, b), a, b);
  case Op::Eq: return builder.compare(LLVMIntEQ, a, b);
  case Op::Ne: return builder.compare(LLVMIntNE, a, b);
  case Op::Lt: return builder.compare(by_sign(LLVMIntSLT, LLVMIntULT), a, b);
  case Op::Le: return builder.compare(by_sign(LLVMIntSLE, LLVMIntULE), a, b);
  case Op::Gt: return builder.compare(by_sign(LLVMIntSGT, LLVMIntUGT), a, b);
  case Op::Ge: return builder.compare(by_sign(LLVMIntSGE, LLVMIntUGE), a, b);
  case Op::And:
  case Op::BitAnd: return builder.binary(LLVMAnd, a, b);
  case Op::Or:
  case Op::BitOr: return builder.binary(LLVMOr, a, b);
  case Op::BitXor: return builder.binary(LLVMXor, a, b);
  case Op::Not:
  case Op::BitNot: return builder.binary(LLVMXor, a, -1);
  case Op::Shl: return builder.binary(LLVMShl, a, b);
  case Op::Shr: return builder.binary(by_sign(LLVMAShr, LLVMLShr), a, b);
  case Op::Abs: return type.is_signed() ? builder.intrinsic("llvm.abs", {a, is_poison}) : a;
  case Op::Popcount: return builder.intrinsic("llvm.ctpop", {a});
  case Op::Clz:
    return builder.resize(builder.intrinsic("llvm.ctlz", {a, is_poison}), false, ir::kInt32);
  default: not_lowered(op, type);
  }
}

/// Lets a product and a sum become one fused instruction, as they do in TVM.
Value contracting(Value value) {
  if (LLVMIsAInstruction(value)) {
    LLVMSetFastMathFlags(value, LLVMFastMathAllowContract);
  }
  return value;
}

/// The function in libm has the operator's name, with an `f` for float32.
Value call_libm(Builder& builder, Op op, ir::Type type, const Values& operands) {
  LLVMTypeRef scalar = builder.module().type(type.element());
  const std::string name = std::string(info(op).name) + (type.bits == 32 ? "f" : "");
  Value function = builder.module().function(name, scalar, {operands.size(), scalar});
  // Nothing reads errno, so calls may be moved, merged and dropped. No memory effects is 0.
  builder.module().add_attribute(function, "memory");
  builder.module().add_attribute(function, "willreturn");
  Values results;
  for (int lane = 0; lane < type.lanes; ++lane) {
    Values arguments;
    for (Value operand : operands) {
      arguments.push_back(builder.lane(operand, lane));
    }
    results.push_back(builder.call(function, std::move(arguments)));
  }
  return builder.from_lanes(results);
}

Value float_function(Builder& builder, Op op, ir::Type type, const Values& operands,
                     Tuning tuning) {
  const bool inlines = tuning.optimizes && type.bits == 32;
  if (Value result = inlines ? inline_function(builder, op, operands.front()) : nullptr) {
    return result;
  }
  switch (op) {
  case Op::Abs: return builder.intrinsic("llvm.fabs", operands);
  case Op::Round:
  case Op::NearbyInt: return builder.intrinsic("llvm.roundeven", operands);
  case Op::Sqrt:
  case Op::Floor:
  case Op::Ceil:
  case Op::Trunc:
  case Op::CopySign:
  case Op::Fma: return builder.intrinsic("llvm." + std::string(info(op).name), operands);
  case Op::Exp:
  case Op::Tanh:
  case Op::Exp2:
  case Op::Exp10:
  case Op::Log:
  case Op::Log2:
  case Op::Log10:
  case Op::Log1p:
  case Op::Sin:
  case Op::Cos:
  case Op::Tan:
  case Op::Asin:
  case Op::Acos:
  case Op::Atan:
  case Op::Sinh:
  case Op::Cosh:
  case Op::Asinh:
  case Op::Acosh:
  case Op::Atanh:
  case Op::Erf:
  case Op::Pow:
  case Op::Atan2:
  case Op::Hypot:
  case Op::NextAfter:
  case Op::Fmod: return call_libm(builder, op, type, operands);
  default: not_lowered(op, type);
  }
}

Value float_operator(Builder& builder, Op op, ir::Type type, const Values& operands,
                     Tuning tuning) {
  Value a = operands.front();
  Value b = operands.back();
  switch (op) {
  case Op::Add: return contracting(builder.binary(LLVMFAdd, a, b));
  case Op::Sub: return contracting(builder.binary(LLVMFSub, a, b));
  case Op::Mul: return contracting(builder.binary(LLVMFMul, a, b));
  case Op::Div: return builder.binary(LLVMFDiv, a, b);
  case Op::Min: return builder.select(builder.compare(LLVMRealOLT, a, b), a, b);
  case Op::Max: return builder.select(builder.compare(LLVMRealOGT, a, b), a, b);
  case Op::Eq: return builder.compare(LLVMRealOEQ, a, b);
  case Op::Ne: return builder.compare(LLVMRealUNE, a, b);
  case Op::Lt: return builder.compare(LLVMRealOLT, a, b);
  case Op::Le: return builder.compare(LLVMRealOLE, a, b);
  case Op::Gt: return builder.compare(LLVMRealOGT, a, b);
  case Op::Ge: return builder.compare(LLVMRealOGE, a, b);
  case Op::IsNan: return builder.compare(LLVMRealUNO, a, a);
  default: return float_function(builder, op, type, operands, tuning);
  }
}

} // namespace

Value apply_operator(Builder& builder, Op op, ir::Type type, const Values& operands,
                     Tuning tuning) {
  if (!type.is_float()) {
    return integer_operator(builder, op, type, operands.front(), operands.back());
  }
  if (type.bits == 16) {
    not_lowered(op, type);
  }
  return float_operator(builder, op, type, operands, tuning);
}

} // namespace tirade::codegen
