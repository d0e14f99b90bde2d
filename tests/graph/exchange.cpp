#include "tests/graph/exchange.h"

#include <fmt/core.h>
#include <sstream>

namespace tirade::testing {
namespace {

std::string python_text(const ir::Node& node);

std::string items_text(const ir::Nodes& nodes) {
  std::string text;
  for (const ir::Node& node : nodes) {
    text += (text.empty() ? "" : ", ") + python_text(node);
  }
  return text;
}

std::string python_text(const ir::Node& node) {
  using enum ir::Op;
  switch (node.op()) {
  case None: return "None";
  case Var: return node.name().string();
  case String: return fmt::format("'{}'", node.name().text());
  case FloatConst: return fmt::format("{:#}", node.real());
  case IntConst:
    return !node.type().is_bool() ? std::to_string(node.integer())
           : node.integer() != 0  ? "True"
                                  : "False";
  case List:
  case Tuple: return "[" + items_text(node.operands()) + "]";
  case Shape: return "shape([" + items_text(node.operands()) + "])";
  case Lambda: return "lambda " + items_text(node[0].operands()) + ": " + python_text(node[1]);
  default:
    return fmt::format("{} {} {}", python_text(node[0]), ir::info(node.op()).symbol,
                       python_text(node[1]));
  }
}

} // namespace

std::string call_text(const Sample& sample) {
  std::string text;
  bool by_position = true;
  for (size_t position = 0; position < sample.call.operands.size(); ++position) {
    const ir::graph::Parameter& parameter = sample.call.op->parameters[position];
    const ir::Node& operand = sample.call.operands[position];
    by_position = by_position && !parameter.fallback;
    if (operand != parameter.fallback || parameter.must_state) {
      text += (text.empty() ? "" : ", ") + (by_position ? "" : parameter.name.string() + "=") +
              python_text(operand);
    }
  }
  return fmt::format("{}({})", sample.call.op->name.text(), text);
}

// An array is its dtype, rank, extents and elements, each element as the integer of its bits.
std::string request_line(const Sample& sample) {
  std::string line = call_text(sample);
  for (const ir::Tensor& argument : sample.arguments) {
    line += fmt::format("\t{} {}", to_string(argument.type()), argument.shape().size());
    for (const int64_t extent : argument.shape()) {
      line += fmt::format(" {}", extent);
    }
    for (size_t index = 0; index < argument.size(); ++index) {
      line += fmt::format(" {}", argument.integer(index));
    }
  }
  return line + "\n";
}

std::optional<ir::Arguments> read_reply(const std::string& line) {
  std::istringstream words(line);
  ir::Arguments arrays;
  std::string dtype;
  for (size_t rank = 0; words >> dtype && dtype != "error" && words >> rank;) {
    std::vector<int64_t> shape(rank);
    for (int64_t& extent : shape) {
      words >> extent;
    }
    ir::Tensor& array = arrays.emplace_back(ir::parse_type(dtype).value(), shape);
    int64_t bits = 0;
    for (size_t index = 0; index < array.size() && words >> bits; ++index) {
      array.set_integer(index, bits);
    }
  }
  return dtype == "error" ? std::nullopt : std::optional(arrays);
}

} // namespace tirade::testing
