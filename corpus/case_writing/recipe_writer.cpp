#include "corpus/case_writing/recipe_writer.h"

#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/python/text.h"
#include "compiler/script/recipe_names.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::corpus {
namespace {

using ir::Node;
using ir::Op;
using script::Dialect;

bool is_result(const Node& node) { return node.is(Op::Var) && node.type() == ir::kHandle; }

Node all_arguments(const ir::Step& step) {
  ir::Nodes arguments = step.arguments;
  arguments.insert(arguments.end(), step.keywords.begin(), step.keywords.end());
  return ir::list(std::move(arguments));
}

/// The earlier results that the step uses, in the order in which Python evaluates them.
std::vector<ir::Name> results_used(const ir::Step& step) {
  std::vector<ir::Name> used;
  ir::walk(all_arguments(step), [&](const Node& node) {
    if (is_result(node)) {
      used.push_back(node.name());
    }
  });
  return used;
}

std::unordered_map<ir::Name, int> count_uses(const std::vector<ir::Step>& steps) {
  std::unordered_map<ir::Name, int> uses;
  for (const ir::Step& step : steps) {
    for (const ir::Name name : results_used(step)) {
      ++uses[name];
    }
  }
  return uses;
}

std::string_view variable_for(std::string_view primitive) {
  if (primitive == "get_loops" || primitive == "split" || primitive == "loop_partition") {
    return primitive == "get_loops" ? "loops" : "parts";
  }
  if (primitive == "fuse" || primitive == "merge" || primitive == "add_unit_loop" ||
      primitive == "sample_compute_location") {
    return "loop";
  }
  if (primitive.starts_with("sample_")) {
    return primitive == "sample_categorical" ? "choice" : "factors";
  }
  return primitive.ends_with('s') || primitive.starts_with("cache_in") ? "blocks" : "block";
}

/// Writes steps as a user would: a query that is used once, and at once, stands in its user.
class ScheduleWriter {
public:
  ScheduleWriter(const std::vector<ir::Step>& steps, Dialect dialect, ir::NameSupply& names)
      : dialect_(dialect), names_(names), uses_(count_uses(steps)) {}

  void add(const ir::Step& step) {
    const std::vector<ir::Name> used = results_used(step);
    // Nesting must not change the order in which the steps run.
    for (auto name = used.rbegin(); name != used.rend(); ++name) {
      if (!waiting_.empty() && waiting_.back().result == *name) {
        texts_[*name] = waiting_.back().call;
        waiting_.pop_back();
      }
    }
    if (std::ranges::any_of(used, [&](ir::Name name) { return !texts_.contains(name); })) {
      flush();
    }
    const std::string call =
        fmt::format("sch.{}({})", script::primitive_spelling(step.name, dialect_),
                    arguments(all_arguments(step).operands()));
    waiting_.push_back({step.result, variable_for(step.name.text()), call});
    constexpr size_t kLongestNested = 48;
    if (!step.name.text().starts_with("get_") || uses_[step.result] != 1 ||
        call.size() > kLongestNested) {
      flush();
    }
  }

  std::string finish() {
    flush();
    return std::move(lines_);
  }

private:
  struct Waiting {
    ir::Name result;
    std::string_view variable;
    std::string call;
  };

  void flush() {
    for (const auto& [result, variable, call] : waiting_) {
      if (!result.empty()) {
        lines_ += (texts_[result] = names_.fresh(variable).string()) + " = ";
      }
      lines_ += call + "\n";
    }
    waiting_.clear();
  }

  std::string arguments(const ir::Nodes& nodes) const {
    std::vector<std::string> texts;
    for (const Node& node : nodes) {
      texts.push_back(argument(node));
    }
    return script::join(texts);
  }

