#include "compiler/arith/matcher.h"
#include "compiler/arith/patterns.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/verify.h"
#include "tests/arith/samples.h"

#include <gtest/gtest.h>
#include <set>

namespace tirade::testing {
namespace {

using ir::Node;

struct RuleTrial {
  int applied = 0;
  std::string fault;
};

/// Applies the rule as the simplifier would, knowing each placeholder only by a range around its
/// value, and holds the result to the reference.
void try_rule_at(const Node& pattern, const ir::Substitution& point, fuzz::Choices& choices,
                 RuleTrial& trial) {
  arith::Facts facts;
  const Node instance = ir::rewrite(pattern, [&](const Node& node) {
    return node.is(ir::Op::Var) && node.name() < "p" ? point.at(node.name()) : node;
  });
  for (const Node& variable : ir::free_names(instance)) {
    if (const ir::Range range = range_around(choices, point.at(variable.name())); range.start) {
      facts.bind(variable, range);
    }
  }
  if (const Node result = arith::apply_rules(facts, instance, [](const Node& n) { return n; })) {
    ++trial.applied;
    trial.fault = refinement_fault(instance, result, point);
  }
}

/// Every combination of samples if there are few, and else that many at random.
void try_rule_on(const arith::Rule& rule, ir::Type type, RuleTrial& trial) {
  const uint64_t most = rule.condition && type == ir::kInt32      ? 2000
                        : type == ir::kInt32 || type == ir::kInt8 ? 600
                                                                  : 150;
  const Node pattern = retyped(rule.pattern, type);
  const ir::Nodes placeholders = ir::free_names(pattern);
  uint64_t combinations = 1;
  for (const Node& placeholder : placeholders) {
    combinations *= sample_values(placeholder.type()).size();
  }
  fuzz::Choices choices(pattern.hash());
  for (uint64_t round = 0; round < std::min(combinations, most) && trial.fault.empty(); ++round) {
    uint64_t code = combinations <= most ? round : choices.below(combinations);
    ir::Substitution point;
    for (const Node& placeholder : placeholders) {
      const ir::Nodes& samples = sample_values(placeholder.type());
      point[placeholder.name()] = samples[code % samples.size()];
      code /= samples.size();
    }
    try_rule_at(pattern, point, choices, trial);
  }
}

RuleTrial try_rule(const arith::Rule& rule) {
  const arith::RuleTable table{rule};
  const arith::UsingRules only_this(table);
  RuleTrial trial;
  for (const ir::Type type : {ir::kInt32, ir::kInt8, ir::kInt64, ir::kUInt8, ir::kUInt32,
                              ir::kUInt64, ir::kBool, ir::kFloat32}) {
    if (ir::in_domain(type, rule.domain)) {
      try_rule_on(rule, type, trial);
    }
  }
  return trial;
}

TEST(Rules, EachAppliesAndRefinesItsPattern) {
  std::set<std::string_view> names;
  for (const arith::Rule& rule : arith::standard_rules()) {
    SCOPED_TRACE(rule.name);
    EXPECT_TRUE(names.insert(rule.name).second);
    const RuleTrial trial = try_rule(rule);
    EXPECT_EQ(trial.fault, "");
    EXPECT_GT(trial.applied, 0) << "its condition was never met";
  }
}

TEST(Rules, TheCheckRefutesWrongRules) {
  using namespace arith::patterns;
  const auto [x, y, z, c, d, p, q, r] = Placeholders();
  for (const arith::Rule& wrong : {
           rule("wraps", floordiv(x * y, y), x),
           rule("adds-an-overflow", (x + y) + z, (x + z) + y),
           rule("ignores-the-sign", minimum(x * c, y * c), minimum(x, y) * c).when(c < 0),
           rule("rounds-the-other-way", truncdiv(x, c), floordiv(x, c)).when(c > 0),
           rule("off-by-one", floormod(x, c), x).when(c <= x && x <= 0),
           rule("loses-negative-zero", x + 0, x).on(ir::kFloats),
       }) {
    EXPECT_NE(try_rule(wrong).fault, "") << wrong.name;
  }
}

} // namespace
} // namespace tirade::testing
