#include "compiler/script/reader.h"
#include "oracles/blame.h"

#include <gtest/gtest.h>

namespace tirade::oracles {
namespace {

ir::Node copying(const std::string& value) {
  return script::read_function(
      "@T.prim_func\ndef main(A: T.Buffer((4,), \"int32\"), B: T.Buffer((4,), \"int32\")):\n"
      "    for i in range(4):\n        B[i] = " +
      value + "\n");
}

std::string blamed(const std::vector<Stage>& stages) {
  corpus::Case test_case{copying("A[i] // 2 + i")};
  supply_inputs(test_case, {});
  return blame_stages(test_case, expect(test_case, {}), stages, {}).pass;
}

TEST(Blame, NamesTheFirstStageThatChangesTheMeaning) {
  const Stage right{"Right", copying("i + (A[i] >> 1)")};
  const Stage wrong{"Wrong", copying("T.truncdiv(A[i], 2) + i")};
  const Stage undefined{"Undefined", copying("A[i + 1] // 2 + i")};
  const Stage unreadable{"Unreadable", {}};
  EXPECT_EQ(blamed({right, wrong, undefined}), "Wrong");
  EXPECT_EQ(blamed({right, undefined, wrong}), "Undefined");
  EXPECT_EQ(blamed({right}), kCodegenPass);
  EXPECT_EQ(blamed({unreadable, right, wrong}), "Wrong");
  EXPECT_EQ(blamed({right, unreadable, wrong}), "");
  EXPECT_EQ(blamed({right, unreadable}), "");
}

} // namespace
} // namespace tirade::oracles
