#include "oracles/reference/arguments.h"

#include "compiler/ir/graph/views.h"
#include "compiler/ir/scopes.h"
#include "oracles/reference/conversions.h"
#include "oracles/reference/inputs.h"

#include <fmt/core.h>

namespace tirade::reference {
namespace {

using ir::Op;

ir::Type parameter_type(const ir::Node& param) {
  return param.is(Op::Buffer) ? ir::Buffer::of(param).element_type() : param.type();
}

/// The least value of its one symbol for which an extent such as `2 * n + 1` reaches `wanted`.
void solve_extent(const ir::Node& extent, int64_t wanted, ir::Substitution& symbols) {
  const ir::Node open = ir::substitute(extent, symbols);
  const ir::Nodes unknown = ir::free_names(open);
  if (unknown.size() != 1 || !unknown[0].is(Op::Var) || !unknown[0].type().is_integer()) {
    return;
  }
  const auto constant = [&](int64_t value) { return ir::constant(unknown[0].type(), value); };
  int64_t low = 0;
  for (int64_t high = ir::Tensor::kMaxBytes; low < high;) {
    const int64_t middle = (low + high) / 2;
    const ir::Node value = evaluate(ir::substitute(open, {{unknown[0].name(), constant(middle)}}));
    if (value && value.integer() < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  symbols.emplace(unknown[0].name(), constant(low));
}

ir::Tensor converted_exactly(const ir::Tensor& given, const ir::Node& param) {
  const ir::Type from = given.type();
  const ir::Type to = parameter_type(param).element();
  const bool is_lone_number = given.size() == 1 && argument_shape(param).empty();
  ir::Tensor tensor(to, is_lone_number ? std::vector<int64_t>{} : given.shape());
  // NumPy has no bfloat16, so people keep its bits in uint16.
  if (from == to || (from == ir::kUInt16 && to == ir::kBFloat16)) {
    std::ranges::copy(given.bytes(), tensor.bytes().begin());
    return tensor;
  }
  for (size_t index = 0; index < given.size(); ++index) {
    Value value;
    const Event event =
        convert(from, to, decode_at(from, &given.bytes()[index * from.bytes()]), value);
    tensor.set_integer(index, static_cast<int64_t>(encode(to, value)));
    if (event != Event::None || tensor.real(index) != given.real(index)) {
      throw ir::InputError(fmt::format("{} takes {}, which cannot hold the {} value {}",
                                       ir::defined_name(param).text(), ir::to_string(to),
                                       ir::to_string(from), given.real(index)));
    }
  }
  return tensor;
}

} // namespace

ir::Nodes argument_shape(const ir::Node& param) {
  ir::Nodes shape = param.is(Op::Buffer) ? ir::Buffer::of(param).shape : ir::Nodes{};
  if (parameter_type(param).is_vector()) {
    shape.push_back(ir::int32(parameter_type(param).lanes));
  }
  return shape;
}

std::optional<ir::Tensor> blank_argument(const ir::Node& param, const ir::Substitution& symbols) {
  std::vector<int64_t> shape;
  for (const ir::Node& extent : argument_shape(param)) {
    const ir::Node value = evaluate(ir::substitute(extent, symbols));
    if (!value || !value.is(Op::IntConst) || value.integer() < 0) {
      return std::nullopt;
    }
    shape.push_back(value.integer());
  }
  const ir::Type type = parameter_type(param);
  return ir::Tensor(type.is_number() ? type.element() : ir::kInt64, std::move(shape));
}

void learn_symbols(const ir::Node& param, const ir::Tensor& argument, ir::Substitution& symbols) {
  if (param.is(Op::Var) && param.type().is_integer() && argument.size() == 1) {
    symbols.emplace(param.name(), ir::constant(param.type(), argument.integer(0)));
  }
  const ir::Nodes shape = argument_shape(param);
  for (size_t axis = 0; axis < std::min(shape.size(), argument.shape().size()); ++axis) {
    if (shape[axis].is(Op::Var)) {
      symbols.emplace(shape[axis].name(), ir::constant(shape[axis].type(), argument.shape()[axis]));
    }
  }
}

ir::Arguments complete_arguments(const ir::Node& function,
                                 std::span<const std::optional<ir::Tensor>> given,
                                 const ir::Arguments& fallback) {
  const ir::Nodes params = ir::graph::parameters_of(function);
  ir::ensure(given.size() == params.size(), "given-argument-count");
  ir::Arguments arguments(params.size());
  ir::Substitution symbols;
  for (size_t index = 0; index < params.size(); ++index) {
    if (given[index]) {
      arguments[index] = converted_exactly(*given[index], params[index]);
      learn_symbols(params[index], arguments[index], symbols);
    }
  }
  for (size_t index = 0; index < params.size(); ++index) {
    const ir::Nodes shape = argument_shape(params[index]);
    for (size_t axis = 0; axis < std::min(shape.size(), arguments[index].shape().size()); ++axis) {
      solve_extent(shape[axis], arguments[index].shape()[axis], symbols);
    }
  }
  const bool has_fallback = fallback.size() == params.size();
  for (size_t index = 0; has_fallback && index < params.size(); ++index) {
    learn_symbols(params[index], fallback[index], symbols);
  }
  for (size_t index = 0; index < params.size(); ++index) {
    const ir::Node& param = params[index];
    if (given[index]) {
      continue;
    }
    const std::optional<ir::Tensor> blank = blank_argument(param, symbols);
    const bool is_symbol = param.is(Op::Var) && symbols.contains(param.name());
    if (!blank || (param.is(Op::Var) && !is_symbol && !has_fallback)) {
      throw ir::InputError(
          fmt::format("the inputs do not determine {}", ir::defined_name(param).text()));
    }
    const bool fits = has_fallback && fallback[index].shape() == blank->shape();
    arguments[index] = fits ? fallback[index] : *blank;
    if (is_symbol) {
      arguments[index].set_integer(0, symbols.at(param.name()).integer());
    }
  }
  return arguments;
}

} // namespace tirade::reference
