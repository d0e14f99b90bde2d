#include "compiler/ir/type.h"

#include <charconv>
#include <utility>

namespace tirade::ir {
namespace {

constexpr std::pair<std::string_view, Type> kTypeNames[] = {
    {"void", kVoid},       {"handle", kHandle},   {"bool", kBool},         {"int8", kInt8},
    {"int16", kInt16},     {"int32", kInt32},     {"int64", kInt64},       {"uint8", kUInt8},
    {"uint16", kUInt16},   {"uint32", kUInt32},   {"uint64", kUInt64},     {"float16", kFloat16},
    {"float32", kFloat32}, {"float64", kFloat64}, {"bfloat16", kBFloat16}, {"uint1", kBool},
};

} // namespace

std::string to_string(Type type) {
  for (const auto& [name, element] : kTypeNames) {
    if (element == type.element()) {
      return std::string(name) + (type.is_vector() ? "x" + std::to_string(type.lanes) : "");
    }
  }
  return "unknown";
}

std::optional<Type> parse_type(std::string_view text) {
  int64_t lanes = 1;
  if (const size_t cross = text.find('x'); cross != std::string_view::npos) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + cross + 1, end, lanes);
    if (parsed.ec != std::errc() || parsed.ptr != end || lanes < 1 || lanes > kMaxLanes) {
      return std::nullopt;
    }
    text = text.substr(0, cross);
  }
  for (const auto& [name, element] : kTypeNames) {
    if (name == text) {
      return element.with_lanes(lanes);
    }
  }
  return std::nullopt;
}

} // namespace tirade::ir
