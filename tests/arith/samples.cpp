#include "tests/arith/samples.h"

#include "compiler/script/printer.h"
#include "oracles/reference/interpreter.h"

#include <algorithm>
#include <map>
#include <set>

namespace tirade::testing {

using arith::Wide;
using ir::Node;

namespace {

ir::Nodes make_samples(ir::Type type) {
  ir::Nodes samples;
  if (type.is_float()) {
    for (const double value : {-1024.0, -2.5, -1.0, -0.0, 0.0, 0.25, 1.0, 2.0, 3.0, 256.0}) {
      samples.push_back(ir::real_constant(type, value));
    }
    return samples;
  }
  const auto [lower, upper] = arith::limits_of(type);
  std::set<Wide> values = {lower, lower + 1, lower / 2, upper / 2, upper / 2 + 1, upper - 1, upper};
  for (Wide value = std::max<Wide>(lower, -8); value <= std::min<Wide>(upper, 8); ++value) {
    values.insert(value);
  }
  for (const Wide value : values) {
    samples.push_back(arith::make_constant(type, value));
  }
  return samples;
}

} // namespace

const ir::Nodes& sample_values(ir::Type type) {
  static std::map<std::string, ir::Nodes> known;
  ir::Nodes& samples = known[ir::to_string(type)];
  if (samples.empty()) {
    samples = make_samples(type);
  }
  return samples;
}

ir::Range range_around(fuzz::Choices& choices, const Node& sample) {
  if (!sample.type().is_integer() || choices.percent(20)) {
    return {};
  }
  const ir::Nodes& samples = sample_values(sample.type());
  const int64_t position = std::ranges::find(samples, sample) - samples.begin();
  const int64_t reach = choices.pick({1, 2, 4, 8, 24});
  const int64_t stop = position + 1 + choices.between(0, reach);
  if (stop >= std::ssize(samples)) {
    return {};
  }
  return {samples[std::max<int64_t>(position - choices.between(0, reach), 0)], samples[stop]};
}

Node value_at(const Node& expression, const ir::Substitution& point) {
  return reference::evaluate(ir::substitute(expression, point), reference::Semantics::Builtin);
}

std::string refinement_fault(const Node& before, const Node& after, const ir::Substitution& point) {
  const Node wanted = value_at(before, point);
  const Node got = wanted ? value_at(after, point) : Node();
  if (got == wanted) {
    return "";
  }
  return script::print(before) + " is " + script::print(wanted) + ", but " + script::print(after) +
         " is " + (got ? script::print(got) : "undefined") + " at" + describe(point);
}

Node retyped(const Node& pattern, ir::Type type) {
  return ir::rewrite(pattern, [&](const Node& node) {
    if (node.type() != ir::kInt32) {
      return node;
    }
    if (node.is(ir::Op::IntConst)) {
      return ir::constant(type, ir::fits(type, node.integer()) ? node.integer() : 1);
    }
    if (node.is(ir::Op::Var)) {
      return ir::variable(node.name(), type);
    }
    return type == ir::kInt32 ? node : ir::cast(type, node);
  });
}

std::string describe(const ir::Substitution& point) {
  std::string text;
  for (const auto& [name, value] : point) {
    text += " " + name.string() + "=" + script::print(value);
  }
  return text;
}

} // namespace tirade::testing
