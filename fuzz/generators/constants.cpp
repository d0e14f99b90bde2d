#include "fuzz/generators/constants.h"

#include "compiler/ir/build.h"

#include <algorithm>
#include <cmath>

namespace tirade::fuzz {
namespace {

/// 0, 1, -1, 2, -2 and so on, so that the zero choice is the simplest.
int64_t around_zero(Choices& choices, int64_t most) {
  const int64_t step = choices.between(0, 2 * most);
  return step % 2 == 1 ? (step + 1) / 2 : -step / 2;
}

/// As a bit pattern: the ends of this type or a narrower one, signed or not, or a neighbour.
int64_t edge_integer(Choices& choices, ir::Type type) {
  const int bits = std::min<int>(type.bits, choices.pick({64, 64, 32, 16, 8}));
  const uint64_t half = uint64_t{1} << (bits - 1);
  const uint64_t inward = choices.pick({0, 0, 1, 2});
  const bool own_ends = bits == type.bits;
  if (type.is_unsigned()) {
    return static_cast<int64_t>(choices.pick({2 * half - 1 - inward, half, half - 1}));
  }
  const uint64_t lowest = 0 - half;
  return static_cast<int64_t>(
      own_ends ? choices.pick({half - 1 - inward, lowest + inward})
               : choices.pick({half - 1, half, lowest, lowest - 1, 2 * half - 1, 2 * half}));
}

int64_t medium_integer(Choices& choices, ir::Type type) {
  const int64_t most = type.bits == 8 || type == ir::kBFloat16 ? 127 : 300;
  if (choices.percent(50)) {
    return around_zero(choices, most);
  }
  const int64_t power = int64_t{8} << choices.below(6);
  const int64_t value = std::min(power + around_zero(choices, 1), most);
  return choices.percent(30) ? -value : value;
}

int64_t flavored_integer(Choices& choices, ir::Type type, Flavor flavor) {
  if (type.is_bool()) {
    return flavor == Flavor::Positive ? 1 : choices.between(0, 1);
  }
  int64_t value = 0;
  switch (flavor) {
  case Flavor::Small: value = around_zero(choices, 9); break;
  case Flavor::Positive: value = choices.between(1, 8); break;
  case Flavor::Ties: value = choices.pick({0, 1, -1, 2, 0}); break;
  case Flavor::Medium: value = medium_integer(choices, type); break;
  case Flavor::Edges:
    if (choices.percent(65)) {
      return edge_integer(choices, type);
    }
    value = around_zero(choices, 3);
  }
  return type.is_unsigned() ? std::abs(value) : value;
}

double flavored_real(Choices& choices, ir::Type type, Flavor flavor) {
  const auto scaled = [](int64_t value, int64_t exponent) {
    return std::ldexp(static_cast<double>(value), static_cast<int>(exponent));
  };
  switch (flavor) {
  case Flavor::Small: return scaled(around_zero(choices, 16), -2);
  case Flavor::Positive: return scaled(choices.between(4, 20), -2);
  case Flavor::Ties: return scaled(around_zero(choices, 5), -1);
  case Flavor::Medium: return scaled(medium_integer(choices, type), 0);
  case Flavor::Edges: break;
  }
  const int64_t mantissa = choices.pick({0, 1, -1, 3, -5, 127, -127});
  return scaled(mantissa, around_zero(choices, type == ir::kFloat16 ? 8 : 40));
}

} // namespace

Flavor random_flavor(Choices& choices, bool edges) {
  return static_cast<Flavor>(choices.weighted({10, 2, 3, 3, edges ? 14 : 0}));
}

ir::Node random_literal(Choices& choices, ir::Type type, Flavor flavor) {
  return type.is_float() ? ir::real_constant(type, flavored_real(choices, type.element(), flavor))
                         : ir::constant(type, flavored_integer(choices, type.element(), flavor));
}

int64_t random_extent(Choices& choices, int64_t limit) {
  static constexpr int64_t kExtents[] = {2, 3, 4, 4, 5, 6, 7, 8, 8, 1, 3, 4, 9, 12, 16, 17};
  static constexpr int64_t kLargeExtents[] = {31, 32, 33, 64, 127, 128, 129, 255, 256, 257};
  const bool large = limit >= kLargeExtents[0] && choices.percent(limit > 256 ? 50 : 4);
  const int64_t extent = large ? choices.pick(kLargeExtents) : choices.pick(kExtents);
  return extent <= limit ? extent : std::max<int64_t>(limit - extent % 2, 1);
}

ir::Tensor random_tensor(Choices& choices, ir::Type type, std::vector<int64_t> shape,
                         Flavor flavor) {
  // A stream of its own keeps a tensor from eating a fuzzer's bytes.
  Choices values(choices.below(uint64_t{1} << 16));
  ir::Tensor tensor(type, std::move(shape));
  for (size_t index = 0; index < tensor.size(); ++index) {
    if (type.is_float()) {
      tensor.set_real(index, flavored_real(values, type, flavor));
    } else {
      tensor.set_integer(index, flavored_integer(values, type, flavor));
    }
  }
  return tensor;
}

ir::Tensor junk_tensor(ir::Type type, std::vector<int64_t> shape) {
  ir::Tensor tensor(type, std::move(shape));
  for (size_t index = 0; index < tensor.size(); ++index) {
    if (type.is_float()) {
      tensor.set_real(index, -37);
    } else {
      tensor.set_integer(index, type.is_bool() ? 1 : type.is_signed() ? -37 : 37);
    }
  }
  return tensor;
}

ir::Node element_literal(const ir::Tensor& tensor, size_t index) {
  return tensor.type().is_float() ? ir::real_constant(tensor.type(), tensor.real(index))
                                  : ir::constant(tensor.type(), tensor.integer(index));
}

} // namespace tirade::fuzz
