#pragma once

#include "compiler/ir/tensor.h"

#include <string>

namespace tirade::corpus {

struct NamedTensor {
  std::string name;
  ir::Tensor value;
};

/// NumPy's archive of arrays, compressed or not. Both throw `ir::InputError`.
std::vector<NamedTensor> read_npz(const std::string& path);
void write_npz(const std::string& path, const std::vector<NamedTensor>& arrays);

} // namespace tirade::corpus
