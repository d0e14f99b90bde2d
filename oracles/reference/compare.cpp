#include "oracles/reference/compare.h"

#include "compiler/ir/views.h"
#include "oracles/reference/integers.h"

#include <cmath>
#include <fmt/core.h>

namespace tirade::reference {
namespace {

double radius_at(const Outcome& expected, size_t index) {
  return expected.radius.empty() ? 0 : expected.radius[index];
}

bool agrees(const Outcome& expected, const ir::Tensor& actual, size_t index) {
  if (expected.value.integer(index) == actual.integer(index)) {
    return true;
  }
  if (!actual.type().is_float()) {
    return false;
  }
  const double got = actual.real(index);
  if (const double radius = radius_at(expected, index); radius != 0) {
    return std::abs(got - expected.center[index]) <= radius;
  }
  const double wanted = expected.value.real(index);
  return got == wanted || (std::isnan(got) && std::isnan(wanted));
}

std::string number_text(const ir::Tensor& tensor, size_t index) {
  if (!tensor.type().is_float()) {
    return integer_text(tensor.type(), tensor.integer(index));
  }
  return tensor.type() == ir::kFloat64 ? fmt::format("{}", tensor.real(index))
                                       : fmt::format("{}", static_cast<float>(tensor.real(index)));
}

std::string position_text(const std::vector<int64_t>& shape, size_t index) {
  std::string text = shape.empty() ? "()" : "";
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    text.insert(0, fmt::format("{}{}", axis == 0 ? "" : ", ", index % shape[axis]));
  }
  return text;
}

std::string mismatch_text(ir::Name name, const Outcome& expected, const ir::Tensor& actual,
                          size_t index, Certainty certainty) {
  const double radius = radius_at(expected, index);
  return fmt::format(
      "{}[{}] is {}, and {} be {}{}", name.text(), position_text(actual.shape(), index),
      number_text(actual, index), certainty == Certainty::Promised ? "must" : "would naturally",
      number_text(expected.value, index), radius == 0 ? "" : fmt::format(" within {:.2g}", radius));
}

void compare_parameter(size_t parameter, ir::Name name, const Outcome& expected,
                       const ir::Tensor& actual, Comparison& comparison) {
  const size_t uncompared = std::ranges::count(expected.certainty, Certainty::Uncompared);
  comparison.uncompared += uncompared;
  comparison.compared += expected.written ? expected.value.size() - uncompared : 0;
  if (actual == expected.value) {
    return;
  }
  if (actual.type() != expected.value.type() || actual.shape() != expected.value.shape()) {
    ++comparison.wrong_count;
    if (!comparison.wrong) {
      comparison.wrong = {parameter, 0, fmt::format("{} has another shape or type", name.text())};
    }
    return;
  }
  for (size_t index = 0; index < actual.size(); ++index) {
    const Certainty certainty =
        expected.certainty.empty() ? Certainty::Promised : expected.certainty[index];
    if (certainty == Certainty::Uncompared || agrees(expected, actual, index)) {
      continue;
    }
    const bool is_wrong = certainty == Certainty::Promised;
    comparison.wrong_count += is_wrong ? 1 : 0;
    if (std::optional<Mismatch>& first = is_wrong ? comparison.wrong : comparison.disputed;
        !first) {
      first = {parameter, index, mismatch_text(name, expected, actual, index, certainty)};
    }
  }
}

} // namespace

Comparison compare(const ir::Node& function, const Execution& expected,
                   const ir::Arguments& actual) {
  const ir::Nodes params = ir::Function::of(function).params;
  ir::ensure(expected.parameters.size() == params.size() && actual.size() == params.size(),
             "compare-argument-count");
  Comparison comparison;
  for (size_t index = 0; index < params.size(); ++index) {
    compare_parameter(index, ir::defined_name(params[index]), expected.parameters[index],
                      actual[index], comparison);
  }
  return comparison;
}

} // namespace tirade::reference
