#pragma once

#include <memory>
#include <string_view>

namespace tirade::codegen {

/// What generated code calls to run a parallel loop; its type is that of `runtime::parallel_for`.
inline constexpr char kParallelForSymbol[] = "tirade.parallel_for";

/// An object file, linked into this process for as long as this lives.
class LoadedObject {
public:
  LoadedObject(std::string_view object_file, std::string_view entry_symbol);
  ~LoadedObject();

  void* entry() const { return entry_; }

private:
  class Memory;
  std::unique_ptr<Memory> memory_;
  void* entry_ = nullptr;
};

} // namespace tirade::codegen
