#include "compiler/ir/graph/rules/typing.h"

namespace tirade::ir::graph {
namespace {

/// The number of elements in Python's `[begin:end:step]`.
Extent slice_length(const Extent& extent, const Node& begin, const Node& end, const Node& step) {
  const std::optional<int64_t> stride = as_integer(step);
  require(stride != 0, "bad attribute", "a stride is zero");
  const bool descends = stride.value_or(1) < 0;
  const auto clamped = [&](const Node& written) {
    // Importers write the ends of int64 for "as far as it goes".
    constexpr int64_t kFar = int64_t{1} << 61;
    const Extent index = Extent::of(written);
    const Extent last = descends ? extent - 1 : extent;
    const Extent first = descends ? -1 : 0;
    if (const int64_t value = index.value().value_or(0); value > kFar || value < -kFar) {
      return value > 0 ? last : first;
    }
    return index.is_natural()  ? least(index, last)
           : index.is_below(0) ? greatest(index + extent, first)
                               : Extent::unknown();
  };
  return stride ? greatest(0 - (clamped(begin) - clamped(end)) / *stride, 0) : Extent::unknown();
}

Node strided_slice_type(const Typing& use) {
  Shaped data = use.tensor(0);
  const std::vector<size_t> axes = use.axes("axes", data.rank());
  const Nodes strides =
      use.has("strides") ? use["strides"].operands() : Nodes(axes.size(), int64(1));
  require(use["begin"].operands().size() == axes.size() &&
              use["end"].operands().size() == axes.size() && strides.size() == axes.size(),
          "bad attribute", "each axis needs a begin, an end and a stride");
  for (size_t index = 0; index < axes.size(); ++index) {
    Extent& extent = data.shape[axes[index]];
    extent = slice_length(extent, use["begin"][index], use["end"][index], strides[index]);
  }
  return data.node();
}

Node dynamic_slice_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  for (size_t position = 1; position <= 3; ++position) {
    require_dtype(use.tensor(position).dtype, kInt64);
    same_shape(use.tensor(position).shape, {std::ssize(data.shape)});
  }
  return Shaped{data.dtype, Extents(data.rank(), Extent::unknown())}.node();
}

Node slice_scatter_type(const Typing& use) {
  Extents shape = use.tensor(0).shape;
  Extent& extent = shape[use.axis("axis", shape.size())];
  for (const char* parameter : {"start", "end", "step"}) {
    require(use[parameter].type().is_integer(), "type mismatch", "a bound must be an integer");
  }
  require(!Extent::of(use["step"]).is_below(1), "bad attribute", "the step must be positive");
  extent = slice_length(extent, use["start"], use["end"], use["step"]);
  same_shape(use.like_first(1).shape, shape);
  return use.type_at(0);
}

Node take_type(const Typing& use) {
  const Shaped data = use.has("axis") ? use.tensor(0) : use.tensor(0, 1);
  const size_t axis = use.has("axis") ? use.axis("axis", data.rank()) : 0;
  require(use.text("mode") != "nan" || data.dtype.is_float(), "bad attribute",
          "only floats have a NaN");
  return Shaped{data.dtype,
                part(data.shape, 0, axis) + use.indices(1).shape + part(data.shape, axis + 1)}
      .node();
}

Node gather_elements_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  const Extents shape = use.indices(1).shape;
  require_rank(shape.size(), data.rank(), data.rank());
  const size_t along = use.axis("axis", data.rank());
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    require(axis == along || !data.shape[axis].is_below(shape[axis]), "shape mismatch",
            "the indices are larger than the data");
  }
  return Shaped{data.dtype, shape}.node();
}

Node scatter_elements_type(const Typing& use) {
  gather_elements_type(use);
  same_shape(use.like_first(2).shape, use.tensor(1).shape);
  return use.type_at(0);
}

/// Of what the vectors of indices along the last axis pick.
Extents picked_shape(const Typing& use, int64_t batch_dims) {
  const Extents data = use.tensor(0).shape;
  Extents indices = use.indices(1).shape;
  require_rank(indices.size(), 1);
  const std::optional<int64_t> depth = indices.back().value();
  if (!depth) {
    throw Untyped{};
  }
  indices.pop_back();
  require(batch_dims >= 0 && batch_dims <= std::ssize(indices), "bad attribute",
          "batch_dims is out of range");
  require(*depth >= 1 && *depth <= std::ssize(data) - batch_dims, "shape mismatch",
          "the vectors of indices do not suit the data's rank");
  same_shape(part(data, 0, batch_dims), part(indices, 0, batch_dims));
  return indices + part(data, batch_dims + *depth);
}

