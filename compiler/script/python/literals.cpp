#include "compiler/script/python/literals.h"

#include "compiler/script/python/text.h"

#include <cmath>
#include <cstdlib>
#include <fmt/core.h>

namespace tirade::script {

int64_t bits_of(ir::Type type, double value) {
  ir::Tensor one(type, {});
  one.set_real(0, value);
  return one.integer(0);
}

std::string number_literal(const ir::Tensor& tensor, size_t index, Infinities infinities) {
  const ir::Type type = tensor.type();
  const int64_t bits = tensor.integer(index);
  if (!type.is_float()) {
    return type.is_bool()     ? bits != 0 ? "True" : "False"
           : type.is_signed() ? std::to_string(bits)
                              : std::to_string(static_cast<uint64_t>(bits));
  }
  const double value = tensor.real(index);
  if (!std::isfinite(value)) {
    const char* word = std::isnan(value) ? "nan" : "inf";
    return (std::signbit(value) ? "-" : "") + (infinities == Infinities::NumPy
                                                   ? fmt::format("np.{}", word)
                                                   : fmt::format("float(\"{}\")", word));
  }
  // Short dyadic values are written in full: 0.375, not the 0.376 that float16 could also take.
  for (int digits = 6; type != ir::kFloat64 && digits < 10; ++digits) {
    const double shorter = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
    if (bits_of(type, shorter) == bits) {
      return real_literal(shorter);
    }
  }
  return real_literal(value);
}

std::string nested_lists(const ir::Tensor& tensor, Infinities infinities) {
  constexpr size_t kLineWidth = 90;
  const auto brackets = [&](size_t boundary) {
    size_t count = 0;
    size_t span = 1;
    for (size_t axis = tensor.shape().size(); axis-- > 0;) {
      count += boundary % (span *= tensor.shape()[axis]) == 0 ? 1 : 0;
    }
    return count;
  };
  std::string text;
  size_t line_start = 0;
  for (size_t index = 0; index < tensor.size(); ++index) {
    const std::string item = std::string(brackets(index), '[') +
                             number_literal(tensor, index, infinities) +
                             std::string(brackets(index + 1), ']');
    if (index > 0 && text.size() - line_start + item.size() > kLineWidth) {
      line_start = (text += ",\n").size();
      text += "     ";
    } else if (index > 0) {
      text += ", ";
    }
    text += item;
  }
  return text;
}

} // namespace tirade::script
