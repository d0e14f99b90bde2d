#pragma once

#include "compiler/ir/tensor.h"

#include <string>

namespace tirade::corpus {

/// `"int32"`, or what else NumPy needs for the type.
std::string dtype_literal(ir::Type type);
std::string shape_literal(const std::vector<int64_t>& shape);

/// A NumPy array with exactly the tensor's bits.
struct ArrayText {
  /// On several lines if it is long.
  std::string expression;
  /// For a large array that is mostly one value: a subscript and a value for each other element.
  std::vector<std::pair<std::string, std::string>> exceptions = {};

  /// The lines that leave the array in a variable.
  std::string assigned_to(const std::string& variable) const;
  bool is_short() const { return exceptions.empty() && expression.size() <= 64; }
};

ArrayText array_text(const ir::Tensor& tensor);

} // namespace tirade::corpus
