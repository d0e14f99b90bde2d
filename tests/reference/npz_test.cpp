#include "compiler/ir/error.h"
#include "corpus/files.h"
#include "corpus/npz.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>

namespace tirade::corpus {
namespace {

// The file is from np.savez_compressed: np.arange(6).reshape(2, 3), in three layouts.
TEST(Npz, ReadsEachOfNumPysLayouts) {
  const std::vector<NamedTensor> arrays =
      read_npz(testing::source_path("tests/data/reference/numpy.npz"));
  ASSERT_EQ(arrays.size(), 3);
  EXPECT_EQ(arrays[1].name, "fortran");
  EXPECT_EQ(arrays[2].value.type(), ir::kUInt32);
  for (const NamedTensor& array : arrays) {
    ASSERT_EQ(array.value.shape(), (std::vector<int64_t>{2, 3}));
    for (size_t index = 0; index < 6; ++index) {
      EXPECT_EQ(array.value.real(index), index) << array.name;
    }
  }
}

TEST(Npz, GivesBackWhatWasWritten) {
  const testing::ScratchFolder folder;
  std::vector<NamedTensor> arrays = {
      {"scalar", {ir::kBFloat16, {}}}, {"empty", {ir::kBool, {2, 0}}}, {"A", {ir::kUInt64, {3}}}};
  arrays[0].value.set_real(0, 1.5);
  arrays[2].value.set_integer(1, -1);
  for (; true; arrays.pop_back()) {
    write_npz(folder / "out/a.npz", arrays);
    const std::vector<NamedTensor> read = read_npz(folder / "out/a.npz");
    ASSERT_EQ(read.size(), arrays.size());
    if (arrays.empty()) {
      break;
    }
    EXPECT_EQ(read.back().name, arrays.back().name);
    EXPECT_EQ(read.back().value, arrays.back().value);
  }
}

TEST(Npz, RefusesDamagedArchives) {
  const testing::ScratchFolder folder;
  EXPECT_THROW(read_npz(folder / "missing.npz"), ir::InputError);
  write_npz(folder / "a.npz", {{"A", {ir::kInt8, {3}}}});
  const std::string whole = read_file(folder / "a.npz");
  EXPECT_EQ(parse_npz(whole).size(), 1);
  EXPECT_THROW(parse_npz(whole.substr(0, whole.size() / 2)), ir::InputError);
  for (const size_t place :
       {whole.find("NUMPY"), whole.find("i1"), whole.find("3, )"), whole.find(" \n") + 2}) {
    std::string damaged = whole;
    damaged[place] = '9';
    EXPECT_THROW(parse_npz(damaged), ir::InputError) << place;
  }
}

} // namespace
} // namespace tirade::corpus
