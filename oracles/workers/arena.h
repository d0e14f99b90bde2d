#pragma once

#include "compiler/ir/tensor.h"

#include <optional>

namespace tirade::oracles {

/// A shared mapping of a whole file.
class Mapping {
public:
  Mapping(int file, size_t bytes);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::byte* data() const { return data_; }

private:
  std::byte* data_;
  size_t bytes_;
};

/// Places arguments in memory that is shared with a worker. Each starts 64-byte aligned and ends as
/// near as that allows to a guard page; the rest of its pages hold a canary.
class ArenaLayout {
public:
  ArenaLayout();

  /// The offset of the tensor's first element.
  size_t place(const ir::Tensor& tensor);
  size_t bytes() const { return bytes_; }
  const std::vector<size_t>& guards() const { return guards_; }

private:
  size_t bytes_;
  std::vector<size_t> guards_;
};

void write_argument(std::byte* arena, size_t offset, const ir::Tensor& tensor);

/// Fills the tensor from the arena, and says whether the canaries around it are whole.
bool read_argument(const std::byte* arena, size_t offset, ir::Tensor& tensor);

} // namespace tirade::oracles
