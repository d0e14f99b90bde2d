#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tirade::testing {

/// A path below the root of the repository, and one below the build folder.
std::filesystem::path source_path(const std::string& relative);
std::filesystem::path build_path(const std::string& relative);

/// The files in a folder of the repository that end so, in order.
std::vector<std::string> files_in(const std::string& folder, const std::string& extension);

/// An empty folder that is removed with the object.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }

private:
  std::filesystem::path path_;
};

} // namespace tirade::testing
