#include "minimizer/size.h"

#include "compiler/ir/hash.h"
#include "minimizer/edit.h"
#include "minimizer/minimizer.h"

#include <algorithm>
#include <cmath>

namespace tirade::minimizer {
namespace {

using ir::Op;

/// All of the recipe as one tree, so that it is measured as a function is.
ir::Node recipe_tree(const ir::Recipe& recipe) {
  ir::Nodes parts = recipe.config;
  for (const std::vector<ir::Step>* steps : {&recipe.schedule, &recipe.passes}) {
    for (const ir::Step& step : *steps) {
      ir::Nodes operands = step.arguments;
      operands.insert(operands.end(), step.keywords.begin(), step.keywords.end());
      parts.emplace_back(Op::Opaque, std::move(operands), step.name);
    }
  }
  const auto add_option = [&](ir::Name key, ir::Name value) {
    parts.push_back(ir::attr(key, ir::string_constant(value)));
  };
  for (const ir::Name name : recipe.disabled_passes) {
    add_option("disabled_pass", name);
  }
  for (const std::string& feature : recipe.mattr) {
    add_option("mattr", feature);
  }
  if (!recipe.mcpu.empty()) {
    add_option("mcpu", recipe.mcpu);
  }
  if (recipe.opt_level) {
    add_option("opt_level", std::to_string(*recipe.opt_level));
  }
  if (recipe.llvm_opt_level) {
    add_option("llvm_opt_level", std::to_string(*recipe.llvm_opt_level));
  }
  return ir::list(std::move(parts));
}

int64_t oddities_of(const ir::Node& node) {
  const ir::Type type = node.type().element();
  int64_t count = (node.is_verbatim() ? 1 : 0) + (is_out_of_order(node) ? 1 : 0) +
                  (node.is(Op::Var) ? 4 : 0) + node.type().lanes - 1;
  if (type.is_number() && type != ir::kInt32) {
    count += type == ir::kFloat32 || type.is_bool() ? 1 : 2;
  }
  if (node.is(Op::For)) {
    const ir::Loop loop = ir::Loop::of(node);
    count += (loop.kind == ir::LoopKind::Serial ? 0 : 1) + (ir::is_constant(loop.step, 1) ? 0 : 1);
  }
  return count;
}

/// Grows with the magnitude, but slowly enough that a sum of them cannot overflow.
uint64_t constant_cost(const ir::Node& node) {
  constexpr double kLinear = 0x1p20;
  const double value = node.is(Op::IntConst) ? static_cast<double>(node.integer()) : node.real();
  if (!std::isfinite(value)) {
    return uint64_t{1} << 24;
  }
  const double size = std::abs(value);
  const double cost = size <= kLinear ? size : kLinear + 4 * std::log2(size);
  return static_cast<uint64_t>(2 * cost) + (std::signbit(value) ? 1 : 0) +
         (value == std::trunc(value) ? 0 : 5);
}

void measure_nodes(const ir::Node& tree, Size& size) {
  ir::walk(tree, [&](const ir::Node& node) {
    size.lines += (ir::is_statement(node.op()) && !node.is(Op::Seq)) || node.is(Op::Axis) ? 1 : 0;
    size.oddities += oddities_of(node);
    size.constants += is_literal(node) ? constant_cost(node) : 0;
    if (node.is(Op::For)) {
      const int64_t extent = ir::as_integer(ir::Loop::of(node).extent()).value_or(0);
      size.iterations += std::clamp<int64_t>(extent, 0, int64_t{1} << 40);
    }
  });
}

double small_value(double value) {
  constexpr double kLargest = 9;
  if (std::abs(value) <= kLargest) {
    return std::round(value * 2) / 2;
  }
  return std::isfinite(value)
             ? std::copysign(1 + std::fmod(std::trunc(std::abs(value)), kLargest), value)
             : 1;
}

double filled_value(const ir::Tensor& tensor, size_t index, Filling filling) {
  const auto count = static_cast<double>(index % 100 + 1);
  switch (filling) {
  case Filling::Zeros: return 0;
  case Filling::Counting: return count;
  case Filling::CountingDown: return -count;
  case Filling::Small:
  case Filling::Anything: break;
  }
  return small_value(tensor.real(index));
}

void set_number(ir::Tensor& tensor, size_t index, double value) {
  if (tensor.type().is_float()) {
    tensor.set_real(index, value);
  } else {
    tensor.set_integer(index, static_cast<int64_t>(value));
  }
}

} // namespace

bool is_out_of_order(const ir::Node& node) {
  const auto weight = [](const ir::Node& operand) {
    return is_literal(operand) ? 0 : operand.size();
  };
  return ir::info(node.op()).commutative && weight(node[0]) < weight(node[1]);
}

ir::Tensor refilled(const ir::Tensor& tensor, Filling filling) {
  ir::Tensor result(tensor.type(), tensor.shape());
  for (size_t index = 0; index < result.size(); ++index) {
    set_number(result, index, filled_value(tensor, index, filling));
  }
  return result;
}

Filling filling_of(const ir::Tensor& tensor) {
  ir::Tensor wanted(tensor.type(), {});
  for (const Filling filling :
       {Filling::Zeros, Filling::Counting, Filling::CountingDown, Filling::Small}) {
    bool matches = true;
    for (size_t index = 0; matches && index < tensor.size(); ++index) {
      set_number(wanted, 0, filled_value(tensor, index, filling));
      matches = wanted.integer(0) == tensor.integer(index);
    }
    if (matches) {
      return filling;
    }
  }
  return Filling::Anything;
}

int64_t node_count(const corpus::Case& test_case) {
  return int64_t{test_case.function.size()} + recipe_tree(test_case.recipe).size() - 1;
}

Size size_of(const corpus::Case& test_case) {
  const ir::Recipe& recipe = test_case.recipe;
  Size size{std::ssize(recipe.schedule) + std::ssize(recipe.passes), node_count(test_case)};
  measure_nodes(test_case.function, size);
  measure_nodes(recipe_tree(recipe), size);
  for (const ir::Arguments& arguments : test_case.inputs) {
    ++size.input_elements;
    for (const ir::Tensor& tensor : arguments) {
      size.input_elements += static_cast<int64_t>(tensor.size());
      size.input_oddities += static_cast<int64_t>(filling_of(tensor));
    }
  }
  return size;
}

uint64_t fingerprint(const corpus::Case& test_case) {
  uint64_t hash = ir::mix_hash(test_case.function.hash(), recipe_tree(test_case.recipe).hash());
  for (const ir::Arguments& arguments : test_case.inputs) {
    for (const ir::Tensor& tensor : arguments) {
      const std::span bytes = tensor.bytes();
      hash = ir::mix_hash(hash, std::hash<std::string_view>()(
                                    {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    }
  }
  return hash;
}

} // namespace tirade::minimizer
