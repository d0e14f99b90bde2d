#include "compiler/script/reader.h"
#include "corpus/files.h"
#include "tests/codegen/running.h"
#include "tests/support/support.h"

#include <array>
#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

namespace tirade::codegen::testing {
namespace {

using tirade::testing::ScratchFolder;
using tirade::testing::source_path;

ir::Node exported_function() {
  return script::read_function(corpus::read_file(source_path("tests/data/codegen/exported.py")));
}

TEST(SharedLibrary, DeclaresParametersAndThenSymbolicExtents) {
  EXPECT_EQ(c_declaration(exported_function()),
            "const char* tirade_scale(float* /* A */, double /* factor */, uint8_t /* negate */, "
            "uint16_t* /* B */, int32_t /* n */);");
}

TEST(SharedLibrary, LoadsWithDlopen) {
  const ScratchFolder folder;
  corpus::write_file(folder / "scale.so",
                     emit(exported_function(), {.llvm_opt_level = 0}, Artifact::SharedLibrary));
  void* library = dlopen((folder / "scale.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto scale = reinterpret_cast<const char* (*)(float*, double, uint8_t, uint16_t*, int32_t)>(
      dlsym(library, "tirade_scale"));
  ASSERT_NE(scale, nullptr);
  std::array<float, 3> input = {1, 4, 16};
  std::array<uint16_t, 3> halves = {};
  EXPECT_EQ(scale(input.data(), 0.5, 1, halves.data(), 3), nullptr);
  EXPECT_EQ(halves, (std::array<uint16_t, 3>{0xb800, 0xbc00, 0xc000}));
  EXPECT_EQ(dlclose(library), 0);
}

TEST(SharedLibrary, TakesBuffersAtAnyAlignment) {
  const ScratchFolder folder;
  const ir::Node sum = elementwise({ir::kFloat32, ir::kFloat32}, 8, 4,
                                   [](const ir::Nodes& in) { return in[0] + in[1]; });
  corpus::write_file(folder / "sum.so", emit(sum, {}, Artifact::SharedLibrary));
  void* library = dlopen((folder / "sum.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto add =
      reinterpret_cast<const char* (*)(float*, float*, float*)>(dlsym(library, "tirade_main"));
  for (int shifts = 0; shifts < 8; ++shifts) {
    alignas(16) float rows[3][12] = {{0, 1, 2, 3, 4, 5, 6, 7, 8},
                                     {0, 10, 20, 30, 40, 50, 60, 70, 80}};
    const int a = shifts & 1, b = shifts >> 1 & 1, out = shifts >> 2;
    EXPECT_EQ(add(rows[0] + a, rows[1] + b, rows[2] + out), nullptr);
    EXPECT_EQ(rows[2][out + 7], 77 + a + 10 * b);
  }
}

TEST(SharedLibrary, ServesACProgramOnSeveralThreads) {
  const ScratchFolder folder;
  corpus::write_file(folder / "scale.so", emit(exported_function(), {}, Artifact::SharedLibrary));
  corpus::write_file(folder / "scale.h", c_declaration(exported_function()));
  const std::string command = fmt::format(
      "cd '{}' && clang-19 -I. '{}' ./scale.so -o caller && OMP_NUM_THREADS=3 ./caller > output",
      folder / "", source_path("tests/data/codegen/caller.c").string());
  ASSERT_EQ(std::system(command.c_str()), 0);
  EXPECT_EQ(corpus::read_file(folder / "output"), "0 wrong\nnegative input\n");
}

} // namespace
} // namespace tirade::codegen::testing
