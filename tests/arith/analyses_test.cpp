#include "compiler/arith/analyzer.h"
#include "compiler/arith/fold.h"
#include "compiler/arith/linear.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/verify.h"
#include "compiler/script/printer.h"
#include "fuzz/generators/expr/shapes.h"
#include "oracles/reference/interpreter.h"
#include "tests/arith/samples.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace tirade::testing {
namespace {

using arith::Wide;
using ir::Node;
using ir::Op;

/// All that the analyses say of one expression.
struct Findings {
  Node expression, simplified;
  arith::Bounds bounds;
  arith::ModularSet residues;
  bool proved = false;
  arith::Interval interval;
  arith::LinearForm linear;
};

Findings analyse(arith::Analyzer& analyzer, const Node& expression,
                 const std::vector<ir::Name>& relaxed) {
  return {expression,
          analyzer.simplify(expression),
          analyzer.bounds(expression),
          analyzer.modular_set(expression),
          expression.type().is_bool() && analyzer.can_prove(expression),
          analyzer.interval(expression, relaxed),
          arith::linear_form(expression)};
}

std::optional<Wide> number_at(const Node& expression, const ir::Substitution& point) {
  const Node value = expression ? value_at(expression, point) : Node();
  return value ? arith::constant_value(value) : std::nullopt;
}

/// The name of an analysis that the value at this point contradicts, or nothing.
std::string contradiction(const Findings& found, const ir::Substitution& point,
                          const std::vector<ir::Name>& relaxed) {
  const std::optional<Wide> value = number_at(found.expression, point);
  if (!value) {
    return "";
  }
  if (*value < found.bounds.lower ||
      (*value > found.bounds.upper && found.bounds.upper != arith::Bounds::kNoUpper)) {
    return "bounds";
  }
  const Wide offset = *value - found.residues.base;
  if (found.residues.stride == 0 ? offset != 0 : offset % found.residues.stride != 0) {
    return "modular set";
  }
  if (found.proved && *value == 0) {
    return "proof";
  }
  for (const auto& [end, sign] : {std::pair(found.interval.lower, -1), {found.interval.upper, 1}}) {
    const auto is_left_in = [&](ir::Name name) { return end && ir::mentions(end, name); };
    if (number_at(end, point).value_or(*value) * sign < *value * sign ||
        std::ranges::any_of(relaxed, is_left_in)) {
      return "interval end " + script::print(end);
    }
  }
  Wide total = found.linear.constant;
  for (const auto& [atom, coefficient] : found.linear.terms) {
    total += number_at(atom, point).value() * coefficient;
  }
  return total != *value ? "linear form"
                         : refinement_fault(found.expression, found.simplified, point);
}

/// The shape, with samples for its constants and at times another shape for `x`.
Node instance_of(const Node& shape, ir::Type type, fuzz::Choices& choices) {
  Node instance = shape;
  const auto family =
      static_cast<fuzz::expr_case::Family>(choices.below(fuzz::expr_case::kFamilies));
  if (const Node inner = choices.pick(shapes_of(family));
      inner.type().is_integer() && choices.percent(35)) {
    instance = ir::substitute(instance, {{"x", inner}});
  }
  ir::Substitution values;
  for (const char* name : {"a", "b", "k", "c", "d"}) {
    values[name] = choices.percent(name[0] == 'c' || name[0] == 'd' ? 80 : 10)
                       ? choices.pick(sample_values(type))
                       : ir::constant(type, choices.between(1, 6));
  }
  if (choices.percent(25)) {
    const ir::Type other = choices.pick(kIntegerTypes);
    values["y"] = ir::cast(type, ir::variable("e", other) + 1);
  }
  return arith::fold_constants(ir::substitute(retyped(instance, type), values));
}

/// Gives each variable a range, and returns the samples in each.
std::vector<ir::Nodes> bind_ranges(arith::Analyzer& analyzer, const ir::Nodes& variables,
                                   fuzz::Choices& choices) {
  std::vector<ir::Nodes> domains;
  for (const Node& variable : variables) {
    const ir::Nodes& samples = sample_values(variable.type());
    ir::Range range = range_around(choices, choices.pick(samples));
    if (variable.type().is_integer() && choices.percent(35)) {
      range = {ir::constant(variable.type(), 0),
               ir::constant(variable.type(), choices.between(2, 8))};
    }
    if (range.start) {
      analyzer.bind(variable, range);
    }
    domains.emplace_back(range.start ? std::ranges::find(samples, range.start) : samples.begin(),
                         std::ranges::find(samples, range.stop));
  }
  return domains;
}

/// Returns the number of points at which the expression had a value.
int check_analyses(const Node& expression, fuzz::Choices& choices) {
  arith::Analyzer analyzer;
  const ir::Nodes variables = ir::free_names(expression);
  const std::vector<ir::Nodes> domains = bind_ranges(analyzer, variables, choices);
  std::vector<ir::Name> relaxed;
  for (const Node& variable : variables) {
    if (choices.percent(50)) {
      relaxed.push_back(variable.name());
    }
  }
  const Findings found = analyse(analyzer, expression, relaxed);
  int defined = 0;
  for (int round = 0; round < 10; ++round) {
    ir::Substitution point;
    for (size_t index = 0; index < variables.size(); ++index) {
      const ir::Nodes& domain = domains[index];
      point[variables[index].name()] =
          choices.pick({domain.front(), domain.back(), choices.pick(domain), choices.pick(domain)});
    }
    if (const std::string fault = contradiction(found, point, relaxed); !fault.empty()) {
      ADD_FAILURE() << fault << ": " << script::print(expression) << " at" << describe(point);
      break;
    }
    defined += value_at(expression, point) ? 1 : 0;
  }
  return defined;
}

TEST(Analyses, AgreeWithTheReferenceOnEveryShape) {
  fuzz::Choices choices(1);
  for (size_t family = 0; family < fuzz::expr_case::kFamilies; ++family) {
    for (const Node& shape : shapes_of(static_cast<fuzz::expr_case::Family>(family))) {
      int defined = 0;
      for (int round = 0; round < 12; ++round) {
        const ir::Type type = round % 2 == 0 ? ir::kInt32 : choices.pick(kIntegerTypes);
        defined += check_analyses(instance_of(shape, type, choices), choices);
      }
      EXPECT_GT(defined, 0) << script::print(shape);
    }
  }
}

void check_fold(const Node& node) {
  const Node wanted = reference::evaluate(node, reference::Semantics::Builtin);
  const Node folded = arith::fold(node);
  const bool is_exact = arith::is_exact(node.type()) && arith::is_exact(node[0].type());
  if (folded != (wanted && (is_exact || folded != node) ? wanted : is_exact ? node : folded)) {
    ADD_FAILURE() << script::print(node) << " folds to " << script::print(folded);
  }
}

TEST(Analyses, FoldingGivesTheReferencesValueOrLeavesTheUndefined) {
  std::vector<ir::Type> types(std::begin(kIntegerTypes), std::end(kIntegerTypes));
  types.insert(types.end(), {ir::kBool, ir::kFloat16, ir::kBFloat16, ir::kFloat32, ir::kFloat64});
  for (const ir::Type type : types) {
    for (const Node& a : sample_values(type)) {
      for (const ir::Type target : types) {
        check_fold(ir::cast(target, a));
      }
      for (const ir::OpInfo& row : ir::all_ops()) {
        const bool computes = row.type_rule == ir::TypeRule::Same ||
                              row.type_rule == ir::TypeRule::Predicate || row.op == Op::Clz;
        if (!computes || row.arity() > 2 || !ir::in_domain(type, row.domain)) {
          continue;
        }
        for (const Node& b : row.arity() == 2 ? sample_values(type) : ir::Nodes{a}) {
          check_fold(row.arity() == 2 ? ir::binary(row.op, a, b) : ir::unary(row.op, a));
        }
      }
    }
  }
}

} // namespace
} // namespace tirade::testing
