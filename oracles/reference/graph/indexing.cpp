#include "oracles/reference/graph/meaning.h"

#include "oracles/reference/integers.h"
#include <cmath>
#include <fmt/core.h>

namespace tirade::reference::graph {
namespace {

/// An element of the first operand, and how far the indices that chose it can be trusted.
struct Pick {
  Index index;
  Trust trust = Trust::Promised;

  void add(const Value& position) {
    index.push_back(position.bits);
    trust = std::max(trust, position.trust);
  }
};

using Picker = std::function<Pick(const Index&)>;

/// What a gather reads, or a scatter writes: one pick for each index into `shape`.
struct Selection {
  Shape shape;
  Picker pick;
};

size_t checked_place(const Use& use, const Pick& pick) {
  const Array& data = use.tensor(0);
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    if (pick.index[axis] < 0 || pick.index[axis] >= data.shape[axis]) {
      use.run.stop(Status::Undefined, "index out of range",
                   fmt::format("{} on an axis of extent {}", pick.index[axis], data.shape[axis]));
    }
  }
  return data.place_of(pick.index);
}

Value picked(const Use& use, const Pick& pick) {
  Value element = use.tensor(0).values[checked_place(use, pick)];
  element.distrust(pick.trust);
  return element;
}

Datum gather(const Use& use, const Selection& selection) {
  return tabulate(use.tensor(0).dtype, selection.shape,
                  [&](const Index& index) { return picked(use, selection.pick(index)); });
}

Number combined(std::string_view reduction, const Number& old, const Number& update) {
  if (reduction == "add" || reduction == "mean") {
    return reduction == "add" ? old + update : mean_of(old + update, 2);
  }
  if (reduction == "min" || reduction == "max") {
    return reduction == "min" ? least(old, update) : greatest(old, update);
  }
  return reduction == "mul" ? old * update : update;
}

Datum scatter(const Use& use, const Selection& selection, const Array& updates,
              std::string_view reduction) {
  Array result{use.tensor(0).dtype, use.tensor(0).shape, use.tensor(0).values};
  std::vector<bool> is_hit(result.values.size());
  Trust doubt = Trust::Promised;
  for_each_index(selection.shape, [&](const Index& index) {
    const Pick pick = selection.pick(index);
    const size_t place = checked_place(use, pick);
    Value element =
        combined(reduction, use.number(result, place), use.number(updates, index)).value;
    if (is_hit[place] && (reduction == "update" || reduction == "mean")) {
      use.run.leave_open("repeated index", element);
    }
    is_hit[place] = true;
    result.values[place] = element;
    doubt = std::max(doubt, pick.trust);
  });
  for (Value& element : result.values) {
    element.distrust(doubt);
  }
  return result;
}

/// Python's `[begin:end:step]` on each of the axes.
Selection sliced(const Use& use, const Axes& axes, const Shape& begins, const Shape& ends,
                 const Shape& steps) {
  Shape shape = use.tensor(0).shape;
  std::vector<Shape> positions(axes.size());
  for (size_t entry = 0; entry < axes.size(); ++entry) {
    const int64_t extent = shape[axes[entry]];
    const int64_t step = steps[entry];
    if (step == 0) {
      use.run.stop(Status::Undefined, "bad attribute", "a stride is zero");
    }
    const auto bound = [&](int64_t written) {
      return std::clamp<int64_t>(written < 0 ? written + extent : written, step < 0 ? -1 : 0,
                                 step < 0 ? extent - 1 : extent);
    };
    const int64_t end = bound(ends[entry]);
    for (Wide position = bound(begins[entry]); step > 0 ? position < end : position > end;
         position += step) {
      positions[entry].push_back(static_cast<int64_t>(position));
    }
    shape[axes[entry]] = std::ssize(positions[entry]);
  }
  return {shape, [axes, positions](const Index& index) {
            Pick pick{index};
            for (size_t entry = 0; entry < axes.size(); ++entry) {
              pick.index[axes[entry]] = positions[entry][index[axes[entry]]];
            }
            return pick;
          }};
}

Datum strided_slice(const Use& use) {
  const Shape& shape = use.tensor(0).shape;
  const Axes axes = use.axes("axes", shape.size());
  const Shape begins = use.integers("begin");
  const Shape ends = use.integers("end");
  const Shape steps = use.has("strides") ? use.integers("strides") : Shape(axes.size(), 1);
  for (size_t entry = 0; use.flag("assume_inbound") && entry < axes.size(); ++entry) {
    const auto [low, high] = steps[entry] > 0 ? std::pair(begins[entry], ends[entry])
                                              : std::pair(ends[entry], begins[entry]);
    if (low < 0 || low > high || high > shape[axes[entry]] - (steps[entry] > 0 ? 0 : 1)) {
      use.run.stop(Status::Undefined, "index out of range", "the slice is assumed to be in bounds");
    }
  }
  return gather(use, sliced(use, axes, begins, ends, steps));
}

Datum dynamic_strided_slice(const Use& use) {
  Axes axes;
  while (axes.size() < use.tensor(0).rank()) {
    axes.push_back(axes.size());
  }
  return gather(use, sliced(use, axes, use.shape(1), use.shape(2), use.shape(3)));
}

Datum slice_scatter(const Use& use) {
  const Selection slice =
      sliced(use, use.axes("axis", use.tensor(0).rank()), {use.integer("start")},
             {use.integer("end")}, {use.integer("step")});
  return scatter(use, slice, use.tensor(1), "update");
}

Datum take(const Use& use) {
  const Array& data = use.tensor(0);
  const Array& indices = use.tensor(1);
  const size_t axis = use.has("axis") ? use.axis("axis", data.rank()) : 0;
  const int64_t extent = data.shape[axis];
  const std::string_view mode =
      extent == 0 && use.text("mode") != "nan" ? "fast" : use.text("mode");
  const Shape shape =
      joined(joined(part(data.shape, 0, axis), indices.shape), part(data.shape, axis + 1));
  return tabulate(data.dtype, shape, [&](const Index& index) {
    Value position = indices.at(part(index, axis));
    const Wide written = widen(indices.dtype, position.bits);
    if (mode == "nan" && (written < 0 || written >= extent)) {
      Value missing = exact_real(NAN);
      missing.distrust(position.trust);
      return missing;
    }
    if (mode == "clip" || mode == "wrap") {
      position.bits = static_cast<int64_t>(mode == "clip" ? std::clamp<Wide>(written, 0, extent - 1)
                                                          : (written % extent + extent) % extent);
    }
    Pick pick{part(index, 0, axis)};
    pick.add(position);
    return picked(use, {joined(pick.index, part(index, axis + indices.rank())), pick.trust});
  });
}

/// Only a scatter counts negative indices from the end.
Selection along_axis(const Use& use) {
  const Array& indices = use.tensor(1);
  const size_t axis = use.axis("axis", indices.rank());
  const int64_t wrap =
      use.mentions("scatter") && indices.dtype.is_signed() ? use.tensor(0).shape[axis] : 0;
  return {indices.shape, [&indices, axis, wrap](const Index& index) {
            const Value& position = indices.at(index);
            Pick pick{index, position.trust};
            pick.index[axis] = position.bits < 0 ? position.bits + wrap : position.bits;
            return pick;
          }};
}

/// The last axis of the indices holds the leading positions of an index into the data.
Selection by_vectors(const Use& use, size_t batch_dims) {
  const Array& indices = use.tensor(1);
  const size_t outer = indices.rank() - 1;
  return {joined(part(indices.shape, 0, outer),
                 part(use.tensor(0).shape, batch_dims + indices.shape.back())),
          [&indices, batch_dims, outer](const Index& index) {
            Pick pick{part(index, 0, batch_dims)};
            for (int64_t entry = 0; entry < indices.shape.back(); ++entry) {
              pick.add(indices.at(joined(part(index, 0, outer), {entry})));
            }
            return Pick{joined(pick.index, part(index, outer)), pick.trust};
          }};
}

/// One tensor of indices for each leading axis, broadcast together.
Selection by_tensors(const Use& use) {
  const Data& indices = use.tensors(1);
  Shape outer;
  for (const Datum& positions : indices) {
    outer = broadcast_shape(outer, positions.array->shape);
  }
  return {joined(outer, part(use.tensor(0).shape, indices.size())),
          [&indices, rank = outer.size()](const Index& index) {
            Pick pick;
            for (const Datum& positions : indices) {
              pick.add(
                  positions.array->values[positions.array->broadcast_place(part(index, 0, rank))]);
            }
            return Pick{joined(pick.index, part(index, rank)), pick.trust};
          }};
}

Datum reverse_sequence(const Use& use) {
  const Shape& shape = use.tensor(0).shape;
  const size_t axis = use.axis("seq_axis", shape.size());
  const size_t batch = use.axis("batch_axis", shape.size());
  return gather(use, {shape, [&](const Index& index) {
                        const Value& length = use.tensor(1).values[index[batch]];
                        if (length.bits < 0 || length.bits > shape[axis]) {
                          use.run.stop(Status::Undefined, "index out of range",
                                       "a sequence is longer than its axis");
                        }
                        Pick pick{index, length.trust};
                        pick.index[axis] =
                            index[axis] < length.bits ? length.bits - 1 - index[axis] : index[axis];
                        return pick;
                      }});
}

Datum nonzero(const Use& use) {
  const Array& data = use.tensor(0);
  std::vector<Index> found;
  for_each_index(data.shape, [&](const Index& index) {
    const Value is_set = use.number(data, index).as(ir::kBool).value;
    use.run.rely_on(is_set, "a shape");
    if (is_set.bits != 0) {
      found.push_back(index);
    }
  });
  return tabulate(ir::kInt64, {std::ssize(data.shape), std::ssize(found)},
                  [&](const Index& index) { return Value{found[index[1]][index[0]]}; });
}

} // namespace

Meanings indexing_meanings() {
  using U = const Use&;
  return {
      {"strided_slice", strided_slice},
      {"dynamic_strided_slice", dynamic_strided_slice},
      {"slice_scatter", slice_scatter},
      {"take", take},
      {"reverse_sequence", reverse_sequence},
      {"nonzero", nonzero},
      {"gather_elements", [](U use) { return gather(use, along_axis(use)); }},
      {"gather_nd", [](U use) { return gather(use, by_vectors(use, use.integer("batch_dims"))); }},
      {"index_tensor", [](U use) { return gather(use, by_tensors(use)); }},
      {"scatter_elements",
       [](U use) { return scatter(use, along_axis(use), use.tensor(2), use.text("reduction")); }},
      {"scatter_nd",
       [](U use) {
         return scatter(use, by_vectors(use, 0), use.tensor(2), use.text("reduction"));
       }},
      {"index_put",
       [](U use) {
         return scatter(use, by_tensors(use), use.tensor(2),
                        use.flag("accumulate") ? "add" : "update");
       }},
  };
}

} // namespace tirade::reference::graph
