#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>

namespace tirade::ir::graph {
namespace {

Node reshape_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  Extents shape = use.shape(1);
  const auto open = std::ranges::find(shape, -1, &Extent::value);
  if (open != shape.end()) {
    *open = 1;
    require(product(shape).value() != 0, "bad shape", "-1 is ambiguous beside an extent of 0");
    *open = product(data.shape) / product(shape);
  }
  same_extent(product(data.shape), product(shape));
  return Shaped{data.dtype, shape}.node();
}

Node flatten_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  return Shaped{data.dtype, {product(data.shape)}}.node();
}

Node batch_flatten_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  require_rank(data.rank(), 2);
  return Shaped{data.dtype, {data.shape[0], product(part(data.shape, 1))}}.node();
}

Node broadcast_to_type(const Typing& use) {
  require_broadcast_to(use.tensor(0).shape, use.shape(1));
  return Shaped{use.tensor(0).dtype, use.shape(1)}.node();
}

Node expand_dims_type(const Typing& use) {
  Shaped data = use.tensor(0);
  std::vector<size_t> axes = use.axes("axis", data.rank() + use["axis"].operands().size());
  std::ranges::sort(axes);
  for (const size_t axis : axes) {
    data.shape = part(data.shape, 0, axis) + Extents{1} + part(data.shape, axis);
  }
  return data.node();
}

Node squeeze_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  const std::vector<size_t> axes = use.axes("axis", data.rank());
  Shaped result{data.dtype};
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    const Extent& extent = data.shape[axis];
    if (!use.has("axis") && !extent.value()) {
      return TensorType{data.dtype, {}, false}.node();
    }
    if (use.has("axis") ? std::ranges::count(axes, axis) != 0 : extent.equals(1)) {
      same_extent(extent, 1);
    } else {
      result.shape.push_back(extent);
    }
  }
  return result.node();
}

Node permute_dims_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  Shaped result{data.dtype};
  for (const size_t axis : use.axes("axes", data.rank())) {
    result.shape.push_back(data.shape[use.has("axes") ? axis : data.rank() - 1 - axis]);
  }
  require(result.rank() == data.rank(), "bad axis", "the permutation must name every axis");
  return result.node();
}

Node concat_type(const Typing& use) {
  std::vector<Shaped> parts = use.tensors(0);
  Shaped result = parts[0];
  const size_t axis = use.axis("axis", result.rank());
  Extent total = 0;
  for (Shaped& piece : parts) {
    require_rank(piece.rank(), result.rank(), result.rank());
    total = total + std::exchange(piece.shape[axis], result.shape[axis]);
    result.shape = same_shape(result.shape, piece.shape);
  }
  result.shape[axis] = total;
  return result.node();
}

Node stack_type(const Typing& use) {
  const std::vector<Shaped> parts = use.tensors(0);
  Extents shape = parts[0].shape;
  for (const Shaped& piece : parts) {
    shape = same_shape(shape, piece.shape);
  }
  const size_t axis = use.axis("axis", shape.size() + 1);
  return Shaped{parts[0].dtype,
                part(shape, 0, axis) + Extents{std::ssize(parts)} + part(shape, axis)}
      .node();
}

/// Where the pieces start and end.
Extents split_bounds(const Typing& use, const Extent& length) {
  constexpr int64_t kMostSections = 1 << 16;
  Extents bounds = {0};
  if (use["indices_or_sections"].is(Op::List)) {
    for (const int64_t index : use.integers("indices_or_sections")) {
      bounds.push_back(least(std::max<int64_t>(index, 0), length));
    }
    return bounds + Extents{length};
  }
  const int64_t sections = use.positive("indices_or_sections");
  require(sections <= kMostSections, "bad attribute", "there are too many sections");
  const Extent each = (length + (sections - 1)) / sections;
  require(!length.is_below(each * (sections - 1)), "bad shape", "the last section is negative");
  for (int64_t section = 1; section < sections; ++section) {
    bounds.push_back(each * section);
  }
  return bounds + Extents{length};
}

