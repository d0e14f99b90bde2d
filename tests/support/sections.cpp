#include "tests/support/sections.h"

#include "corpus/files.h"
#include "tests/support/support.h"

#include <sstream>

namespace tirade::testing {

std::vector<Section> read_sections(const std::string& relative) {
  std::vector<Section> sections;
  std::istringstream lines(corpus::read_file(source_path(relative)));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("=== ")) {
      sections.push_back({line.substr(4)});
    } else if (!sections.empty() && line.starts_with("--- ")) {
      sections.back().label = line.substr(4);
    } else if (!sections.empty()) {
      (sections.back().label.empty() ? sections.back().input : sections.back().expected) +=
          line + "\n";
    }
  }
  return sections;
}

std::vector<std::string> read_entries(const std::string& relative) {
  std::vector<std::string> entries;
  std::istringstream lines(corpus::read_file(source_path(relative)));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with('#')) {
      entries.push_back(line);
    }
  }
  return entries;
}

} // namespace tirade::testing