  std::string argument(const Node& node) const {
    if (is_result(node) && texts_.contains(node.name())) {
      return texts_.at(node.name());
    }
    if (node.is(Op::Item)) {
      return fmt::format("{}[{}]", argument(node[0]), node.integer());
    }
    if (node.is(Op::Attr)) {
      return script::to_identifier(node.name().text()) + "=" + argument(node[0]);
    }
    if (!node.is(Op::List) || ir::contains(node, Op::Attr)) {
      return script::print_data(node, dialect_);
    }
    // TVM wants a tuple where a buffer is given as `("read", 0)`.
    const bool is_pair =
        node.operands().size() == 2 && node[0].is(Op::String) && node[1].is(Op::IntConst);
    return (is_pair ? "(" : "[") + arguments(node.operands()) + (is_pair ? ")" : "]");
  }

  Dialect dialect_;
  ir::NameSupply& names_;
  std::unordered_map<ir::Name, int> uses_;
  std::unordered_map<ir::Name, std::string> texts_;
  std::vector<Waiting> waiting_;
  std::string lines_;
};

} // namespace

void number_results(std::vector<ir::Step>& steps) {
  const std::unordered_map<ir::Name, int> uses = count_uses(steps);
  std::unordered_map<ir::Name, ir::Name> renamed;
  size_t count = 0;
  for (ir::Step& step : steps) {
    for (ir::Nodes* nodes : {&step.arguments, &step.keywords}) {
      for (Node& node : *nodes) {
        node = ir::rewrite(node, [&](const Node& inner) {
          return is_result(inner) && renamed.contains(inner.name())
                     ? inner.with_payload(renamed[inner.name()])
                     : inner;
        });
      }
    }
    step.result = uses.contains(step.result) ? renamed[step.result] = "v" + std::to_string(count++)
                                             : ir::Name();
  }
}

std::string schedule_lines(std::vector<ir::Step> steps, Dialect dialect, ir::NameSupply& names) {
  number_results(steps);
  ScheduleWriter writer(steps, dialect, names);
  for (const ir::Step& step : steps) {
    writer.add(step);
  }
  return writer.finish();
}

std::string pass_expression(const ir::Step& pass, Dialect dialect, bool for_builtin) {
  std::vector<std::string> arguments;
  const Node given = all_arguments(pass);
  for (const Node& argument : given.operands()) {
    arguments.push_back(script::print_data(argument, dialect));
  }
  const bool is_ours = for_builtin && script::pass_named(pass.name.text()) != pass.name;
  return fmt::format("{}({})",
                     is_ours ? "tirade.passes." + script::to_identifier(pass.name.text())
                             : script::pass_spelling(pass.name, dialect),
                     script::join(arguments));
}

std::string context_expression(const ir::Recipe& recipe, Dialect dialect) {
  std::vector<std::string> arguments;
  if (recipe.opt_level) {
    arguments.push_back(fmt::format("opt_level={}", *recipe.opt_level));
  }
  std::vector<std::string> disabled;
  for (const ir::Name pass : recipe.disabled_passes) {
    disabled.push_back(script::quote(script::pass_info_name(pass, dialect)));
  }
  if (!disabled.empty()) {
    arguments.push_back("disabled_pass=[" + script::join(disabled) + "]");
  }
  std::vector<std::string> config;
  for (const Node& entry : recipe.config) {
    config.push_back(script::quote(script::config_key(entry.name(), dialect)) + ": " +
                     (entry[0] == ir::list({}) ? "{}" : script::print_data(entry[0], dialect)));
  }
  if (!config.empty()) {
    arguments.push_back("config={" + script::join(config) + "}");
  }
  return arguments.empty() ? "" : "tvm.transform.PassContext(" + script::join(arguments) + ")";
}

std::string target_expression(const ir::Recipe& recipe) {
  std::string options;
  if (recipe.llvm_opt_level) {
    options += fmt::format(", \"opt-level\": {}", *recipe.llvm_opt_level);
  }
  if (!recipe.mcpu.empty()) {
    options += ", \"mcpu\": " + script::quote(recipe.mcpu);
  }
  if (!recipe.mattr.empty()) {
    std::vector<std::string> features = recipe.mattr;
    std::ranges::transform(features, features.begin(), script::quote);
    options += ", \"mattr\": [" + script::join(features) + "]";
  }
  return options.empty() ? "\"llvm\"" : "tvm.target.Target({\"kind\": \"llvm\"" + options + "})";
}

} // namespace tirade::corpus
