#pragma once

#include "compiler/codegen/kernel.h"
#include "compiler/ir/views.h"

#include <expected>

namespace tirade::codegen {

/// What a compiled function takes: its parameters, then the extents that they leave symbolic.
class Signature {
public:
  /// Throws `ir::Unsupported` for a parameter that no argument can stand for.
  explicit Signature(const ir::Function& function);

  /// Each a `BufferRef` or a `Var`.
  const ir::Nodes& inputs() const { return inputs_; }

  /// One word for each input, or why the arguments do not suit. The checks run here and not in the
  /// generated code, where they would be most of what LLVM has to compile for a small program.
  std::expected<std::vector<uint64_t>, std::string> bind(std::span<const Argument> arguments) const;

private:
  struct Parameter {
    ir::Name name;
    ir::Type type;   ///< A scalar type.
    ir::Nodes shape; ///< With the lanes of a vector element as one more dimension.
    bool is_buffer;
  };
  /// The dimension of a parameter that gives a symbolic extent its value.
  struct Source {
    size_t parameter, dimension;
  };

  void add_parameter(const ir::Node& definition);
  std::optional<int64_t> evaluate(const ir::Node& extent, std::span<const uint64_t> words) const;

  std::vector<Parameter> parameters_;
  std::vector<Source> sources_;
  ir::Nodes inputs_;
};

/// The symbol under which a function is exported.
std::string entry_name(const ir::Function& function);

} // namespace tirade::codegen
