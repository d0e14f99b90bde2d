#include "compiler/codegen/entry.h"

#include "compiler/codegen/statements.h"
#include "compiler/ir/walk.h"

namespace tirade::codegen {
namespace {

/// What SSE asks of a vector, and what `malloc` gives.
constexpr int kVectorAlignment = 16;

Tuning tuning_for(const Machine& machine) {
  return {machine.optimizes(), machine.converts_float16()};
}

LLVMTypeRef input_type(const Module& module, const ir::Node& input) {
  return input.is(ir::Op::BufferRef) ? module.pointer_type() : module.stored_type(input.type());
}

Values parameters_of(Value function) {
  Values parameters(LLVMCountParams(function));
  LLVMGetParams(function, parameters.data());
  return parameters;
}

bool promises_no_aliasing(const ir::Function& function) {
  const ir::Node promise = ir::find_attr(function.attrs, "noalias");
  return promise && ir::as_integer(promise).value_or(0) != 0;
}

/// `values` are those of the `inputs`; the buffers among them have that alignment.
void emit_body(StatementEmitter& emitter, const ir::Function& function, const ir::Nodes& inputs,
               const Values& values, int alignment) {
  Builder& builder = emitter.builder();
  const bool no_aliasing = promises_no_aliasing(function);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const ir::Node& input = inputs[index];
    if (input.is(ir::Op::Var)) {
      emitter.define(input.name(), {from_stored(builder, values[index], input.type())});
    } else {
      emitter.define_buffer(input.name(), builder.aligned(values[index], alignment),
                            no_aliasing ? input.name() : "any argument", alignment);
    }
  }
  emitter.emit_function(function.body);
}

bool loads_vectors(const ir::Function& function) {
  return ir::any_node(function.body, [](const ir::Node& node) {
    return node.is(ir::Op::Load) && node.type().is_vector();
  });
}

/// Hands the call on to `copy` if every buffer has `kVectorAlignment`.
void divert_if_aligned(Builder& builder, const ir::Nodes& inputs, const Values& values,
                       Value copy) {
  Value addresses = builder.int64(0);
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (inputs[index].is(ir::Op::BufferRef)) {
      addresses = builder.binary(LLVMOr, addresses,
                                 builder.convert(LLVMPtrToInt, values[index], ir::kInt64));
    }
  }
  BasicBlock aligned = builder.new_block();
  BasicBlock unaligned = builder.new_block();
  Value remainder = builder.binary(LLVMAnd, addresses, kVectorAlignment - 1);
  builder.branch(builder.compare(LLVMIntEQ, remainder, 0), aligned, unaligned);
  builder.move_to(aligned);
  LLVMBuildRet(builder.get(), builder.call(copy, values));
  builder.move_to(unaligned);
}

} // namespace

void define_packed_entry(Module& module, const Machine& machine, const ir::Function& function,
                         const Signature& signature) {
  machine.adopt(module.get());
  LLVMTypeRef pointer = module.pointer_type();
  Value entry = module.function(entry_name(function), pointer, {pointer});
  StatementEmitter emitter(module, entry, tuning_for(machine));
  Builder& builder = emitter.builder();
  Values values;
  for (const ir::Node& input : signature.inputs()) {
    Value position = builder.int64(std::ssize(values));
    Value word = LLVMBuildInBoundsGEP2(builder.get(), LLVMTypeOf(position), LLVMGetParam(entry, 0),
                                       &position, 1, "");
    values.push_back(LLVMBuildLoad2(builder.get(), input_type(module, input), word, ""));
  }
  emit_body(emitter, function, signature.inputs(), values, 1);
}

void define_c_entry(Module& module, const Machine& machine, const ir::Function& function,
                    const Signature& signature) {
  machine.adopt(module.get());
  const ir::Nodes& inputs = signature.inputs();
  std::vector<LLVMTypeRef> types;
  for (const ir::Node& input : inputs) {
    types.push_back(input_type(module, input));
  }
  Value entry = module.function(entry_name(function), module.pointer_type(), std::move(types));
  StatementEmitter emitter(module, entry, tuning_for(machine));
  // A library is compiled once and runs often, so a fifth more speed is worth a second copy.
  if (machine.optimizes() && machine.favors_aligned_vectors() && loads_vectors(function)) {
    Value copy = module.local_function("with_aligned_buffers", LLVMGlobalGetValueType(entry));
    StatementEmitter aligned(module, copy, tuning_for(machine));
    emit_body(aligned, function, inputs, parameters_of(copy), kVectorAlignment);
    divert_if_aligned(emitter.builder(), inputs, parameters_of(entry), copy);
  }
  emit_body(emitter, function, inputs, parameters_of(entry), 1);
}

} // namespace tirade::codegen
