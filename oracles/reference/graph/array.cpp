#include "oracles/reference/graph/array.h"

#include "oracles/reference/conversions.h"

namespace tirade::reference::graph {
namespace {

/// The places of the elements whose index is zero on all other axes.
Places places_along(const Shape& shape, const Axes& axes) {
  Places places = {0};
  for (const size_t axis : axes) {
    const int64_t stride = element_count(part(shape, axis + 1));
    Places longer;
    for (const size_t place : places) {
      for (int64_t position = 0; position < shape[axis]; ++position) {
        longer.push_back(place + position * stride);
      }
    }
    places = std::move(longer);
  }
  return places;
}

} // namespace

size_t Array::place_of(const Index& index) const {
  size_t place = 0;
  for (size_t axis = 0; axis < rank(); ++axis) {
    place = place * shape[axis] + index[axis];
  }
  return place;
}

size_t Array::broadcast_place(const Index& index) const {
  size_t place = 0;
  for (size_t axis = 0; axis < rank(); ++axis) {
    place = place * shape[axis] + (shape[axis] == 1 ? 0 : index[index.size() - rank() + axis]);
  }
  return place;
}

bool Array::contains(const Index& index) const {
  return std::ranges::equal(index, shape, [](int64_t position, int64_t extent) {
    return position >= 0 && position < extent;
  });
}

Array array_of(const ir::Tensor& tensor) {
  Array array{tensor.type(), tensor.shape()};
  array.values.reserve(tensor.size());
  for (size_t place = 0; place < tensor.size(); ++place) {
    array.values.push_back(decode_at(array.dtype, &tensor.bytes()[place * array.dtype.bytes()]));
  }
  return array;
}

Array vector_of(const std::vector<int64_t>& integers) {
  return tabulate(ir::kInt64, {std::ssize(integers)},
                  [&](const Index& index) { return Value{integers[index[0]]}; });
}

ir::Tensor natural_tensor(const Array& array) {
  ir::Tensor tensor(array.dtype, array.shape);
  for (size_t place = 0; place < array.values.size(); ++place) {
    tensor.set_integer(place, static_cast<int64_t>(encode(array.dtype, array.values[place])));
  }
  return tensor;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    count *= extent;
  }
  return count;
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) {
    return broadcast_shape(b, a);
  }
  Shape shape = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& extent = shape[a.size() - b.size() + axis];
    extent = extent == 1 ? b[axis] : extent;
  }
  return shape;
}

Shape part(const Shape& shape, size_t begin, size_t end) {
  const auto extents = std::span(shape).first(std::min(end, shape.size())).subspan(begin);
  return {extents.begin(), extents.end()};
}

Shape joined(Shape head, const Shape& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

bool step_index(Index& index, const Shape& shape) {
  for (size_t axis = shape.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < shape[axis]) {
      return true;
    }
  }
  return false;
}

std::vector<Places> lanes_along(const Shape& shape, const Axes& axes) {
  Axes others;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      others.push_back(axis);
    }
  }
  const Places first = places_along(shape, axes);
  std::vector<Places> lanes;
  for (const size_t start : places_along(shape, others)) {
    for (size_t& place : lanes.emplace_back(first)) {
      place += start;
    }
  }
  return lanes;
}

} // namespace tirade::reference::graph
