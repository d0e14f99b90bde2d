#pragma once

#include "compiler/ir/recipe.h"

// The whole of code generation as others see it; no LLVM type appears here.
namespace tirade::codegen {

/// One argument of a compiled function: a row-major array, or a scalar (rank 0) at `data`. As in an
/// `ir::Tensor`, the lanes of a vector element are one more dimension. The data need only be
/// aligned to a scalar's size.
struct Argument {
  void* data;
  ir::Type type;
  std::span<const int64_t> shape;
};

/// A lowered function, compiled in this process.
class Kernel {
public:
  /// Takes the LLVM settings from the recipe. Throws `ir::InputError` for an unknown CPU or
  /// feature, `ir::Unsupported` or `ir::InternalError`.
  Kernel(const ir::Node& lowered, const ir::Recipe& recipe);
  ~Kernel();

  /// Returns the message of a failed argument check or assertion, if there was one. Throws
  /// `ir::Unsupported` unless `host_can_run` the recipe.
  std::optional<std::string> run(std::span<const Argument> arguments) const;

private:
  struct Code;
  std::unique_ptr<Code> code_;
};

/// Throws `ir::InputError` unless LLVM can generate code for the recipe's CPU and attributes.
void check_cpu(const ir::Recipe& recipe);

/// Whether this machine has every feature that the recipe's CPU model and attributes allow.
bool host_can_run(const ir::Recipe& recipe);

enum class Artifact : uint8_t { LlvmIr, Assembly, SharedLibrary };

/// The bytes of that file.
std::string emit(const ir::Node& lowered, const ir::Recipe& recipe, Artifact artifact);

/// The C declaration of the entry that `emit` exports.
std::string c_declaration(const ir::Node& lowered);

} // namespace tirade::codegen
