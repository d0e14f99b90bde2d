#include "tests/graph/samples.h"

#include "compiler/ir/graph/types.h"
#include "compiler/ir/hash.h"
#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::testing {
namespace {

using namespace ir;
using graph::Kind;
using Shape = std::vector<int64_t>;

bool is_among(Name name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name.text()) != 0;
}

/// Draws operands. Tensors are `Constant`s, until `as_sample` makes parameters of them.
class Sampler {
public:
  Sampler(const graph::Operator& op, uint64_t seed)
      : op_(op), state_(mix_hash(op.name.hash(), seed)) {}

  int64_t between(int64_t low, int64_t high) {
    state_ = mix_hash(state_, 1);
    return low + static_cast<int64_t>(state_ % (high - low + 1));
  }

  Nodes fresh_operands() {
    do {
      dtype_ = any_dtype();
    } while (!in_domain(dtype_,
                        is_among(op_.parameters[0].name, {"condition"}) ? kNumbers : op_.domain));
    const std::optional<size_t> layout =
        op_.position_of(op_.position_of("layout") ? "layout" : "data_layout");
    const bool is_image = layout || op_.position_of("Input") || op_.position_of("query");
    last_.resize(layout     ? op_.parameters[*layout].fallback.name().text().size()
                 : is_image ? 4
                            : between(0, 4));
    std::ranges::generate(last_, [&] { return extent(); });
    first_ = last_;
    Nodes operands;
    for (const graph::Parameter& parameter : op_.parameters) {
      const bool is_left_out = parameter.fallback && between(0, 4) != 0;
      operands.push_back(is_left_out ? parameter.fallback : operand(parameter));
    }
    return operands;
  }

  Node operand(const graph::Parameter& parameter) {
    const auto rank = std::ssize(first_);
    switch (parameter.kind) {
    case Kind::Tensor: return tensor(parameter);
    case Kind::Tensors:
      return graph::tuple(several(between(1, 3), [&] { return tensor(parameter); }));
    case Kind::Shape:
      return graph::shape(parameter.name == "size" ? several(std::max<int64_t>(rank - 2, 2),
                                                             [&] { return int64(between(1, 7)); })
                                                   : graph::integers(related_shape()));
    case Kind::Scalar: return scalar(parameter.name);
    case Kind::Int: return int64(between(0, 3));
    case Kind::Axis: return int64(between(-rank - 1, rank));
    case Kind::Axes:
      return list(several(between(0, 1) == 0 ? rank : between(1, 2),
                          [&] { return int64(between(-rank, rank)); }));
    case Kind::IntOrInts:
      return between(0, 1) == 0 ? int64(between(1, 3)) : integer_list(parameter.name);
    case Kind::Scalars:
    case Kind::Ints: return integer_list(parameter.name);
    case Kind::Float: return fraction(is_among(parameter.name, {"cubic_alpha"}) ? -1 : 1);
    case Kind::Floats: return list(several(2 * rank - 4, [&] { return fraction(1); }));
    case Kind::Bool: return boolean(between(0, 1) == 0);
    case Kind::Dtype: return string_constant(to_string(between(0, 1) == 0 ? dtype_ : any_dtype()));
    case Kind::Text: return string_constant(text(parameter));
    case Kind::IndexMap: return index_map();
    }
    return {};
  }

private:
  template <class T> T one_of(const std::vector<T>& items) {
    return items[between(0, std::ssize(items) - 1)];
  }

  static Nodes several(int64_t count, const std::function<Node()>& make) {
    Nodes nodes(std::max<int64_t>(count, 0));
    std::ranges::generate(nodes, make);
    return nodes;
  }

  Type any_dtype() {
    return one_of<Type>({kFloat32, kFloat32, kFloat32, kFloat16, kFloat64, kInt32, kInt64, kInt8,
                         kInt16, kUInt8, kUInt32, kBool});
  }
  int64_t extent() { return one_of<int64_t>({1, 2, 2, 3, 3, 4, 4, 5, 2, 3, 4, between(0, 6)}); }
  Node fraction(double sign) {
    return real_constant(kFloat64, sign * one_of<double>({0.1, 0.25, 0.5, 0.7, 1}));
  }

  Node scalar(Name name) {
    const bool is_real =
        is_among(name, {"scale", "alpha", "beta"}) || (dtype_.is_float() && between(0, 1) == 0);
    return is_real ? fraction(2) : int64(between(dtype_.is_signed() ? -2 : 0, 5));
  }

  Node integer_list(Name name) {
    const auto rank = std::ssize(first_);
    const bool may_be_negative =
        is_among(name, {"begin", "end", "pad_width", "pad_before", "strides"}) &&
        between(0, 1) == 0;
    const int64_t low = may_be_negative                                  ? -3
                        : name.text().contains("pad") || name == "begin" ? 0
                                                                         : 1;
    const int64_t high = name == "end" ? 6 : between(1, 3);
    const int64_t count = name == "padding"     ? one_of<int64_t>({rank - 2, 2 * rank - 4})
                          : name == "pad_width" ? 2 * rank
                          : op_.position_of("layout") || op_.position_of("dilation")
                              ? rank - 2
                              : one_of<int64_t>({1, rank, rank});
    return list(several(count, [&] { return int64(between(low, high)); }));
  }

