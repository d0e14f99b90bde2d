#include "oracles/reference/compare.h"

#include "compiler/ir/graph/views.h"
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

std::string type_text(const ir::Tensor& tensor) {
  std::string extents;
  for (const int64_t extent : tensor.shape()) {
    extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  }
  return fmt::format("{}[{}]", ir::to_string(tensor.type()), extents);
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
      comparison.wrong = {parameter, 0,
                          fmt::format("{} is {}, and must be {}", name.text(), type_text(actual),
                                      type_text(expected.value))};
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
  const ir::Nodes params = ir::graph::parameters_of(function);
  ir::ensure(expected.parameters.size() == params.size() && actual.size() >= params.size(),
             "compare-argument-count");
  Comparison comparison;
  for (size_t index = 0; index < params.size(); ++index) {
    compare_parameter(index, ir::defined_name(params[index]), expected.parameters[index],
                      actual[index], comparison);
  }
  if (const size_t results = actual.size() - params.size(); results != expected.results.size()) {
    ++comparison.wrong_count;
    comparison.wrong = {
        params.size(), 0,
        fmt::format("there are {} results, and must be {}", results, expected.results.size())};
    return comparison;
  }
  for (size_t index = 0; index < expected.results.size(); ++index) {
    compare_parameter(params.size() + index, ir::graph::result_name(index), expected.results[index],
                      actual[params.size() + index], comparison);
  }
  return comparison;
}

} // namespace tirade::reference
