#include "compiler/arith/analyzer.h"
#include "compiler/arith/effects.h"
#include "compiler/arith/linear.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "tests/support/support.h"

#include <fstream>
#include <gtest/gtest.h>

namespace tirade::testing {
namespace {

using ir::Node;

/// `i`, `j` and `k` are below 8, 4 and 3, and nothing is known of the others.
class Examples : public ::testing::Test {
protected:
  Examples() {
    for (const auto& [name, extent] : {std::pair("i", 8), {"j", 4}, {"k", 3}}) {
      analyzer.bind(ir::variable(name), ir::Range{ir::int32(0), ir::int32(extent)});
    }
  }

  static Node read(const std::string& text) {
    ir::Nodes scope{ir::variable("b", ir::kInt8), ir::variable("u", ir::kUInt32),
                    ir::variable("f", ir::kFloat32),
                    ir::Buffer{ir::buffer_ref("A", ir::kInt32), {ir::int32(64)}}.node()};
    for (const char* name : {"i", "j", "k", "m", "n", "x", "y", "z"}) {
      scope.push_back(ir::variable(name));
    }
    return script::read_expression(text, scope);
  }

  std::string interval(const std::string& text, const std::vector<ir::Name>& relaxed) {
    const auto [lower, upper] = analyzer.interval(read(text), relaxed);
    return (lower ? script::print(lower) : "") + " .. " + (upper ? script::print(upper) : "");
  }

  arith::Analyzer analyzer;
};

// Each line is `[assumption |-] expression [=> result]`; with no result, it must stay as it is.
TEST_F(Examples, SimplifyAsRecorded) {
  std::ifstream file(source_path("tests/data/arith/simplify.txt"));
  int count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') {
      continue;
    }
    SCOPED_TRACE(line);
    const arith::Analyzer::Scope scope(analyzer);
    if (const size_t given = line.find(" |- "); given != std::string::npos) {
      analyzer.assume(read(line.substr(0, given)));
      line.erase(0, given + 4);
    }
    const size_t arrow = line.find(" => ");
    const Node wanted = read(arrow == std::string::npos ? line : line.substr(arrow + 4));
    EXPECT_EQ(script::print(analyzer.simplify(read(line.substr(0, arrow)))), script::print(wanted));
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST_F(Examples, IntervalsKeepWhatIsNotRelaxed) {
  EXPECT_EQ(interval("x * 4 + j", {"j"}), "x * 4 .. x * 4 + 3");
  EXPECT_EQ(interval("(x * 16 + j * 4 + k) // 4", {"j", "k"}), "x * 4 .. x * 4 + 3");
  EXPECT_EQ(interval("10 - i", {"i"}), "3 .. 10");
  EXPECT_EQ(interval("T.min(x + i, n)", {"i"}), "T.min(x, n) .. T.min(x + 7, n)");
  EXPECT_EQ(interval("T.Ramp(x + j, 2, 4)", {"j"}), "x .. x + 9");
  EXPECT_EQ(interval("A[i]", {"i"}), " .. ");
  analyzer.bind(read("y"), ir::Range{read("x"), read("x + 5")});
  analyzer.bind(read("z"), read("y - x + j"));
  EXPECT_EQ(interval("z", {"y"}), "j .. j + 4");
  analyzer.bind(read("m"), ir::Range{ir::int32(0), read("n")});
  EXPECT_EQ(interval("i * n + m", {"m"}), "i * n .. i * n + n - 1");
  analyzer.assume(read("i * 4 + j < 10"));
  EXPECT_EQ(interval("(i * 4 + j) * 3 + k", {"i", "j", "k"}), "0 .. 29");
}

TEST_F(Examples, FactsEndWithTheirScope) {
  {
    const arith::Analyzer::Scope scope(analyzer);
    analyzer.bind(read("x"), read("i * 4 + j"));
    analyzer.assume(read("y % 4 == 1 and y < x"));
    EXPECT_TRUE(analyzer.can_prove_equal(read("x // 4"), read("i")));
    EXPECT_EQ(analyzer.constant_difference(read("x + 2"), read("j + i * 4")), 2);
    EXPECT_EQ(analyzer.bounds(read("y")).upper, 29);
    EXPECT_EQ(analyzer.modular_set(read("y * 2")).stride, 8);
  }
  EXPECT_FALSE(analyzer.can_prove(read("y < x")));
  EXPECT_EQ(analyzer.modular_set(read("y * 2")).stride, 2);
}

TEST_F(Examples, AnUnusedBindingSaysNothingOfItsOperands) {
  analyzer.bind(read("y"), read("x * 65536"));
  EXPECT_FALSE(analyzer.can_prove(read("x < 32768")));
  analyzer.assume(read("y < 100000"));
  EXPECT_TRUE(analyzer.can_prove(read("x < 2")));
}

TEST_F(Examples, LinearFormsCollectTerms) {
  EXPECT_EQ(arith::linear_form(read("(x + 1) * 3 - y + x")).node(ir::kInt32),
            read("x * 4 - y + 3"));
}

TEST_F(Examples, SpeculatesOnlyWhatCannotFail) {
  for (const char* text : {"x + y", "x // 4", "x % (j + 1)", "x >> j", "f / f"}) {
    EXPECT_TRUE(arith::can_speculate(read(text), analyzer)) << text;
  }
  for (const char* text : {"A[0]", "x // j", "x // -1", "x >> y", "x // (T.max(y, 0) + 1)"}) {
    EXPECT_FALSE(arith::can_speculate(read(text), analyzer)) << text;
  }
}

// As a tree, each has 2^200 nodes.
TEST_F(Examples, SharedChainsAreNotWalkedAsTrees) {
  Node shared = read("x");
  Node last = shared;
  for (int level = 0; level < 200; ++level) {
    shared = floordiv(shared, 3) + floormod(shared, 5);
    const Node next = ir::variable("t" + std::to_string(level));
    analyzer.bind(next, floordiv(last, 3) + floormod(last, 5));
    last = next;
  }
  EXPECT_TRUE(analyzer.can_prove(lt(analyzer.simplify(shared), 10)));
  EXPECT_TRUE(analyzer.can_prove(lt(last, 10)));
  const ir::Name relaxed[] = {"x"};
  EXPECT_TRUE(analyzer.interval(last, relaxed).upper.is(ir::Op::IntConst));
}

} // namespace
} // namespace tirade::testing