  Name text(const graph::Parameter& parameter) {
    if (!parameter.choices.empty()) {
      return one_of(parameter.choices);
    }
    if (parameter.name == "subscripts") {
      return one_of<Name>({"ij,jk->ik", "ij,kj", "ii->i", "ii", "ijk->kj", "...i,...i->...",
                           "i...->...i", "i,j,j->i", "ba", "bij,bjk->bki"});
    }
    std::string layout =
        parameter.fallback.is(Op::String) ? parameter.fallback.name().string() : "";
    if (!layout.empty()) {
      std::rotate(layout.begin() + (layout[0] == 'N' ? 1 : 0), layout.begin() + 2, layout.end());
    }
    return layout;
  }

  Node index_map() {
    Nodes variables;
    Nodes indices;
    for (size_t axis = 0; axis < first_.size(); ++axis) {
      const Node index = variables.emplace_back(variable("i" + std::to_string(axis), kInt64));
      const int64_t factor = between(0, 2) == 0 ? between(2, 4) : 1;
      indices.insert(indices.begin() + between(0, std::ssize(indices)),
                     factor == 1 ? index : floordiv(index, factor));
      if (factor != 1) {
        indices.push_back(floormod(index, factor));
      }
    }
    return {Op::Lambda, {list(variables), list(indices)}};
  }

  Shape related_shape() {
    Shape shape = between(0, 1) == 0 ? last_ : first_;
    switch (between(0, 8)) {
    case 0: return last_ = {first_.empty() ? 1 : one_of(first_)};
    case 1: return last_ = {shape.begin() + between(0, std::ssize(shape)), shape.end()};
    case 2: std::ranges::generate(shape, [&] { return extent(); }); break;
    case 3: shape.insert(shape.begin(), extent()); break;
    case 4:
      std::ranges::transform(shape, shape.begin(),
                             [&](int64_t old) { return between(0, 1) == 0 ? 1 : old; });
      break;
    case 5: std::ranges::reverse(shape); break;
    default: return last_;
    }
    return last_ = shape;
  }

  Node tensor(const graph::Parameter& parameter) {
    const bool is_first = &parameter == op_.parameters.data();
    const bool is_index =
        is_among(parameter.name, {"indices", "targets", "seq_lengths", "begin", "end", "strides"});
    Type dtype = is_index ? one_of<Type>({kInt64, kInt64, kInt32}) : dtype_;
    dtype = is_among(parameter.name, {"condition", "mask"}) ? kBool
            : parameter.name == "zero_point"                ? kInt8
            : parameter.name == "scale"                     ? kFloat32
                                                            : dtype;
    Tensor value(dtype, is_first && parameter.kind == Kind::Tensor ? first_ : related_shape());
    const int64_t high = is_index ? between(0, 3) : one_of<int64_t>({3, 9, 9});
    const int64_t low = is_index || dtype.is_unsigned() || dtype.is_bool() ? 0
                        : between(0, 2) == 0                               ? 1
                                                                           : -high;
    const double step = one_of<double>({0.1, 0.25, 0.7});
    for (size_t index = 0; index < value.size(); ++index) {
      if (dtype.is_float()) {
        value.set_real(index, static_cast<double>(between(low, high)) * step);
      } else {
        value.set_integer(index, between(low, dtype.is_bool() ? 1 : high));
      }
    }
    return graph::tensor_constant(std::move(value));
  }

  const graph::Operator& op_;
  uint64_t state_;
  Type dtype_;
  Shape first_, last_;
};

std::optional<Sample> as_sample(graph::Apply call) {
  if (const graph::Typed type = graph::Types().type_of(call.node()); !type || type->is(Op::None)) {
    return std::nullopt;
  }
  graph::Graph main;
  Arguments arguments;
  for (Node& operand : call.operands) {
    operand = rewrite(operand, [&](const Node& node) {
      if (!node.is(Op::Constant)) {
        return node;
      }
      const Node name = graph::value_name("x" + std::to_string(arguments.size()));
      const Tensor& value = arguments.emplace_back(node.tensor());
      main.params.push_back(
          graph::Param{name, graph::tensor_type(value.type(), value.shape())}.node());
      return name;
    });
  }
  main.body = graph::Scope{{}, call.node()}.node();
  const Node module = graph::Module{{main.node()}}.node();
  reference::Execution expected = reference::execute(module, arguments);
  if (expected.status != reference::Status::Finished) {
    return std::nullopt;
  }
  return Sample{call, module, arguments, expected};
}

size_t promised_elements(const Sample& sample) {
  size_t count = 0;
  for (const reference::Outcome& result : sample.expected.results) {
    count += result.certainty.empty()
                 ? result.value.size()
                 : std::ranges::count(result.certainty, reference::Certainty::Promised);
  }
  return count;
}

} // namespace

std::optional<Sample> sample_of(const graph::Operator& op, uint64_t seed) {
  constexpr int kAttempts = 50'000;
  Sampler sampler(op, seed);
  graph::Apply call{&op, {}};
  std::optional<Sample> sample;
  for (int attempt = 0; attempt < kAttempts && !(sample && promised_elements(*sample) > 0);
       ++attempt) {
    call.operands = sampler.fresh_operands();
    sample = as_sample(call);
  }
  // Most attributes are still at their defaults: change one operand at a time.
  for (size_t step = 0; sample && step < 2 * op.parameters.size(); ++step) {
    const size_t position = sampler.between(0, std::ssize(op.parameters) - 1);
    graph::Apply changed = call;
    changed.operands[position] = sampler.operand(op.parameters[position]);
    if (std::optional<Sample> other = as_sample(changed); other && promised_elements(*other) > 0) {
      sample = std::move(other);
      call = changed;
    }
  }
  return sample;
}

} // namespace tirade::testing
