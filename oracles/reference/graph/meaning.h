#pragma once

#include "compiler/ir/graph/operators.h"
#include "oracles/reference/graph/array.h"
#include "oracles/reference/graph/number.h"

// What each graph operator computes, as a plain loop. A meaning may take for granted that the use
// is well-typed, but works out its result's shape for itself: it is a check on the type rule.
namespace tirade::reference::graph {

struct Closure;

/// A value of a graph.
struct Datum {
  enum class Kind : uint8_t { Tensor, Shape, Scalar, Tuple, Function };

  Datum() = default;
  Datum(Array value, Kind kind = Kind::Tensor)
      : kind(kind), array(std::make_shared<Array>(std::move(value))) {}
  explicit Datum(std::vector<Datum> parts) : fields(std::move(parts)) {}

  Kind kind = Kind::Tuple;
  std::shared_ptr<Array> array; ///< Of a shape, its extents; of a scalar, rank 0.
  std::vector<Datum> fields;
  std::shared_ptr<const Closure> closure;
};

using Data = std::vector<Datum>;

/// One use of an operator. Its attributes are constants, and `values` has its other operands.
struct Use : ir::graph::Apply {
  Data values;
  Run& run;
  ir::Node type = {}; ///< Of the result, by the type rule.

  bool is(std::string_view name) const { return op->name.text() == name; }
  bool mentions(std::string_view word) const { return op->name.text().contains(word); }
  const Array& tensor(size_t position) const { return *values[position].array; }
  const Data& tensors(size_t position) const { return values[position].fields; }
  /// A shape, or a tensor that decides the result's shape.
  Shape shape(size_t position) const;

  size_t axis(std::string_view parameter, size_t rank) const {
    return modulo(integer(parameter), static_cast<int64_t>(rank));
  }
  /// All of them for `None`.
  Axes axes(std::string_view parameter, size_t rank) const;
  double scalar(std::string_view parameter) const;
  /// The attribute as an element of this type.
  Number literal(std::string_view parameter, ir::Type dtype) const;

  Number number(const Array& array, size_t place) const {
    return {&run, array.dtype, array.values[place]};
  }
  Number number(const Array& array, const Index& index) const {
    return number(array, array.broadcast_place(index));
  }
  Number whole(int64_t value, ir::Type dtype) const {
    return Number{&run, ir::kInt64, {value}}.as(dtype);
  }
};

struct Meaning {
  std::string name;
  std::function<Datum(const Use&)> compute;
};

using Meanings = std::vector<Meaning>;

Meanings elementwise_meanings();
Meanings creation_meanings();
Meanings layout_meanings();
Meanings indexing_meanings();
Meanings reduction_meanings();
Meanings ordering_meanings();
Meanings contraction_meanings();
Meanings normalization_meanings();
Meanings window_meanings();
Meanings sampling_meanings();

/// Null for an operator that has an expansion instead.
const Meaning* find_meaning(ir::Name name);

// Shared between the meanings.
using Numbers = std::vector<Number>;
Numbers numbers_at(const Use& use, const Array& array, const Places& places);
/// `op` over all of them, of which there is at least one.
Number fold(ir::Op op, const Numbers& numbers);
Number variance_of(const Numbers& numbers, const Number& mean);
Numbers softmax_of(const Numbers& given);
/// The shape that reducing over the axes leaves, with regard to `keepdims`.
Shape reduced_shape(const Use& use, const Axes& axes);
/// Axis `i` of the result is axis `axes[i]` of the array.
Array permuted(const Array& array, const Axes& axes);
/// From one order of the axes' letters to another.
Array in_layout(const Array& array, std::string_view from, std::string_view to);
/// N, C and the spatial letters of an image of this rank.
std::string plain_layout(size_t rank, const char* leading = "NC");
/// The value of an integer expression, given those of its variables.
int64_t integer_value(Run& run, const ir::Node& expression,
                      const std::function<int64_t(ir::Name)>& variable);

} // namespace tirade::reference::graph
