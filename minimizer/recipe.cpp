#include "compiler/ir/hash.h"
#include "minimizer/reductions.h"
#include "minimizer/refit.h"

#include <algorithm>
#include <utility>

namespace tirade::minimizer {
namespace {

using ir::Op;
using Steps = std::vector<ir::Step>;

/// A step that only looks something up, or draws a number.
bool is_query(const ir::Step& step) {
  return step.name.text().starts_with("get_") || step.name.text().starts_with("sample_");
}

uint64_t step_key(const ir::Step& step) {
  return ir::mix_hash(step.name.hash(), step.result.hash());
}

template <class Item>
void erase_each(const ir::Recipe& recipe, std::vector<Item> ir::Recipe::* items, uint64_t key,
                Edits& edits) {
  for (size_t index = 0; index < (recipe.*items).size(); ++index) {
    edits.push_back(change_case(
        ir::mix_hash(key + (recipe.*items).size(), index), [=](corpus::Case& test_case) {
          (test_case.recipe.*items).erase((test_case.recipe.*items).begin() + index);
        }));
  }
}

/// Later steps that use the result get the block or loop that the step was given.
void bypass_step(Steps& steps, size_t index) {
  const ir::Step gone = steps[index];
  steps.erase(steps.begin() + index);
  const ir::Node& subject = gone.arguments[0];
  for (ir::Step& step : steps) {
    rewrite_step(step, [&](const ir::Node& node) {
      const bool is_result = node.is(Op::Var) && node.name() == gone.result;
      return is_result || (node.is(Op::Item) && node[0].same(subject)) ? subject : node;
    });
  }
}

/// Simpler forms of one argument: a smaller number or a shorter list, at any depth.
ir::Nodes simpler_arguments(const ir::Node& argument) {
  ir::Nodes simpler;
  if (argument.is(Op::IntConst) && argument.integer() > 1) {
    for (const int64_t value : simpler_numbers(argument.integer())) {
      simpler.push_back(ir::constant(argument.type(), value));
    }
  }
  const ir::Nodes& items = argument.operands();
  for (size_t index = 0; index < items.size(); ++index) {
    if (argument.is(Op::List) && items.size() > 2) {
      ir::Nodes fewer = items;
      fewer.erase(fewer.begin() + index);
      simpler.push_back(ir::list(std::move(fewer)));
    }
    for (const ir::Node& item : simpler_arguments(items[index])) {
      simpler.push_back(argument.with_operand(index, item));
    }
  }
  return simpler;
}

Steps simpler_steps(const ir::Step& step) {
  Steps simpler;
  for (size_t index = 0; index < step.keywords.size(); ++index) {
    ir::Nodes& keywords = simpler.emplace_back(step).keywords;
    keywords.erase(keywords.begin() + index);
  }
  // Only these take any number of arguments.
  const bool is_variadic = step.name == "reorder" || step.name == "fuse" || step.name == "merge";
  for (const ir::Node& arguments : simpler_arguments(ir::list(step.arguments))) {
    if (is_variadic || arguments.operands().size() == step.arguments.size()) {
      simpler.emplace_back(step).arguments = arguments.operands();
    }
  }
  for (size_t index = 0; index < step.keywords.size(); ++index) {
    for (const ir::Node& keyword : simpler_arguments(step.keywords[index])) {
      simpler.emplace_back(step).keywords[index] = keyword;
    }
  }
  return simpler;
}

} // namespace

Edits drop_options(const Subject& subject) {
  const ir::Recipe& recipe = subject.test_case.recipe;
  Edits edits;
  if (recipe.opt_level) {
    edits.push_back(
        change_case(0, [](corpus::Case& test_case) { test_case.recipe.opt_level = {}; }));
  }
  if (recipe.llvm_opt_level) {
    edits.push_back(
        change_case(1, [](corpus::Case& test_case) { test_case.recipe.llvm_opt_level = {}; }));
  }
  if (!recipe.mcpu.empty()) {
    edits.push_back(change_case(2, [](corpus::Case& test_case) { test_case.recipe.mcpu.clear(); }));
  }
  erase_each(recipe, &ir::Recipe::mattr, ir::hash_text("mattr"), edits);
  erase_each(recipe, &ir::Recipe::config, ir::hash_text("config"), edits);
  erase_each(recipe, &ir::Recipe::disabled_passes, ir::hash_text("disabled"), edits);
  erase_each(recipe, &ir::Recipe::passes, ir::hash_text("passes"), edits);
  return edits;
}

Edits delete_steps(const Subject& subject) {
  Edits edits;
  for (const ir::Step& step : subject.test_case.recipe.schedule) {
    if (!is_query(step)) {
      edits.push_back(change_case(step_key(step), [step](corpus::Case& test_case) {
        bool is_found = false;
        erase_steps(test_case.recipe.schedule, [&](const ir::Step& other) {
          return other == step && !std::exchange(is_found, true);
        });
      }));
    }
  }
  std::ranges::reverse(edits);
  return edits;
}

Edits delete_unused_queries(const Subject& subject) {
  const Steps& steps = subject.test_case.recipe.schedule;
  Steps needed;
  Edits edits;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (!is_query(*step) || std::ranges::any_of(needed, [&](const ir::Step& later) {
          return step_mentions(later, step->result);
        })) {
      needed.push_back(*step);
      continue;
    }
    edits.push_back(change_case(step_key(*step), [unused = *step](corpus::Case& test_case) {
      erase_steps(test_case.recipe.schedule,
                  [&](const ir::Step& other) { return other == unused; });
    }));
  }
  return edits;
}

Edits simplify_steps(const Subject& subject) {
  Edits edits;
  for (Steps ir::Recipe::* const list : {&ir::Recipe::schedule, &ir::Recipe::passes}) {
    const Steps& steps = subject.test_case.recipe.*list;
    for (size_t index = 0; index < steps.size(); ++index) {
      const ir::Step& step = steps[index];
      const bool is_used = std::ranges::any_of(
          steps, [&](const ir::Step& later) { return step_mentions(later, step.result); });
      if (is_used && !is_query(step) && !step.arguments.empty()) {
        edits.push_back(change_case(step_key(step), [=](corpus::Case& test_case) {
          bypass_step(test_case.recipe.*list, index);
        }));
      }
      for (const ir::Step& simpler : simpler_steps(step)) {
        const uint64_t form =
            ir::list({ir::list(simpler.arguments), ir::list(simpler.keywords)}).hash();
        edits.push_back(change_case(step_key(step) + form, [=](corpus::Case& test_case) {
          (test_case.recipe.*list)[index] = simpler;
        }));
      }
    }
  }
  return edits;
}

} // namespace tirade::minimizer
