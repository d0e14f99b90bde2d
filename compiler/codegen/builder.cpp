#include "compiler/codegen/builder.h"

#include "compiler/ir/error.h"

namespace tirade::codegen {
namespace {

bool is_vector_type(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

LLVMTypeRef element_of(LLVMTypeRef type) {
  return is_vector_type(type) ? LLVMGetElementType(type) : type;
}

} // namespace

Module::Module()
    : context_(LLVMContextCreate()),
      module_(LLVMModuleCreateWithNameInContext("tirade", context_)) {}

Module::~Module() { LLVMContextDispose(context_); }

std::string Module::text() const {
  char* printed = LLVMPrintModuleToString(module_);
  std::string text = printed;
  LLVMDisposeMessage(printed);
  return text;
}

LLVMTypeRef Module::type(ir::Type type) const {
  if (!type.is_number()) {
    throw ir::Unsupported("a value of type " + to_string(type));
  }
  const ir::Type element = type.element();
  LLVMTypeRef scalar = element == ir::kFloat32   ? LLVMFloatTypeInContext(context_)
                       : element == ir::kFloat64 ? LLVMDoubleTypeInContext(context_)
                                                 : LLVMIntTypeInContext(context_, type.bits);
  return type.is_vector() ? LLVMVectorType(scalar, type.lanes) : scalar;
}

LLVMTypeRef Module::stored_type(ir::Type stored) const {
  return type(stored.is_bool() ? ir::kUInt8.with_lanes(stored.lanes) : stored);
}

Value Module::function(const std::string& name, LLVMTypeRef result,
                       std::vector<LLVMTypeRef> parameters) {
  if (Value known = LLVMGetNamedFunction(module_, name.c_str())) {
    return known;
  }
  Value declared = LLVMAddFunction(
      module_, name.c_str(), LLVMFunctionType(result, parameters.data(), parameters.size(), false));
  add_attribute(declared, "nounwind");
  return declared;
}

Value Module::local_function(const char* name, LLVMTypeRef type) {
  Value added = LLVMAddFunction(module_, name, type);
  LLVMSetLinkage(added, LLVMInternalLinkage);
  add_attribute(added, "nounwind");
  return added;
}

void Module::add_attribute(Value function, std::string_view name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context_, kind, 0));
}

int lanes_of(Value value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  return is_vector_type(type) ? static_cast<int>(LLVMGetVectorSize(type)) : 1;
}

Value integer_constant(LLVMTypeRef type, int64_t value) { return LLVMConstInt(type, value, true); }

Value Operand::like(Value other) const {
  if (value_) {
    return value_;
  }
  LLVMTypeRef element = element_of(LLVMTypeOf(other));
  Value scalar = LLVMGetTypeKind(element) == LLVMIntegerTypeKind
                     ? integer_constant(element, integer_)
                     : LLVMConstReal(element, real_);
  Values lanes(lanes_of(other), scalar);
  return lanes.size() == 1 ? scalar : LLVMConstVector(lanes.data(), lanes.size());
}

Builder::Builder(Module& module, Value function)
    : module_(module), function_(function), builder_(LLVMCreateBuilderInContext(module.context())) {
  move_to(new_block());
}

Builder::~Builder() { LLVMDisposeBuilder(builder_); }

Value Builder::binary(LLVMOpcode opcode, Value a, Operand b) {
  return LLVMBuildBinOp(builder_, opcode, a, b.like(a), "");
}

Value Builder::compare(LLVMIntPredicate predicate, Value a, Operand b) {
  return LLVMBuildICmp(builder_, predicate, a, b.like(a), "");
}

Value Builder::compare(LLVMRealPredicate predicate, Value a, Operand b) {
  return LLVMBuildFCmp(builder_, predicate, a, b.like(a), "");
}

