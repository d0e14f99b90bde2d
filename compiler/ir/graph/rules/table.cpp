#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

/// Removes the text up to the first separator, and the separator too.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  return head;
}

void read_kind(std::string_view text, Parameter& parameter) {
  // In the order of `Kind`.
  constexpr std::string_view kNames[] = {
      "",     "tensors",     "shape", "scalar", "scalars", "int",   "axis", "ints",
      "axes", "int_or_ints", "float", "floats", "bool",    "dtype", "text", "index_map"};
  if (const auto* found = std::ranges::find(kNames, text); found != std::end(kNames)) {
    parameter.kind = static_cast<Kind>(found - kNames);
    return;
  }
  ensure(text.contains('|'), "operator-parameter-kind");
  parameter.kind = Kind::Text;
  while (!text.empty()) {
    parameter.choices.emplace_back(take_until(text, "|"));
  }
}

Node read_default(std::string_view text, Kind kind) {
  if (text == "None") {
    return none();
  }
  if (text.starts_with('[')) {
    Nodes items;
    for (text = text.substr(1, text.size() - 2); !text.empty();) {
      items.push_back(read_default(take_until(text, " "), Kind::Int));
    }
    return list(items);
  }
  switch (kind) {
  case Kind::Bool: return boolean(text == "True");
  case Kind::Float: return real_constant(kFloat64, std::stod(std::string(text)));
  case Kind::Dtype:
  case Kind::Text: return string_constant(text);
  default: return int64(std::stoll(std::string(text)));
  }
}

Parameter read_parameter(std::string_view text) {
  Parameter parameter{.must_state = text.ends_with('!')};
  text = take_until(text, "!");
  const bool has_default = text.contains('=');
  std::string_view declaration = take_until(text, "=");
  parameter.name = take_until(declaration, ":");
  read_kind(declaration, parameter);
  parameter.fallback = has_default ? read_default(text, parameter.kind) : Node();
  return parameter;
}

Operator read_row(const Row& row) {
  Operator op{.name = row.name, .domain = row.domain, .since = row.since};
  op.family = row.name.starts_with("topi.") ? Family::Topi
              : row.name.starts_with("vm.") ? Family::Packed
                                            : Family::Relax;
  for (std::string_view rest = row.signature; !rest.empty();) {
    op.parameters.push_back(read_parameter(take_until(rest, ", ")));
  }
  return op;
}

std::vector<Operator> read_table() {
  std::vector<Operator> table;
  for (const auto rows : {elementwise_rows, creation_rows, layout_rows, indexing_rows,
                          reduction_rows, contraction_rows, window_rows, normalization_rows}) {
    for (const Row& row : rows()) {
      table.emplace_back(read_row(row)).type_rule = row.rule;
    }
  }
  for (const Row& row : abbreviation_rows()) {
    table.emplace_back(read_row(row)).expansion = row.rule;
  }
  return table;
}

} // namespace

std::span<const Operator> all_operators() {
  static const std::vector<Operator> table = read_table();
  return table;
}

const Operator* find_operator(Name name) {
  static const auto by_name = [] {
    std::unordered_map<Name, const Operator*> index;
    for (const Operator& op : all_operators()) {
      ensure(index.emplace(op.name, &op).second, "operator-named-twice");
    }
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

} // namespace tirade::ir::graph
