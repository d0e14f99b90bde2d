#pragma once

#include "compiler/ir/tensor.h"

#include <string>

namespace tirade::corpus {

struct NamedTensor {
  std::string name;
  ir::Tensor value;
};

/// NumPy's archive of arrays, compressed or not. All throw `ir::InputError`.
std::vector<NamedTensor> read_npz(const std::string& path);
std::vector<NamedTensor> parse_npz(std::string_view bytes);
void write_npz(const std::string& path, const std::vector<NamedTensor>& arrays);

} // namespace tirade::corpus