Node gather_nd_type(const Typing& use) {
  require_dtype(use.tensor(1).dtype, kInt64);
  return Shaped{use.tensor(0).dtype, picked_shape(use, use.integer("batch_dims"))}.node();
}

Node scatter_nd_type(const Typing& use) {
  same_shape(use.like_first(2).shape, picked_shape(use, 0));
  return use.type_at(0);
}

Extents indexed_shape(const Typing& use) {
  const Extents data = use.tensor(0).shape;
  const std::vector<Shaped> indices = use.tensors(1);
  require(indices[0].dtype.is_integer(), "type mismatch", "indices must be integers");
  require_rank(data.size(), indices.size());
  Extents shape;
  for (const Shaped& index : indices) {
    shape = broadcast_shapes(shape, index.shape);
  }
  return shape + part(data, indices.size());
}

Node index_tensor_type(const Typing& use) {
  return Shaped{use.tensor(0).dtype, indexed_shape(use)}.node();
}

Node index_put_type(const Typing& use) {
  use.tensor(0, use.tensors(1).size());
  require_broadcast_to(use.like_first(2).shape, indexed_shape(use));
  if (product(use.tensor(2).shape).differs_from(product(indexed_shape(use)))) {
    throw Untyped{}; // Relax does not say whether the values broadcast.
  }
  return use.type_at(0);
}

Node reverse_sequence_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  const size_t batch = use.axis("batch_axis", data.rank());
  require(batch != use.axis("seq_axis", data.rank()), "bad axis", "an axis is named twice");
  same_shape(use.indices(1).shape, {data.shape[batch]});
  return use.type_at(0);
}

Node bucketize_type(const Typing& use) {
  require_rank(use.like_first(1).rank(), 1, 1);
  return Shaped{use.flag("out_int32") ? kInt32 : kInt64, use.tensor(0).shape}.node();
}

Node nonzero_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  require_rank(data.rank(), 1);
  return Shaped{kInt64, {std::ssize(data.shape), Extent::unknown()}}.node();
}

Node unique_type(const Typing& use) {
  if (use.has("axis") || use.flag("return_index") || use.flag("return_inverse") ||
      use.flag("return_counts")) {
    throw Untyped{};
  }
  return Shaped{use.tensor(0).dtype, {Extent::unknown()}}.node();
}

} // namespace

Rows indexing_rows() {
  return {
      {"strided_slice",
       "x, axes:axes, begin:scalars, end:scalars, strides:scalars=None, assume_inbound:bool=False",
       strided_slice_type},
      {"dynamic_strided_slice", "x, begin, end, strides", dynamic_slice_type},
      {"slice_scatter", "input_tensor, src, start:scalar, end:scalar, step:scalar, axis:axis=0",
       slice_scatter_type, kNumbers, 25},
      {"take", "x, indices, axis:axis=None, mode:fast|clip|wrap|nan=fast", take_type},
      {"gather_elements", "data, indices, axis:axis=0", gather_elements_type},
      {"gather_nd", "data, indices, batch_dims:int=0", gather_nd_type},
      {"scatter_elements",
       "data, indices, updates, axis:axis=0, reduction:update|add|mul|mean|min|max=update",
       scatter_elements_type},
      {"scatter_nd", "data, indices, updates, reduction:update|add|mul|min|max=update",
       scatter_nd_type},
      {"index_tensor", "data, indices:tensors", index_tensor_type, kNumbers, 25},
      {"index_put", "data, indices:tensors, values, accumulate:bool=False", index_put_type,
       kNumbers, 25},
      {"reverse_sequence", "data, seq_lengths, seq_axis:axis=1, batch_axis:axis=0",
       reverse_sequence_type, kNumbers, 26},
      {"bucketize", "input_tensor, boundaries, out_int32:bool=False, right:bool=False",
       bucketize_type, kReals, 25},
      {"nonzero", "x", nonzero_type},
      {"unique",
       "x, sorted:bool=True, return_index:bool=False, return_inverse:bool=False, "
       "return_counts:bool=False, axis:axis=None",
       unique_type},
  };
}

} // namespace tirade::ir::graph