Value Builder::select(Value condition, Operand when_true, Value when_false) {
  LLVMTypeRef type = LLVMTypeOf(when_false);
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) {
    return LLVMBuildSelect(builder_, condition, when_true.like(when_false), when_false, "");
  }
  // At level 0, LLVM blends scalar floats as vectors and may widen an arm's load to 16 bytes, past
  // the end of its buffer. Choosing between their bits avoids that, and the optimizer undoes it.
  LLVMTypeRef bits =
      LLVMIntTypeInContext(LLVMGetTypeContext(type), kind == LLVMFloatTypeKind ? 32 : 64);
  const auto as_bits = [&](Value value) { return LLVMBuildBitCast(builder_, value, bits, ""); };
  Value chosen = select(condition, as_bits(when_true.like(when_false)), as_bits(when_false));
  return LLVMBuildBitCast(builder_, chosen, type, "");
}

Value Builder::convert(LLVMOpcode opcode, Value value, ir::Type element) {
  return LLVMBuildCast(builder_, opcode, value, module_.type(element.with_lanes(lanes_of(value))),
                       "");
}

Value Builder::resize(Value integer, bool is_signed, ir::Type element) {
  LLVMTypeRef type = module_.type(element.with_lanes(lanes_of(integer)));
  return LLVMBuildIntCast2(builder_, integer, type, is_signed, "");
}

Value Builder::splat(Value scalar, int lanes) {
  if (lanes == 1) {
    return scalar;
  }
  Value empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
  Value first = LLVMBuildInsertElement(builder_, empty, scalar, int32(0), "");
  Value zeros = LLVMConstNull(module_.type(ir::kInt32.with_lanes(lanes)));
  return LLVMBuildShuffleVector(builder_, first, empty, zeros, "");
}

Value Builder::lane(Value vector, int index) {
  return lanes_of(vector) == 1 ? vector
                               : LLVMBuildExtractElement(builder_, vector, int32(index), "");
}

Value Builder::from_lanes(const Values& scalars) {
  if (scalars.size() == 1) {
    return scalars.front();
  }
  Value vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalars.front()), scalars.size()));
  for (int index = 0; index < std::ssize(scalars); ++index) {
    vector = LLVMBuildInsertElement(builder_, vector, scalars[index], int32(index), "");
  }
  return vector;
}

Value Builder::shuffle(Value vector, std::span<const int> lanes) {
  if (lanes.size() == 1 || lanes_of(vector) == 1) {
    return splat(lane(vector, lanes.front()), static_cast<int>(lanes.size()));
  }
  Values picks;
  for (const int index : lanes) {
    picks.push_back(int32(index));
  }
  return LLVMBuildShuffleVector(builder_, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                LLVMConstVector(picks.data(), picks.size()), "");
}

Value Builder::any_lane(Value mask) {
  return lanes_of(mask) == 1 ? mask : intrinsic("llvm.vector.reduce.or", {mask});
}

Value Builder::aligned(Value pointer, int alignment) {
  Value mask = int64(-alignment);
  return alignment == 1
             ? pointer
             : intrinsic("llvm.ptrmask", {pointer, mask}, {LLVMTypeOf(pointer), LLVMTypeOf(mask)});
}

Value Builder::call(Value function, Values arguments) {
  return LLVMBuildCall2(builder_, LLVMGlobalGetValueType(function), function, arguments.data(),
                        arguments.size(), "");
}

Value Builder::intrinsic(std::string_view name, Values arguments, std::vector<LLVMTypeRef> types) {
  const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
  ir::ensure(id != 0, "codegen-unknown-intrinsic");
  if (types.empty()) {
    types.push_back(LLVMTypeOf(arguments.front()));
  }
  Value declaration = LLVMGetIntrinsicDeclaration(module_.get(), id, types.data(), types.size());
  return call(declaration, std::move(arguments));
}

BasicBlock Builder::new_block() {
  return LLVMAppendBasicBlockInContext(module_.context(), function_, "");
}

void Builder::branch(Value condition, BasicBlock when_true, BasicBlock when_false) {
  LLVMBuildCondBr(builder_, condition, when_true, when_false);
}

Value Builder::stack_slot(LLVMTypeRef type) {
  BasicBlock here = current_block();
  BasicBlock entry = LLVMGetEntryBasicBlock(function_);
  LLVMPositionBuilder(builder_, entry, LLVMGetFirstInstruction(entry));
  Value slot = LLVMBuildAlloca(builder_, type, "");
  move_to(here);
  return slot;
}

} // namespace tirade::codegen
