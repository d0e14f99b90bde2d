#include "compiler/codegen/kernel.h"

#include "compiler/codegen/entry.h"
#include "compiler/codegen/loader.h"
#include "compiler/codegen/shared_library.h"

namespace tirade::codegen {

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
  define_packed_entry(module, machine, function, code_->signature);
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
  const auto entry = reinterpret_cast<PackedEntry>(code_->object->entry());
  const char* failure = entry(words->data());
  return failure ? std::optional<std::string>(failure) : std::nullopt;
}

void check_cpu(const ir::Recipe& recipe) { Machine::of(recipe); }

bool host_can_run(const ir::Recipe& recipe) { return Machine::of(recipe).runs_on_host(); }

std::string emit(const ir::Node& lowered, const ir::Recipe& recipe, Artifact artifact) {
  const ir::Function function = ir::Function::of(lowered);
  Machine& machine = Machine::of(recipe);
  Module module;
  define_c_entry(module, machine, function, Signature(function));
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
