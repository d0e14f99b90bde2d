#include "compiler/script/dialect.h"
#include "tests/support/support.h"
#include "tests/support/tvm.h"

#include <gtest/gtest.h>

namespace tirade::fuzz {
namespace {

TEST(TirCase, ASampleParsesInEachRelease) {
  for (const script::Dialect dialect : script::kDialects) {
    const std::string release(script::release_name(dialect));
    const oracles::Completed run = testing::run_tvm_python(
        release, {testing::source_path("bench/parse_generated.py"), "--tirade",
                  testing::build_path("tirade"), "--count", "60"});
    EXPECT_EQ(run.output, "TVM " + release + " parsed 60 of 60\n") << run.errors;
  }
}

} // namespace
} // namespace tirade::fuzz
