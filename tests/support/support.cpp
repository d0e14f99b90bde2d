#include "tests/support/support.h"

#include "compiler/ir/error.h"

#include <algorithm>
#include <cstdlib>

namespace tirade::testing {

namespace fs = std::filesystem;

fs::path source_path(const std::string& relative) { return fs::path(TIRADE_SOURCE_DIR) / relative; }

fs::path build_path(const std::string& relative) { return fs::path(TIRADE_BUILD_DIR) / relative; }

std::vector<std::string> files_in(const std::string& folder, const std::string& extension) {
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(source_path(folder))) {
    if (entry.path().extension() == extension) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "tirade-test-XXXXXX";
  ir::ensure(mkdtemp(pattern.data()) != nullptr, "scratch-folder");
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace tirade::testing
