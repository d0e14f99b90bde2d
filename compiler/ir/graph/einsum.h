#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tirade::ir::graph {

/// One label for each dimension of each operand, and of the result.
struct Subscripts {
  std::vector<std::string> operands;
  std::string result;
};

/// Spells out ellipses, with labels that are not letters, and an implicit result. Nothing if the
/// text is malformed or does not suit the ranks.
std::optional<Subscripts> read_subscripts(std::string_view text, const std::vector<size_t>& ranks);

} // namespace tirade::ir::graph
