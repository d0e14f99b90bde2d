#pragma once

#include "compiler/ir/type.h"

#include <cstddef>
#include <span>
#include <vector>

namespace tirade::ir {

/// A dense row-major array of scalars, laid out as NumPy lays it out. The value of a scalar
/// parameter has rank 0; that of a buffer of vectors has the lanes as one more dimension.
class Tensor {
public:
  Tensor() = default;
  /// All zeros. Throws `InputError` past `kMaxBytes`.
  Tensor(Type type, std::vector<int64_t> shape);

  static constexpr int64_t kMaxBytes = int64_t{1} << 30;

  Type type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  size_t size() const { return size_; }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// For integers and bools, as in an `IntConst`: a uint64 is its bit pattern. Setting truncates.
  int64_t integer(size_t index) const;
  void set_integer(size_t index, int64_t value);
  /// Reads any type. Setting is for floats, and rounds to the nearest, ties to even.
  double real(size_t index) const;
  void set_real(size_t index, double value);

  bool operator==(const Tensor&) const = default;

private:
  Type type_;
  std::vector<int64_t> shape_;
  size_t size_ = 0;
  std::vector<std::byte> bytes_;
};

/// One value for each parameter of a function, in order.
using Arguments = std::vector<Tensor>;

} // namespace tirade::ir
