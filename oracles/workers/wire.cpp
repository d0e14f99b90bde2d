#include "oracles/workers/wire.h"

#include "compiler/ir/build.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unordered_map>

namespace tirade::oracles {
namespace {

Json encode_payload(const ir::Node& node) {
  return std::visit(
      [&]<class T>(const T& value) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else if constexpr (std::is_same_v<T, ir::Verbatim>) {
          return true;
        } else if constexpr (std::is_same_v<T, ir::Name>) {
          return value.text();
        } else if constexpr (std::is_same_v<T, double>) {
          return fmt::format("{}", value); // JSON has no infinity or NaN.
        } else if constexpr (std::is_same_v<T, ir::SharedTensor>) {
          throw ir::Unsupported("a tensor constant");
        } else if (node.is(ir::Op::IntConst) && node.type() == ir::kUInt64) {
          return static_cast<uint64_t>(value);
        } else {
          return static_cast<int64_t>(value);
        }
      },
      node.payload());
}

ir::Payload decode_payload(ir::Op op, const Json& encoded) {
  if (encoded.is_null()) {
    return {};
  }
  if (encoded.is_boolean()) {
    return ir::Verbatim{};
  }
  if (encoded.is_string()) {
    const auto& text = encoded.get_ref<const std::string&>();
    return op == ir::Op::FloatConst ? ir::Payload(std::strtod(text.c_str(), nullptr))
                                    : ir::Name(text);
  }
  if (op == ir::Op::For) {
    return encoded.get<ir::LoopKind>();
  }
  return op == ir::Op::Axis ? ir::Payload(encoded.get<ir::AxisKind>()) : encoded.get<int64_t>();
}

ir::Op op_named(const std::string& name) {
  static const auto ops = [] {
    std::unordered_map<std::string_view, ir::Op> by_name;
    for (const ir::OpInfo& row : ir::all_ops()) {
      by_name.emplace(row.name, row.op);
    }
    return by_name;
  }();
  return ops.at(name);
}

} // namespace

Json encode_node(const ir::Node& node) {
  Json::array_t encoded;
  encoded.reserve(3 + node.operands().size());
  encoded.emplace_back(ir::info(node.op()).name);
  encoded.emplace_back(ir::to_string(node.type()));
  encoded.push_back(encode_payload(node));
  for (const ir::Node& operand : node.operands()) {
    encoded.push_back(encode_node(operand));
  }
  return encoded;
}

ir::Node decode_node(const Json& encoded) {
  const ir::Op op = op_named(encoded[0].get_ref<const std::string&>());
  ir::Nodes operands;
  operands.reserve(encoded.size() - 3);
  for (size_t index = 3; index < encoded.size(); ++index) {
    operands.push_back(decode_node(encoded[index]));
  }
  return {op, std::move(operands), decode_payload(op, encoded[2]),
          ir::parse_type(encoded[1].get_ref<const std::string&>()).value()};
}

Json encode_step(const ir::Step& step) {
  return {{"name", step.name.text()},
          {"arguments", encode_node(ir::list(step.arguments))},
          {"keywords", encode_node(ir::list(step.keywords))},
          {"result", step.result.text()}};
}

std::vector<ir::Step> decode_steps(const Json& encoded) {
  std::vector<ir::Step> steps;
  for (const Json& step : encoded) {
    steps.push_back({step["name"].get<std::string>(), decode_node(step["arguments"]).operands(),
                     decode_node(step["keywords"]).operands(), step["result"].get<std::string>()});
  }
  return steps;
}

std::string to_line(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace tirade::oracles
