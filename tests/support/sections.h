#pragma once

#include <string>
#include <vector>

namespace tirade::testing {

/// One entry of a data file: `=== title`, an input, `--- label`, and what is expected of it.
struct Section {
  std::string title, input, label, expected;
};

/// From a file of the repository.
std::vector<Section> read_sections(const std::string& relative);

/// The lines of such a file that are neither blank nor `#` comments.
std::vector<std::string> read_entries(const std::string& relative);

} // namespace tirade::testing
