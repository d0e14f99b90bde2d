#pragma once

#include "compiler/ir/recipe.h"

// The whole of code generation as others see it; no LLVM type appears here.
namespace tirade::codegen {

/// One argument of a compiled function: a row-major array, or a scalar (rank 0) at `data`.
struct Argument {
  void* data;
  ir::Type type;
  std::span<const int64_t> shape;
};

/// A lowered function, compiled in this process.
class Kernel {
public:
  /// Takes the LLVM settings from the recipe. Throws `ir::Unsupported` or `ir::InternalError`.
  Kernel(const ir::Node& lowered, const ir::Recipe& recipe);
  ~Kernel();

  /// Returns the message of a failed argument check or assertion, if there was one.
  std::optional<std::string> run(std::span<const Argument> arguments) const;

private:
  struct Code;
  std::unique_ptr<Code> code_;
};

/// Whether this machine has every feature that the recipe's CPU model and attributes allow.
bool host_can_run(const ir::Recipe& recipe);

enum class Artifact : uint8_t { LlvmIr, Assembly, SharedLibrary };

/// The bytes of that file.
std::string emit(const ir::Node& lowered, const ir::Recipe& recipe, Artifact artifact);

} // namespace tirade::codegen
