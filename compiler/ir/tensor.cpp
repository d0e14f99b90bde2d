#include "compiler/ir/tensor.h"

#include "compiler/ir/error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tirade::ir {
namespace {

/// bfloat16 is the upper half of a float32. Rounding straight from the double avoids rounding
/// twice.
uint16_t bfloat16_bits(double value) {
  if (std::isfinite(value) && value != 0) {
    const int unit = std::max(std::ilogb(value), -126) - 7;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  }
  return std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16;
}

} // namespace

Tensor::Tensor(Type type, std::vector<int64_t> shape) : type_(type), shape_(std::move(shape)) {
  ensure(type.is_number() && !type.is_vector(), "tensor-type");
  int64_t count = std::ranges::count(shape_, 0) == 0 ? 1 : 0;
  for (const int64_t extent : shape_) {
    if (extent < 0) {
      throw InputError("an array has a negative extent");
    }
    if (__builtin_mul_overflow(count, extent, &count) || count > kMaxBytes / type.bytes()) {
      throw InputError("an array is larger than the limit of 1 GiB");
    }
  }
  size_ = count;
  bytes_.resize(count * type.bytes());
}

int64_t Tensor::integer(size_t index) const {
  static_assert(std::endian::native == std::endian::little);
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes_[index * type_.bytes()], type_.bytes());
  const int spare = type_.is_signed() ? 64 - type_.bits : 0;
  return static_cast<int64_t>(bits << spare) >> spare;
}

void Tensor::set_integer(size_t index, int64_t value) {
  if (type_.is_bool()) {
    value = value != 0 ? 1 : 0;
  }
  std::memcpy(&bytes_[index * type_.bytes()], &value, type_.bytes());
}

double Tensor::real(size_t index) const {
  const int64_t bits = integer(index);
  if (type_ == kFloat64) {
    return std::bit_cast<double>(bits);
  }
  if (type_ == kFloat32 || type_ == kBFloat16) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits << (32 - type_.bits)));
  }
  if (type_ == kFloat16) {
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  }
  return type_.is_signed() ? static_cast<double>(bits)
                           : static_cast<double>(static_cast<uint64_t>(bits));
}

void Tensor::set_real(size_t index, double value) {
  ensure(type_.is_float(), "tensor-set-real");
  if (type_ == kFloat64) {
    set_integer(index, std::bit_cast<int64_t>(value));
  } else if (type_ == kFloat32) {
    set_integer(index, std::bit_cast<uint32_t>(static_cast<float>(value)));
  } else if (type_ == kFloat16) {
    set_integer(index, std::bit_cast<uint16_t>(static_cast<_Float16>(value)));
  } else {
    set_integer(index, bfloat16_bits(value));
  }
}

} // namespace tirade::ir
