#pragma once

#include "compiler/ir/recipe.h"

#include <llvm-c/Types.h>

namespace tirade::codegen {

/// LLVM's back end for one CPU, set of features and optimization level.
class Machine {
public:
  /// Setting one up costs more than compiling a small program, so each thread keeps those that it
  /// used last. The reference holds until the next call. Throws `ir::InputError`.
  static Machine& of(const ir::Recipe& recipe);

  explicit Machine(const ir::Recipe& recipe);
  ~Machine();

  bool optimizes() const;
  bool converts_float16() const;
  /// Whether arithmetic can take a vector from memory only where it is aligned, as with SSE.
  bool favors_aligned_vectors() const;
  bool runs_on_host() const;

  /// Gives an empty module this machine's data layout.
  void adopt(LLVMModuleRef module) const;
  /// Verifies the module first.
  void optimize(LLVMModuleRef module);
  /// The view holds until the next call.
  std::string_view object_file(LLVMModuleRef module);
  std::string assembly(LLVMModuleRef module);

private:
  bool has_feature(std::string_view name) const;

  struct State;
  std::unique_ptr<State> state_;
};

} // namespace tirade::codegen
