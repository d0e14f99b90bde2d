#pragma once

#include "compiler/ir/tensor.h"
#include "oracles/reference/value.h"

#include <utility>
#include <vector>

namespace tirade::reference::graph {

using Shape = std::vector<int64_t>;
using Index = std::vector<int64_t>;
using Axes = std::vector<size_t>;
/// Positions in an array's `values`.
using Places = std::vector<size_t>;

/// A tensor whose elements carry their radius and trust.
struct Array {
  ir::Type dtype;
  Shape shape;
  std::vector<Value> values = {};
  /// It is a sum of tensors or a product of matrices, over which a pass may distribute a product.
  bool is_sum = false;

  size_t rank() const { return shape.size(); }
  size_t place_of(const Index& index) const;
  const Value& at(const Index& index) const { return values[place_of(index)]; }
  /// The element that broadcasting puts at this index of a larger array.
  size_t broadcast_place(const Index& index) const;
  bool contains(const Index& index) const;
};

Array array_of(const ir::Tensor& tensor);
Array vector_of(const std::vector<int64_t>& integers);
ir::Tensor natural_tensor(const Array& array);

int64_t element_count(const Shape& shape);
Shape broadcast_shape(const Shape& a, const Shape& b);
/// `shape[begin:end]`, and two of those joined.
Shape part(const Shape& shape, size_t begin, size_t end = SIZE_MAX);
Shape joined(Shape head, const Shape& tail);
/// The remainder that has the divisor's sign.
inline int64_t modulo(int64_t a, int64_t b) { return (a % b + b) % b; }

/// Steps to the next index in row-major order, and says whether there is one.
bool step_index(Index& index, const Shape& shape);

template <class Visit> void for_each_index(const Shape& shape, const Visit& visit) {
  Index index(shape.size());
  for (bool more = element_count(shape) != 0; more; more = step_index(index, shape)) {
    visit(std::as_const(index));
  }
}

template <class Element>
Array tabulate(ir::Type dtype, const Shape& shape, const Element& element) {
  Array array{dtype, shape};
  array.values.reserve(element_count(shape));
  for_each_index(shape, [&](const Index& index) { array.values.push_back(element(index)); });
  return array;
}

/// For each index into the other axes, in row-major order, the places that `axes` run through.
std::vector<Places> lanes_along(const Shape& shape, const Axes& axes);

} // namespace tirade::reference::graph
