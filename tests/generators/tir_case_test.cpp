#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "fuzz/generators/generator.h"

#include <gtest/gtest.h>
#include <set>

namespace tirade::fuzz {
namespace {

using reference::Semantics;

corpus::Case tir_case_for(uint64_t seed, const Profile& profile = {}) {
  Choices choices(seed);
  return generate_tir_case(choices, profile);
}

bool is_defined(const corpus::Case& test_case, Semantics semantics) {
  return !ir::verify(test_case.function) &&
         reference::execute(test_case.function, test_case.inputs.at(0), {.semantics = semantics})
                 .status == reference::Status::Finished;
}

TEST(TirCase, TenThousandAreDefinedAndSurvivePrintAndRead) {
  constexpr int kCases = 10'000;
  int defined = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    const Profile profile{seed % 5 == 0 ? Semantics::Builtin : Semantics::Tvm,
                          script::kDialects[seed % 4]};
    const corpus::Case test_case = tir_case_for(seed, profile);
    const std::string text = script::print(test_case.function, profile.dialect);
    ASSERT_FALSE(ir::verify(test_case.function)) << text;
    ASSERT_TRUE(script::read_function(text) == test_case.function) << text;
    defined += is_defined(test_case, profile.semantics) ? 1 : 0;
  }
  EXPECT_GE(defined, kCases * 99 / 100);
}

TEST(TirCase, UsesEveryOperatorTypeAndLoopKind) {
  std::set<ir::Op> ops;
  std::set<std::string> types;
  std::set<ir::LoopKind> loop_kinds;
  for (int seed = 0; seed < 5000; ++seed) {
    ir::walk(tir_case_for(seed, {Semantics::Builtin}).function, [&](const ir::Node& node) {
      ops.insert(node.op());
      if (node.is(ir::Op::BufferRef) && !node.type().is_vector()) {
        types.insert(ir::to_string(node.type()));
      } else if (node.is(ir::Op::For)) {
        loop_kinds.insert(ir::Loop::of(node).kind);
      }
    });
  }
  for (const ir::OpInfo& row : ir::all_ops()) {
    // `Opaque` has no meaning, and the last two belong to schedule steps.
    const bool expected = row.category != ir::Category::Graph && row.op != ir::Op::Opaque &&
                          row.op != ir::Op::Item && row.op != ir::Op::Lambda;
    EXPECT_EQ(ops.contains(row.op), expected) << row.name;
  }
  EXPECT_EQ(types.size(), 13);
  EXPECT_EQ(loop_kinds.size(), 5);
}

TEST(TirCase, DependsOnTheSeedAlone) {
  std::set<uint64_t> hashes;
  for (int seed = 0; seed < 200; ++seed) {
    ASSERT_TRUE(tir_case_for(seed) == tir_case_for(seed));
    hashes.insert(tir_case_for(seed).function.hash());
  }
  EXPECT_EQ(hashes.size(), 200);
}

TEST(TirCase, AnyBytesGiveADefinedProgram) {
  // Runs of one byte take the same branch over and over, which is where recursion would not end.
  for (int byte = 0; byte < 256; ++byte) {
    for (const size_t length : {0, 70, 120, 4096}) {
      const std::vector<uint8_t> bytes(length, byte);
      Choices choices(bytes);
      EXPECT_TRUE(is_defined(generate_tir_case(choices, {}), Semantics::Tvm))
          << length << " of " << byte;
    }
  }
}

TEST(TirCase, GrowsToThousandsOfStatements) {
  const corpus::Case test_case = tir_case_for(1, {.size = 2000});
  int stores = 0;
  ir::walk(test_case.function,
           [&](const ir::Node& node) { stores += node.is(ir::Op::Store) ? 1 : 0; });
  EXPECT_GE(stores, 1800);
  EXPECT_LE(stores, 4000);
  EXPECT_LE(ir::Function::of(test_case.function).params.size(), 40);
  EXPECT_TRUE(is_defined(test_case, Semantics::Tvm));
}

} // namespace
} // namespace tirade::fuzz
