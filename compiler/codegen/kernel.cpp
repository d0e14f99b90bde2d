#include "compiler/codegen/kernel.h"

#include "compiler/codegen/loader.h"
#include "compiler/codegen/machine.h"
#include "compiler/codegen/shared_library.h"
#include "compiler/codegen/signature.h"
#include "compiler/codegen/statements.h"
#include "compiler/ir/build.h"

namespace tirade::codegen {
namespace {

/// How the entry receives the signature's inputs.
enum class Convention : uint8_t {
  Words, ///< In one array, so that we can call any function through one type.
  C,     ///< As its parameters.
};

LLVMTypeRef input_type(const Module& module, const ir::Node& input) {
  return input.is(ir::Op::BufferRef) ? module.pointer_type() : module.stored_type(input.type());
}

Value declare_entry(Module& module, const std::string& name, const ir::Nodes& inputs,
                    Convention convention) {
  std::vector<LLVMTypeRef> types;
  if (convention == Convention::Words) {
    types.push_back(module.pointer_type());
  } else {
    for (const ir::Node& input : inputs) {
      types.push_back(input_type(module, input));
    }
  }
  return module.function(name, module.pointer_type(), std::move(types));
}

Value load_word(Builder& builder, Value words, int64_t index, LLVMTypeRef type) {
  Value position = builder.int64(index);
  Value address =
      LLVMBuildInBoundsGEP2(builder.get(), LLVMTypeOf(position), words, &position, 1, "");
  return LLVMBuildLoad2(builder.get(), type, address, "");
}

bool promises_no_aliasing(const ir::Function& function) {
  const ir::Node promise = ir::find_attr(function.attrs, "noalias");
  return promise && ir::as_integer(promise).value_or(0) != 0;
}

/// Fills an empty module with the function, not yet optimized.
void build_module(Module& module, const Machine& machine, const ir::Function& function,
                  const Signature& signature, Convention convention) {
  machine.adopt(module.get());
  const Tuning tuning{machine.optimizes(), machine.converts_float16()};
  const ir::Nodes& inputs = signature.inputs();
  Value entry = declare_entry(module, entry_name(function), inputs, convention);
  StatementEmitter emitter(module, entry, tuning);
  const bool no_aliasing = promises_no_aliasing(function);
  for (unsigned index = 0; index < inputs.size(); ++index) {
    const ir::Node& input = inputs[index];
    Value value = convention == Convention::C ? LLVMGetParam(entry, index)
                                              : load_word(emitter.builder(), LLVMGetParam(entry, 0),
                                                          index, input_type(module, input));
    Value alias_class = nullptr;
    if (input.is(ir::Op::Var)) {
      value = from_stored(emitter.builder(), value, input.type());
    } else if (tuning.optimizes) {
      alias_class = alias_class_named(module, no_aliasing ? input.name() : "any argument");
    }
    emitter.define(input.name(), {value, alias_class});
  }
  emitter.emit_function(function.body);
}

} // namespace

struct Kernel::Code {
  Signature signature;
  std::optional<LoadedObject> object = {}; ///< Empty if the host cannot run it.
};

Kernel::Kernel(const ir::Node& lowered, const ir::Recipe& recipe) {
  const ir::Function function = ir::Function::of(lowered);
  code_ = std::make_unique<Code>(Signature(function));
  Machine& machine = Machine::of(recipe);
  Module module;
  LLVMContextSetDiscardValueNames(module.context(), true);
  build_module(module, machine, function, code_->signature, Convention::Words);
  machine.optimize(module.get());
  const std::string_view object_file = machine.object_file(module.get());
  if (machine.runs_on_host()) {
    code_->object.emplace(object_file, entry_name(function));
  }
}

Kernel::~Kernel() = default;

std::optional<std::string> Kernel::run(std::span<const Argument> arguments) const {
  if (!code_->object) {
    throw ir::Unsupported("running code for CPU features that this machine lacks");
  }
  const auto words = code_->signature.bind(arguments);
  if (!words) {
    return words.error();
  }
  const auto entry = reinterpret_cast<const char* (*)(const uint64_t*)>(code_->object->entry());
  const char* failure = entry(words->data());
  return failure ? std::optional<std::string>(failure) : std::nullopt;
}

void check_cpu(const ir::Recipe& recipe) { Machine::of(recipe); }

bool host_can_run(const ir::Recipe& recipe) { return Machine::of(recipe).runs_on_host(); }

std::string emit(const ir::Node& lowered, const ir::Recipe& recipe, Artifact artifact) {
  const ir::Function function = ir::Function::of(lowered);
  Machine& machine = Machine::of(recipe);
  Module module;
  build_module(module, machine, function, Signature(function), Convention::C);
  define_parallel_for(module);
  machine.optimize(module.get());
  switch (artifact) {
  case Artifact::LlvmIr: return module.text();
  case Artifact::Assembly: return machine.assembly(module.get());
  case Artifact::SharedLibrary: return link_shared_library(machine.object_file(module.get()));
  }
  throw ir::InternalError("codegen-artifact");
}

} // namespace tirade::codegen
