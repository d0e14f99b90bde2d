#include "corpus/files.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>
#include <map>
#include <re2/re2.h>
#include <set>
#include <sstream>

namespace tirade {
namespace {

struct Component {
  std::string name;
  std::set<std::string> uses;
};

/// By folder, as CMakeLists.txt declares them.
std::map<std::string, Component> read_components() {
  std::map<std::string, Component> components;
  std::istringstream lines(corpus::read_file(testing::build_path("layers.txt")));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    std::string folder;
    if (words >> name >> folder) {
      components[folder + "/"] = {name, {std::istream_iterator<std::string>(words), {}}};
    }
  }
  return components;
}

/// The longest folder wins, and it sorts last.
const Component* component_of(const std::string& path,
                              const std::map<std::string, Component>& components) {
  const Component* found = nullptr;
  for (const auto& [folder, component] : components) {
    found = path.starts_with(folder) ? &component : found;
  }
  return found;
}

TEST(Layers, EachComponentIncludesOnlyThoseThatItDeclares) {
  const auto components = read_components();
  ASSERT_EQ(components.at("oracles/reference/").uses, std::set<std::string>{"ir"});
  const RE2 include(R"((?m)^#include [<"]([^>"]+))");
  int includes = 0;
  for (const auto& [folder, declared] : components) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(testing::source_path(folder))) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") {
        continue;
      }
      const std::string path = entry.path().lexically_relative(testing::source_path(""));
      const Component& own = *component_of(path, components);
      const std::string text = corpus::read_file(entry.path());
      re2::StringPiece rest(text);
      for (std::string header; RE2::FindAndConsume(&rest, include, &header); ++includes) {
        const Component* used = component_of(header, components);
        EXPECT_TRUE(used == nullptr || used == &own || own.uses.contains(used->name))
            << path << " includes " << header;
        EXPECT_TRUE(!header.starts_with("llvm") || own.name == "codegen")
            << path << " includes " << header;
      }
    }
  }
  EXPECT_GT(includes, 500);
}

} // namespace
} // namespace tirade
