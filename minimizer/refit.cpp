#include "minimizer/refit.h"

#include "oracles/reference/arguments.h"

#include <algorithm>
#include <unordered_set>

namespace tirade::minimizer {
namespace {

using ir::Op;

/// Where the same indices lie in `from`, going round if they are past its end.
size_t matching_element(const ir::Tensor& from, const ir::Tensor& to, size_t index) {
  if (from.shape().size() != to.shape().size()) {
    return index % from.size();
  }
  size_t place = 0;
  size_t stride = 1;
  for (size_t axis = to.shape().size(); axis-- > 0; index /= to.shape()[axis]) {
    place += index % to.shape()[axis] % from.shape()[axis] * stride;
    stride *= from.shape()[axis];
  }
  return place;
}

void copy_elements(const ir::Tensor& from, ir::Tensor& to) {
  for (size_t index = 0; from.size() > 0 && index < to.size(); ++index) {
    const size_t place = matching_element(from, to, index);
    if (to.type().is_float()) {
      to.set_real(index, from.real(place));
    } else if (!from.type().is_float()) {
      to.set_integer(index, from.integer(place));
    } else if (const double value = from.real(place); value > -0x1p62 && value < 0x1p62) {
      to.set_integer(index, static_cast<int64_t>(value));
    }
  }
}

std::unordered_set<ir::Name> block_names(const ir::Node& function) {
  std::unordered_set<ir::Name> names;
  ir::walk(function, [&](const ir::Node& node) {
    if (node.is(Op::Block)) {
      names.insert(node.name());
    }
  });
  return names;
}

} // namespace

ir::Substitution symbol_values(const ir::Node& function, const ir::Arguments& arguments) {
  const ir::Nodes params = ir::Function::of(function).params;
  ir::Substitution symbols;
  for (size_t index = 0; index < params.size(); ++index) {
    reference::learn_symbols(params[index], arguments[index], symbols);
  }
  return symbols;
}

void refit_inputs(corpus::Case& test_case) {
  const ir::Nodes params = ir::Function::of(test_case.function).params;
  for (ir::Arguments& arguments : test_case.inputs) {
    const ir::Substitution symbols = symbol_values(test_case.function, arguments);
    for (size_t index = 0; index < params.size(); ++index) {
      std::optional<ir::Tensor> fitted = reference::blank_argument(params[index], symbols);
      ir::Tensor& argument = arguments[index];
      if (fitted && (fitted->type() != argument.type() || fitted->shape() != argument.shape())) {
        copy_elements(argument, *fitted);
        argument = std::move(*fitted);
      }
    }
  }
}

void add_parameter(corpus::Case& test_case, const ir::Buffer& buffer, const ir::Tensor& value,
                   bool is_first) {
  ir::Function function = ir::Function::of(test_case.function);
  const std::ptrdiff_t place = is_first ? 0 : std::ssize(function.params);
  function.params.insert(function.params.begin() + place, buffer.node());
  test_case.function = function.node();
  for (ir::Arguments& arguments : test_case.inputs) {
    arguments.insert(arguments.begin() + place, value);
  }
}

void erase_parameter(corpus::Case& test_case, ir::Name name) {
  ir::Function function = ir::Function::of(test_case.function);
  const auto found = std::ranges::find(function.params, name, ir::defined_name);
  if (found == function.params.end()) {
    return;
  }
  for (ir::Arguments& arguments : test_case.inputs) {
    arguments.erase(arguments.begin() + (found - function.params.begin()));
  }
  function.params.erase(found);
  test_case.function = function.node();
}

void refit_schedule(const ir::Node& before, corpus::Case& test_case) {
  std::unordered_set<ir::Name> gone = block_names(before);
  for (const ir::Name name : block_names(test_case.function)) {
    gone.erase(name);
  }
  erase_steps(test_case.recipe.schedule, [&](const ir::Step& step) {
    return std::ranges::any_of(step.arguments, [&](const ir::Node& argument) {
      return argument.is(Op::String) && gone.contains(argument.name());
    });
  });
}

void erase_steps(std::vector<ir::Step>& steps,
                 const std::function<bool(const ir::Step&)>& unwanted) {
  std::vector<ir::Name> lost;
  std::vector<ir::Step> kept;
  for (const ir::Step& step : steps) {
    if (!unwanted(step) &&
        std::ranges::none_of(lost, [&](ir::Name result) { return step_mentions(step, result); })) {
      kept.push_back(step);
    } else if (!step.result.empty()) {
      lost.push_back(step.result);
    }
  }
  steps = std::move(kept);
}

void rewrite_step(ir::Step& step, const std::function<ir::Node(const ir::Node&)>& change) {
  step.arguments = ir::rewrite(ir::list(step.arguments), change).operands();
  step.keywords = ir::rewrite(ir::list(step.keywords), change).operands();
}

bool step_mentions(const ir::Step& step, ir::Name result) {
  const auto mentions = [&](const ir::Node& node) { return ir::mentions(node, result); };
  return std::ranges::any_of(step.arguments, mentions) ||
         std::ranges::any_of(step.keywords, mentions);
}

} // namespace tirade::minimizer
