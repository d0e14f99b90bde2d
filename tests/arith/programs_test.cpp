// The analyses in context, on the programs of the expr generator.
#include "compiler/arith/context.h"
#include "compiler/arith/limits.h"
#include "compiler/arith/patterns.h"
#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "fuzz/generators/generator.h"
#include "oracles/reference/compare.h"

#include <gtest/gtest.h>
#include <set>
#include <utility>

namespace tirade::testing {
namespace {

using ir::Node;

constexpr reference::Semantics kBuiltin = reference::Semantics::Builtin;

corpus::Case expr_case(uint64_t seed, reference::Semantics semantics = kBuiltin) {
  fuzz::Choices choices(seed);
  return fuzz::generate_expr_case(choices, {semantics});
}

Node simplify_in_context(arith::Analyzer& analyzer, const Node& node) {
  if (ir::is_expression(node.op())) {
    return analyzer.simplify(node);
  }
  return arith::map_in_context(
      analyzer, node, [&](const Node& operand) { return simplify_in_context(analyzer, operand); });
}

/// Empty if the other function is defined too, by the strict rules, and leaves the same values.
std::string difference_in_runs(const corpus::Case& test_case, const Node& other) {
  const reference::Execution wanted =
      reference::execute(test_case.function, test_case.inputs[0], {kBuiltin});
  if (wanted.status != reference::Status::Finished) {
    return "";
  }
  if (const std::optional<ir::Problem> problem = ir::verify(other)) {
    return problem->kind + ": " + problem->detail;
  }
  const reference::Execution got = reference::execute(other, test_case.inputs[0], {kBuiltin});
  if (got.status != reference::Status::Finished) {
    return got.problem->kind + ": " + got.problem->detail;
  }
  ir::Arguments values;
  for (const reference::Outcome& outcome : got.parameters) {
    values.push_back(outcome.value);
  }
  const reference::Comparison comparison = reference::compare(test_case.function, wanted, values);
  return comparison.wrong ? comparison.wrong->description : "";
}

TEST(ExprPrograms, KeepTheirMeaningWhenSimplifiedAndReachEveryRule) {
  std::set<std::string_view> unused;
  for (const arith::Rule& rule : arith::standard_rules()) {
    unused.insert(rule.name);
  }
  const arith::UsingRules counting(
      arith::standard_rules(),
      [&](const arith::Rule& rule, const Node&, const Node&) { unused.erase(rule.name); });
  for (uint64_t seed = 0; seed < 3000 || (seed < 60'000 && !unused.empty()); ++seed) {
    const corpus::Case test_case = expr_case(seed);
    arith::Analyzer analyzer;
    const Node simplified = simplify_in_context(analyzer, test_case.function);
    ASSERT_EQ(difference_in_runs(test_case, simplified), "")
        << script::print(test_case.function) << script::print(simplified);
  }
  EXPECT_EQ(unused, std::set<std::string_view>());
}

/// The number of cases up to the first that goes wrong if the rule comes before the standard ones.
std::optional<int> cases_to_expose(const arith::Rule& wrong) {
  arith::RuleTable table = arith::standard_rules();
  table.insert(table.begin(), wrong);
  bool applied = false;
  const arith::UsingRules planted(table, [&](const arith::Rule& rule, const Node&, const Node&) {
    applied = applied || rule.name == wrong.name;
  });
  for (int seed = 0; seed < 20'000; ++seed) {
    const corpus::Case test_case = expr_case(seed);
    arith::Analyzer analyzer;
    const Node simplified = simplify_in_context(analyzer, test_case.function);
    if (std::exchange(applied, false) && !difference_in_runs(test_case, simplified).empty()) {
      return seed + 1;
    }
  }
  return std::nullopt;
}

// Each is a mistake that TVM once made.
TEST(ExprPrograms, ExposeWrongRules) {
  using namespace arith::patterns;
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  const Node no = ir::boolean(false);
  for (const arith::Rule& wrong : {
           rule("rounded-up", minimum(floordiv(x + c, d) * d, maximum(x, d)), maximum(x, d))
               .when(eq(c + 1, d)),
           rule("flip-by-quotient", minimum(x * c, d), minimum(x, floordiv(d, c)) * c)
               .when(c < 0 && d < 0 && divides(c, d)),
           rule("compatible-orders", y < x && y <= x, no),
           rule("negative-multiple", truncmod(y - x * c, d), truncmod(y, d))
               .when(y >= 0 && divides(d, c)),
           rule("negative-leftover", x * c < y + d, x * c < d)
               .when(y >= 0 && y < c && divides(c, d)),
           rule("two-valued", y - floormod(x, 2), y + floormod(x, 2) - 1),
           rule("never-zero", eq(truncmod(x, c), 0), no).when(x < 0),
           rule("as-if-unsigned", truncdiv(x, 2), x >> 1),
       }) {
    EXPECT_TRUE(cases_to_expose(wrong)) << wrong.name;
  }
}

/// A copy in which each node has a line of its own, by which its occurrences can be told apart.
Node numbered(const Node& function) {
  uint32_t line = 0;
  return ir::rewrite(function, [&](const Node& node) { return node.with_span({++line, 1}); });
}

TEST(ExprPrograms, TakeOnlyValuesThatTheAnalysesAllow) {
  int64_t heard = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const corpus::Case test_case = expr_case(~seed);
    const Node function = numbered(test_case.function);
    std::unordered_map<uint32_t, std::pair<arith::Bounds, arith::ModularSet>> allowed;
    arith::Analyzer analyzer;
    arith::walk_in_context(analyzer, function, [&](const Node& node) {
      if (!node.operands().empty() && arith::is_exact(node.type())) {
        allowed[node.span().line] = {analyzer.bounds(node), analyzer.modular_set(node)};
      }
      return true;
    });
    std::string fault;
    const auto observer = [&](const Node& expression, const Node& constant) {
      const auto found = allowed.find(expression.span().line);
      const std::optional<int64_t> value = ir::as_integer(constant);
      if (found == allowed.end() || !value) {
        return;
      }
      ++heard;
      const auto [bounds, residues] = found->second;
      const arith::Wide offset = arith::Wide{*value} - residues.base;
      if (*value < bounds.lower || *value > bounds.upper ||
          (residues.stride == 0 ? offset : offset % residues.stride) != 0) {
        fault = script::print(expression) + " is " + std::to_string(*value);
      }
    };
    reference::execute(function, test_case.inputs[0],
                       {.semantics = kBuiltin, .observer = observer});
    ASSERT_EQ(fault, "") << script::print(function);
  }
  EXPECT_GT(heard, 100'000);
}

TEST(ExprPrograms, ComeEvenFromNoBytes) {
  fuzz::Choices choices{std::span<const uint8_t>()};
  EXPECT_TRUE(ir::contains(fuzz::generate_expr_case(choices, {}).function, ir::Op::Store));
}

TEST(ExprPrograms, AreDefinedAndSurvivePrintingAndReading) {
  constexpr int kCases = 400;
  int defined = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    const corpus::Case test_case = expr_case(seed, reference::Semantics::Tvm);
    const std::string text = script::print(test_case.function);
    ASSERT_FALSE(ir::verify(test_case.function)) << text;
    ASSERT_EQ(script::read_function(text), test_case.function) << text;
    const reference::Execution run = reference::execute(test_case.function, test_case.inputs[0]);
    defined += run.status == reference::Status::Finished ? 1 : 0;
  }
  EXPECT_GE(defined, kCases * 98 / 100);
}

} // namespace
} // namespace tirade::testing
