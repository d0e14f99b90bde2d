#include "compiler/ir/graph/einsum.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

/// An ellipsis stands for the last so many of these, so that ellipses align as broadcasting does.
constexpr std::string_view kEllipsisLabels = "0123456789";

bool is_letter(char label) { return (label | 32) >= 'a' && (label | 32) <= 'z'; }

/// Replaces the term's ellipsis by `count` labels, and says whether the term is well-formed.
bool spell_out(std::string& term, size_t count) {
  const size_t dots = term.find("...");
  const bool has_ellipsis = dots != std::string::npos;
  if (has_ellipsis) {
    term.erase(dots, 3);
  }
  if (!std::ranges::all_of(term, is_letter) || count > kEllipsisLabels.size()) {
    return false;
  }
  if (has_ellipsis) {
    term.insert(dots, kEllipsisLabels.substr(kEllipsisLabels.size() - count));
  }
  return true;
}

} // namespace

std::optional<Subscripts> read_subscripts(std::string_view text, const std::vector<size_t>& ranks) {
  const size_t arrow = std::min(text.find("->"), text.size());
  Subscripts subscripts{{""}, std::string(text.substr(std::min(arrow + 2, text.size())))};
  std::erase(subscripts.result, ' ');
  for (const char letter : text.substr(0, arrow)) {
    if (letter == ',') {
      subscripts.operands.emplace_back();
    } else if (letter != ' ') {
      subscripts.operands.back() += letter;
    }
  }
  if (subscripts.operands.size() != ranks.size()) {
    return std::nullopt;
  }
  std::string all;
  size_t widest = 0;
  for (size_t index = 0; index < ranks.size(); ++index) {
    std::string& term = subscripts.operands[index];
    const size_t count = ranks[index] - std::ranges::count_if(term, is_letter);
    if (!spell_out(term, count) || term.size() != ranks[index]) {
      return std::nullopt;
    }
    widest = std::max(widest, count);
    all += term;
  }
  std::string& result = subscripts.result;
  if (arrow == text.size()) {
    std::ranges::sort(all);
    result = "...";
    std::ranges::copy_if(all, std::back_inserter(result), [&](char label) {
      return is_letter(label) && std::ranges::count(all, label) == 1;
    });
  }
  const auto is_sound = [&](char label) {
    return all.contains(label) && std::ranges::count(result, label) == 1;
  };
  if ((widest > 0 && !result.contains('.')) || !spell_out(result, widest) ||
      !std::ranges::all_of(result, is_sound)) {
    return std::nullopt;
  }
  return subscripts;
}

} // namespace tirade::ir::graph
