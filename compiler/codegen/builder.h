#pragma once

#include "compiler/ir/type.h"

#include <llvm-c/Core.h>
#include <span>
#include <vector>

namespace tirade::codegen {

using Value = LLVMValueRef;
using Values = std::vector<Value>;
using BasicBlock = LLVMBasicBlockRef;

/// An LLVM module, in a context of its own: a shared context would keep every constant forever.
class Module {
public:
  Module();
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  LLVMModuleRef get() const { return module_; }
  LLVMContextRef context() const { return context_; }
  std::string text() const;

  /// The type of a value. float16 and bfloat16 are held as their bits, which need no CPU support.
  LLVMTypeRef type(ir::Type type) const;
  /// The same in memory and across calls, where a bool takes a byte.
  LLVMTypeRef stored_type(ir::Type type) const;
  LLVMTypeRef pointer_type() const { return LLVMPointerTypeInContext(context_, 0); }

  /// Declares the function if it is new.
  Value function(const std::string& name, LLVMTypeRef result, std::vector<LLVMTypeRef> parameters);
  /// Unlike `function`, always a new one, which only this module sees.
  Value local_function(const char* name, LLVMTypeRef type);
  void add_attribute(Value function, std::string_view name);

private:
  LLVMContextRef context_;
  LLVMModuleRef module_;
};

/// The second operand of an instruction: a value, or a number that takes the first one's type.
class Operand {
public:
  Operand(Value value) : value_(value) {}
  Operand(int64_t number) : integer_(number), real_(static_cast<double>(number)) {}
  Operand(int number) : Operand(int64_t{number}) {}
  Operand(double number) : real_(number) {}
  Value like(Value other) const;

private:
  Value value_ = nullptr;
  int64_t integer_ = 0;
  double real_ = 0;
};

int lanes_of(Value value);
Value integer_constant(LLVMTypeRef type, int64_t value);

/// Appends instructions to one function. All of its operations take scalars and vectors alike.
class Builder {
public:
  Builder(Module& module, Value function);
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  LLVMBuilderRef get() const { return builder_; }
  Module& module() const { return module_; }
  Value int32(int64_t value) const { return integer_constant(module_.type(ir::kInt32), value); }
  Value int64(int64_t value) const { return integer_constant(module_.type(ir::kInt64), value); }

  Value binary(LLVMOpcode opcode, Value a, Operand b);
  Value compare(LLVMIntPredicate predicate, Value a, Operand b);
  Value compare(LLVMRealPredicate predicate, Value a, Operand b);
  Value select(Value condition, Operand when_true, Value when_false);
  /// These keep the number of lanes.
  Value convert(LLVMOpcode opcode, Value value, ir::Type element);
  Value resize(Value integer, bool is_signed, ir::Type element);

  Value splat(Value scalar, int lanes);
  /// A scalar counts as a vector of one lane, among the operands and as the result.
  Value lane(Value vector, int index);
  Value from_lanes(const Values& scalars);
  Value shuffle(Value vector, std::span<const int> lanes);
  Value any_lane(Value mask);

  /// The same pointer, which LLVM then knows to be a multiple of `alignment`.
  Value aligned(Value pointer, int alignment);

  Value call(Value function, Values arguments);
  /// The intrinsic is overloaded on `types`; by default, on that of its first argument.
  Value intrinsic(std::string_view name, Values arguments, std::vector<LLVMTypeRef> types = {});

  BasicBlock new_block();
  BasicBlock current_block() const { return LLVMGetInsertBlock(builder_); }
  void move_to(BasicBlock block) { LLVMPositionBuilderAtEnd(builder_, block); }
  void jump(BasicBlock target) { LLVMBuildBr(builder_, target); }
  void branch(Value condition, BasicBlock when_true, BasicBlock when_false);
  Value phi(LLVMTypeRef type) { return LLVMBuildPhi(builder_, type, ""); }
  /// Room in the function's frame, however often the present block runs.
  Value stack_slot(LLVMTypeRef type);

private:
  Module& module_;
  Value function_;
  LLVMBuilderRef builder_;
};

inline void add_incoming(Value phi, Value value, BasicBlock from) {
  LLVMAddIncoming(phi, &value, &from, 1);
}

} // namespace tirade::codegen
