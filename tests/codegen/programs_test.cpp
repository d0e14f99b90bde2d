#include "compiler/script/reader.h"
#include "corpus/files.h"
#include "oracles/reference/compare.h"
#include "oracles/reference/inputs.h"
#include "tests/codegen/running.h"
#include "tests/support/support.h"

#include <gtest/gtest.h>

namespace tirade::codegen::testing {
namespace {

// The programs are written in lowered form, so no pass can hide a construct from code generation.
TEST(LoweredPrograms, AgreeWithTheReference) {
  const reference::Options options{.semantics = reference::Semantics::Builtin};
  const auto paths = tirade::testing::files_in("tests/data/codegen/lowered", ".py");
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const ir::Node function = script::read_function(corpus::read_file(path));
    ASSERT_FALSE(ir::verify(function)) << ir::verify(function)->detail;
    const std::vector<ir::Arguments> inputs = reference::invent_inputs(function, 1, options);
    for (const ir::Recipe& recipe : every_setting()) {
      SCOPED_TRACE(describe(recipe));
      const Kernel kernel(function, recipe);
      size_t compared = 0;
      for (ir::Arguments arguments : inputs) {
        const reference::Execution expected = reference::execute(function, arguments, options);
        ASSERT_EQ(expected.status, reference::Status::Finished) << expected.problem->detail;
        ASSERT_EQ(run_guarded(kernel, arguments), std::nullopt);
        const reference::Comparison comparison = reference::compare(function, expected, arguments);
        EXPECT_FALSE(comparison.wrong) << comparison.wrong->description;
        compared += comparison.compared;
      }
      EXPECT_GT(compared, 0);
    }
  }
}

} // namespace
} // namespace tirade::codegen::testing