Node split_type(const Typing& use) {
  Shaped piece = use.tensor(0);
  Extent& extent = piece.shape[use.axis("axis", piece.rank())];
  const Extents bounds = split_bounds(use, extent);
  Nodes pieces;
  for (size_t index = 1; index < bounds.size(); ++index) {
    extent = bounds[index] - bounds[index - 1];
    extent = use["indices_or_sections"].is(Op::List) ? greatest(extent, 0) : extent;
    pieces.push_back(piece.node());
  }
  return pieces.size() == 1 ? pieces[0] : tuple_type(pieces);
}

Node repeat_type(const Typing& use) {
  Shaped data = use.tensor(0);
  data.shape = use.has("axis") ? data.shape : Extents{product(data.shape)};
  Extent& extent = data.shape[use.has("axis") ? use.axis("axis", data.rank()) : 0];
  extent = extent * use.positive("repeats");
  return data.node();
}

Node tile_type(const Typing& use) {
  Shaped data = use.tensor(0);
  const std::vector<int64_t> repeats = use.integers("repeats");
  data.shape = Extents(std::max(repeats.size(), data.rank()) - data.rank(), 1) + data.shape;
  for (size_t index = 0; index < repeats.size(); ++index) {
    require(repeats[index] >= 0, "bad attribute", "repeats cannot be negative");
    Extent& extent = data.shape[data.rank() - repeats.size() + index];
    extent = extent * repeats[index];
  }
  return data.node();
}

Node flip_type(const Typing& use) {
  use.axis("axis", use.tensor(0).rank());
  return use.type_at(0);
}

/// `overhang` is how far past the extent a side's padding may reach, if there is a limit.
Extent padded(const Extent& extent, int64_t before, int64_t after,
              std::optional<int64_t> overhang) {
  const int64_t widest = std::max(before, after);
  require(!overhang || widest <= 0 || !(extent + *overhang).is_below(widest), "bad attribute",
          "the padding is wider than what it copies");
  return extent + before + after;
}

Node pad_type(const Typing& use) {
  Shaped data = use.tensor(0);
  const std::vector<int64_t> widths = use.integers("pad_width");
  require(widths.size() == 2 * data.rank(), "bad attribute", "each axis needs two widths");
  const std::string_view mode = use.text("pad_mode");
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    Extent& extent = data.shape[axis];
    const bool is_limited =
        mode == "reflect" || mode == "circular" || (mode == "replicate" && extent.equals(0));
    extent = padded(extent, widths[2 * axis], widths[2 * axis + 1],
                    is_limited ? std::optional(mode == "reflect" ? -1 : 0) : std::nullopt);
  }
  return data.node();
}

Node mirror_pad_type(const Typing& use) {
  Shaped data = use.tensor(0);
  const std::vector<int64_t> before = use.integers("pad_before");
  const std::vector<int64_t> after = use.has("pad_after") ? use.integers("pad_after") : before;
  require(before.size() == data.rank() && after.size() == data.rank(), "bad attribute",
          "each axis needs two widths");
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    data.shape[axis] =
        padded(data.shape[axis], before[axis], after[axis], use.text("mode") == "REFLECT" ? -1 : 0);
  }
  return data.node();
}

Node dilate_type(const Typing& use) {
  Shaped data = use.tensor(0);
  const std::vector<int64_t> strides = use.integers("strides");
  require(strides.size() == data.rank(), "bad attribute", "each axis needs a stride");
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    require(strides[axis] > 0, "bad attribute", "strides must be positive");
    data.shape[axis] = (data.shape[axis] - 1) * strides[axis] + 1;
  }
  return data.node();
}

Node spread_channels(Shaped data, size_t channel, size_t height, int64_t block) {
  require_multiple(data.shape[channel], block);
  require_multiple(data.shape[channel] / block, block);
  data.shape[channel] = data.shape[channel] / (Extent(block) * block);
  data.shape[height] = data.shape[height] * block;
  data.shape[height + 1] = data.shape[height + 1] * block;
  return data.node();
}

Node pixel_shuffle_type(const Typing& use) {
  const Shaped data = use.tensor(0);
  require_rank(data.rank(), 3);
  return spread_channels(data, data.rank() - 3, data.rank() - 2, use.positive("upscale_factor"));
}

