#include "corpus/case_writing/array_writer.h"

#include "compiler/script/python/literals.h"
#include "compiler/script/python/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::corpus {
namespace {

constexpr size_t kLineWidth = 96;
/// Up to this many elements, the plain list is the easiest to read.
constexpr size_t kShortArray = 24;

/// Whether a NaN has a payload, which no float literal can give it.
bool has_odd_nan(const ir::Tensor& tensor) {
  for (size_t index = 0; tensor.type().is_float() && index < tensor.size(); ++index) {
    const double value = tensor.real(index);
    if (std::isnan(value) &&
        tensor.integer(index) !=
            script::bits_of(tensor.type(), std::copysign(std::nan(""), value))) {
      return true;
    }
  }
  return false;
}

/// The index of an element that most are equal to, if there is one; else of any.
size_t commonest(const ir::Tensor& tensor) {
  size_t candidate = 0;
  for (size_t index = 0, lead = 0; index < tensor.size(); ++index) {
    candidate = lead == 0 ? index : candidate;
    lead = tensor.integer(index) == tensor.integer(candidate) ? lead + 1 : lead - 1;
  }
  return candidate;
}

std::string subscript_of(const std::vector<int64_t>& shape, size_t index) {
  std::vector<std::string> parts(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    parts[axis] = std::to_string(index % shape[axis]);
  }
  return "[" + script::join(parts) + "]";
}

} // namespace

std::string dtype_literal(ir::Type type) {
  return type == ir::kBFloat16 ? "ml_dtypes.bfloat16" : script::quote(to_string(type));
}

std::string shape_literal(const std::vector<int64_t>& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const int64_t extent : shape) {
    extents.push_back(std::to_string(extent));
  }
  return script::tuple_literal(extents);
}

std::string ArrayText::assigned_to(const std::string& variable) const {
  std::string lines = variable + " = " + expression + "\n";
  for (const auto& [subscript, value] : exceptions) {
    lines += fmt::format("{}{} = {}\n", variable, subscript, value);
  }
  return lines;
}

ArrayText array_text(const ir::Tensor& tensor) {
  const std::string dtype = "dtype=" + dtype_literal(tensor.type());
  const std::string shape = shape_literal(tensor.shape());
  if (tensor.size() == 0) {
    return {fmt::format("np.zeros({}, {})", shape, dtype)};
  }
  const bool as_bits = has_odd_nan(tensor);
  ir::Tensor shown(as_bits ? ir::Type{ir::TypeKind::UInt, tensor.type().bits} : tensor.type(),
                   tensor.shape());
  std::ranges::copy(tensor.bytes(), shown.bytes().begin());
  const std::string ending = as_bits
                                 ? fmt::format("dtype={}).view({})", dtype_literal(shown.type()),
                                               dtype_literal(tensor.type()))
                                 : dtype + ")";
  const size_t usual = commonest(shown);
  const size_t allowed =
      shown.size() > kShortArray && !as_bits ? std::min<size_t>(shown.size() / 16, 64) : 0;
  ArrayText filled{
      fmt::format("np.full({}, {}, {}", shape, script::number_literal(shown, usual), ending)};
  for (size_t index = 0; index < shown.size() && filled.exceptions.size() <= allowed; ++index) {
    if (shown.integer(index) != shown.integer(usual)) {
      filled.exceptions.emplace_back(subscript_of(shown.shape(), index),
                                     script::number_literal(shown, index));
    }
  }
  if (filled.exceptions.size() <= allowed && shown.size() > 1) {
    return filled;
  }
  const std::string lists = script::nested_lists(shown);
  return {lists.size() + ending.size() < kLineWidth - 20
              ? fmt::format("np.array({}, {}", lists, ending)
              : fmt::format("np.array(\n    {},\n    {}", lists, ending)};
}

} // namespace tirade::corpus
