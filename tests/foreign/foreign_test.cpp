#include "tests/support/support.h"
#include "tests/support/tvm.h"

#include <gtest/gtest.h>

namespace tirade {
namespace {

class ForeignFunctions : public ::testing::TestWithParam<const char*> {};

TEST_P(ForeignFunctions, GiveTvmsResults) {
  const testing::ScratchFolder folder;
  const auto printed = testing::run_tvm_python(
      GetParam(),
      {"-B", testing::source_path("tests/foreign/print_functions.py"), folder / "", "6"});
  ASSERT_EQ(testing::exit_status(printed), 0) << printed.errors;
  const auto compared =
      testing::run_tvm_python(GetParam(), {testing::source_path("tests/foreign/compare_results.py"),
                                           testing::build_path("tirade"), folder / "", "50"});
  EXPECT_EQ(testing::exit_status(compared), 0)
      << printed.output << compared.output << compared.errors;
}

INSTANTIATE_TEST_SUITE_P(Releases, ForeignFunctions, ::testing::Values("0.19", "0.27"));

} // namespace
} // namespace tirade