Node depth_to_space_type(const Typing& use) {
  const std::string_view layout = use.text("layout");
  return spread_channels(use.tensor(0, 4), layout.find('C'), layout.find('H'),
                         use.positive("block_size"));
}

Node space_to_depth_type(const Typing& use) {
  Shaped data = use.tensor(0, 4);
  const std::string_view layout = use.text("layout");
  const int64_t block = use.positive("block_size");
  for (const char letter : {'H', 'W'}) {
    require_multiple(data.shape[layout.find(letter)], block);
    data.shape[layout.find(letter)] = data.shape[layout.find(letter)] / block;
    data.shape[layout.find('C')] = data.shape[layout.find('C')] * block;
  }
  return data.node();
}

/// The largest value of an index that only splits and fuses. A remainder takes its whole range.
Extent highest_index(const Node& index, const Nodes& variables, const Extents& shape) {
  const auto highest = [&](size_t operand) {
    return highest_index(index[operand], variables, shape);
  };
  const auto variable = std::ranges::find(variables, index);
  if (variable != variables.end()) {
    return shape[variable - variables.begin()] - 1;
  }
  if (index.is(Op::Add)) {
    return highest(0) + highest(1);
  }
  const int64_t factor = index.operands().size() == 2 ? as_integer(index[1]).value_or(0) : 0;
  if (factor > 0 && (index.is(Op::Mul) || index.is(Op::FloorDiv) || index.is(Op::FloorMod))) {
    return index.is(Op::Mul)        ? highest(0) * factor
           : index.is(Op::FloorDiv) ? highest(0) / factor
                                    : factor - 1;
  }
  throw Untyped{};
}

Node layout_transform_type(const Typing& use) {
  const Nodes& variables = use["index_map"][0].operands();
  const Shaped data = use.tensor(0, variables.size());
  Shaped result{data.dtype};
  for (const Node& index : use["index_map"][1].operands()) {
    result.shape.push_back(highest_index(index, variables, data.shape) + 1);
  }
  require(!product(result.shape).is_below(product(data.shape)), "bad attribute",
          "the index map sends two elements to one place");
  return result.node();
}

} // namespace

Rows layout_rows() {
  return {
      {"reshape", "x, shape:shape", reshape_type},
      {"flatten", "x", flatten_type},
      {"nn.batch_flatten", "data", batch_flatten_type, kNumbers, 25},
      {"broadcast_to", "x, shape:shape", broadcast_to_type},
      {"expand_dims", "x, axis:axes", expand_dims_type},
      {"squeeze", "x, axis:axes=None", squeeze_type},
      {"permute_dims", "x, axes:axes=None", permute_dims_type},
      {"concat", "tensors:tensors, axis:axis=0", concat_type},
      {"stack", "tensors:tensors, axis:axis=0", stack_type, kNumbers, 25},
      {"split", "x, indices_or_sections:int_or_ints, axis:axis=0", split_type},
      {"repeat", "data, repeats:int, axis:axis=None", repeat_type},
      {"tile", "data, repeats:ints", tile_type},
      {"flip", "data, axis:axis", flip_type},
      {"layout_transform", "x, index_map:index_map, pad_value:scalar=None", layout_transform_type},
      {"nn.pad",
       "data, pad_width:ints, pad_mode:constant|reflect|replicate|circular=constant, "
       "pad_value:float=0",
       pad_type},
      {"nn.pixel_shuffle", "data, upscale_factor:int", pixel_shuffle_type, kNumbers, 25},
      {"topi.nn.mirror_pad",
       "data, pad_before:ints, pad_after:ints=None, mode:SYMMETRIC|REFLECT=SYMMETRIC",
       mirror_pad_type},
      {"topi.nn.dilate", "data, strides:ints, dilation_value:float=0", dilate_type},
      {"topi.nn.depth_to_space", "data, block_size:int, layout:NCHW|NHWC=NCHW, mode:DCR|CRD=DCR",
       depth_to_space_type},
      {"topi.nn.space_to_depth", "data, block_size:int, layout:NCHW|NHWC=NCHW",
       space_to_depth_type},
  };
}

} // namespace tirade::ir::graph
