#include "oracles/reference/graph/meaning.h"

#include "oracles/reference/integers.h"
#include <cmath>
#include <numbers>

namespace tirade::reference::graph {
namespace {

/// `full`, `ones`, `zeros`, and their forms that take the shape from a tensor.
Datum filled(const Use& use) {
  const bool is_like = use.mentions("like");
  const Number fill = use.mentions("full") ? use.number(use.tensor(1), size_t{0})
                                           : use.whole(use.mentions("ones") ? 1 : 0, ir::kInt64);
  const Number element = fill.as(use.dtype("dtype", is_like ? use.tensor(0).dtype : fill.type));
  return tabulate(element.type, is_like ? use.tensor(0).shape : use.shape(0),
                  [&](const Index&) { return element.value; });
}

Datum eye(const Use& use) {
  const bool is_like = use.mentions("like");
  const ir::Type dtype = use.dtype("dtype", is_like ? use.tensor(0).dtype : ir::kVoid);
  const Shape shape = is_like ? use.tensor(0).shape
                              : Shape{use.integer("n"), use.integer(use.has("m") ? "m" : "n")};
  return tabulate(dtype, shape, [&](const Index& index) {
    return use.whole(index[1] - index[0] == use.integer("k") ? 1 : 0, dtype).value;
  });
}

Datum triangle(const Use& use) {
  const Array& data = use.tensor(0);
  return tabulate(data.dtype, data.shape, [&](const Index& index) {
    const int64_t diagonal = index.back() - index[index.size() - 2];
    const bool is_kept =
        use.is("tril") ? diagonal <= use.integer("k") : diagonal >= use.integer("k");
    return is_kept ? data.at(index) : Value{};
  });
}

Datum whole_range(const Use& use) {
  const Wide start = use.has("end") ? use.integer("start") : 0;
  const Wide end = use.integer(use.has("end") ? "end" : "start");
  const Wide step = use.integer("step");
  Array range{use.dtype("dtype", ir::kInt64), {0}};
  for (Wide value = start; step > 0 ? value < end : value > end; value += step, ++range.shape[0]) {
    range.values.push_back(use.whole(static_cast<int64_t>(value), range.dtype).value);
  }
  return range;
}

Datum arange(const Use& use) {
  if (std::ranges::none_of(use.operands,
                           [](const ir::Node& node) { return node.type().is_float(); })) {
    return whole_range(use);
  }
  const double start = use.has("end") ? use.scalar("start") : 0;
  const double step = use.scalar("step");
  const double steps = (use.scalar(use.has("end") ? "end" : "start") - start) / step;
  const ir::Type dtype = use.dtype("dtype", ir::kFloat32);
  const Number zero = use.whole(0, dtype.is_float() ? dtype : ir::kFloat32);
  const Number first = zero.attribute(start);
  // NumPy takes the step to be the difference of the first two elements, once they are rounded.
  const Number stride =
      (first + zero.attribute(step)).widened(first.radius()) - zero.constant(start);
  if (std::abs(steps - std::round(steps)) < 1e-5 &&
      zero.constant(step).radius() + first.radius() != 0) {
    use.run.rely_on({.trust = Trust::Uncompared}, "a shape");
  }
  return tabulate(
      dtype, {steps > 0 ? static_cast<int64_t>(std::ceil(steps)) : 0}, [&](const Index& index) {
        Number element = (first + stride * static_cast<double>(index[0])).as(dtype);
        if (!dtype.is_float() && (start != std::trunc(start) || step != std::trunc(step))) {
          use.run.leave_open("fractional range of integers", element.value);
        }
        return element.value;
      });
}

Datum hamming_window(const Use& use) {
  const ir::Type dtype = use.dtype("dtype");
  const int64_t size = use.integer("window_size");
  const auto period = static_cast<double>(use.scalar("periodic") != 0 ? size : size - 1);
  return tabulate(dtype, {size}, [&](const Index& index) {
    const Number position = use.whole(index[0], dtype);
    if (size == 1) {
      return position.constant(1).value;
    }
    const Number wave =
        compute(ir::Op::Cos, position * position.attribute(2 * std::numbers::pi) / period);
    return (use.literal("alpha", dtype) - use.literal("beta", dtype) * wave).value;
  });
}

Datum one_hot(const Use& use) {
  const Array& indices = use.tensor(0);
  const size_t axis = use.axis("axis", indices.rank() + 1);
  const ir::Type dtype = use["on_value"].type();
  const Shape shape = joined(part(indices.shape, 0, axis),
                             joined({use.integer("depth")}, part(indices.shape, axis)));
  return tabulate(dtype, shape, [&](const Index& index) {
    const Value& hot = indices.at(joined(part(index, 0, axis), part(index, axis + 1)));
    Value element = use.literal(hot.bits == index[axis] ? "on_value" : "off_value", dtype).value;
    element.distrust(hot.trust);
    if (hot.bits == index[axis] - shape[axis]) {
      use.run.leave_open("negative index", element);
    }
    return element;
  });
}

Datum meshgrid(const Use& use) {
  const Data& vectors = use.tensors(0);
  const bool swaps = use.text("indexing") == "xy" && vectors.size() > 1;
  const auto axis_of = [&](size_t position) {
    return swaps && position < 2 ? 1 - position : position;
  };
  Shape shape(vectors.size());
  for (size_t position = 0; position < vectors.size(); ++position) {
    shape[axis_of(position)] = vectors[position].array->shape[0];
  }
  Data grids;
  for (size_t position = 0; position < vectors.size(); ++position) {
    const Array& vector = *vectors[position].array;
    grids.emplace_back(tabulate(vector.dtype, shape, [&](const Index& index) {
      return vector.values[index[axis_of(position)]];
    }));
  }
  return Datum(grids);
}

Datum tensor_to_shape(const Use& use) {
  const Shape extents = use.shape(0);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; })) {
    use.run.stop(Status::Undefined, "bad shape", "an extent is negative");
  }
  return {vector_of(extents), Datum::Kind::Shape};
}

} // namespace

Meanings creation_meanings() {
  return {
      {"full", filled},
      {"full_like", filled},
      {"ones", filled},
      {"ones_like", filled},
      {"zeros", filled},
      {"zeros_like", filled},
      {"eye", eye},
      {"eye_like", eye},
      {"tril", triangle},
      {"triu", triangle},
      {"arange", arange},
      {"hamming_window", hamming_window},
      {"one_hot", one_hot},
      {"meshgrid", meshgrid},
      {"tensor_to_shape", tensor_to_shape},
      {"shape_to_tensor", [](const Use& use) { return vector_of(use.shape(0)); }},
      {"shape_of",
       [](const Use& use) { return Datum(vector_of(use.tensor(0).shape), Datum::Kind::Shape); }},
      {"size",
       [](const Use& use) {
         return Array{ir::kInt64, {}, {{element_count(use.tensor(0).shape)}}};
       }},
  };
}

} // namespace tirade::reference::graph
