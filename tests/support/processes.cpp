#include "tests/support/processes.h"

#include <filesystem>
#include <fstream>
#include <map>

namespace tirade::testing {

std::vector<pid_t> descendants_of(pid_t ancestor) {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    // "PID (NAME) STATE PARENT ..."
    std::string stat;
    if (process > 0 && std::getline(std::ifstream(entry.path() / "stat"), stat)) {
      children.emplace(std::stoi(stat.substr(stat.rfind(')') + 4)), process);
    }
  }
  std::vector<pid_t> found{ancestor};
  for (size_t index = 0; index < found.size(); ++index) {
    for (auto [child, end] = children.equal_range(found[index]); child != end; ++child) {
      found.push_back(child->second);
    }
  }
  return {found.begin() + 1, found.end()};
}

} // namespace tirade::testing
