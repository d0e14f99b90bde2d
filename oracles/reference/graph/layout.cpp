#include "oracles/reference/graph/meaning.h"

namespace tirade::reference::graph {
namespace {

Array reshaped(const Array& array, Shape shape) {
  return {array.dtype, std::move(shape), array.values};
}

/// Each element is the array's at the index that `source` makes of its own; outside, it is `fill`.
Array remapped(const Array& array, const Shape& shape, const std::function<void(Index&)>& source,
               const Value& fill = {}) {
  Index from;
  return tabulate(array.dtype, shape, [&](const Index& index) {
    from = index;
    source(from);
    return array.contains(from) ? array.at(from) : fill;
  });
}

Datum reshape(const Use& use) {
  Shape shape = use.shape(1);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = std::ssize(use.tensor(0).values) / -element_count(shape);
  }
  return reshaped(use.tensor(0), shape);
}

Datum flatten(const Use& use) {
  const Shape& shape = use.tensor(0).shape;
  const size_t kept = use.is("flatten") ? 0 : 1;
  return reshaped(use.tensor(0), joined(part(shape, 0, kept), {element_count(part(shape, kept))}));
}

Datum broadcast_to(const Use& use) {
  const Array& data = use.tensor(0);
  return tabulate(data.dtype, use.shape(1),
                  [&](const Index& index) { return data.values[data.broadcast_place(index)]; });
}

Datum expand_dims(const Use& use) {
  const Array& data = use.tensor(0);
  Shape shape(data.rank() + use.integers("axis").size(), 1);
  const Axes added = use.axes("axis", shape.size());
  for (size_t axis = 0, old = 0; axis < shape.size(); ++axis) {
    shape[axis] = std::ranges::count(added, axis) == 0 ? data.shape[old++] : 1;
  }
  return reshaped(data, shape);
}

Datum squeeze(const Use& use) {
  const Array& data = use.tensor(0);
  const Axes axes = use.axes("axis", data.rank());
  Shape shape;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    if (data.shape[axis] != 1 || std::ranges::count(axes, axis) == 0) {
      shape.push_back(data.shape[axis]);
    }
  }
  return reshaped(data, shape);
}

Datum permute_dims(const Use& use) {
  Axes axes = use.axes("axes", use.tensor(0).rank());
  if (!use.has("axes")) {
    std::ranges::reverse(axes);
  }
  return permuted(use.tensor(0), axes);
}

/// `concat` and `stack`.
Datum join(const Use& use) {
  const Data& pieces = use.tensors(0);
  const Array& first = *pieces[0].array;
  const bool stacks = use.is("stack");
  const size_t axis = use.axis("axis", first.rank() + (stacks ? 1 : 0));
  Array result{first.dtype, joined(part(first.shape, 0, axis),
                                   joined({0}, part(first.shape, stacks ? axis : axis + 1)))};
  for (const Datum& piece : pieces) {
    result.shape[axis] += stacks ? 1 : piece.array->shape[axis];
  }
  for (int64_t row = 0; row < element_count(part(first.shape, 0, axis)); ++row) {
    for (const Datum& piece : pieces) {
      const int64_t width = element_count(part(piece.array->shape, axis));
      const auto begin = piece.array->values.begin() + row * width;
      result.values.insert(result.values.end(), begin, begin + width);
    }
  }
  return result;
}

Datum split(const Use& use) {
  const Array& data = use.tensor(0);
  const size_t axis = use.axis("axis", data.rank());
  const int64_t length = data.shape[axis];
  std::vector<int64_t> ends = use.integers("indices_or_sections");
  if (use["indices_or_sections"].is(ir::Op::IntConst)) {
    const int64_t sections = use.integer("indices_or_sections");
    for (int64_t section = 1; section < sections; ++section) {
      ends.push_back(section * (length / sections + (length % sections != 0 ? 1 : 0)));
    }
  }
  ends.push_back(length);
  Data pieces;
  int64_t begin = 0;
  for (const int64_t written : ends) {
    const int64_t end = std::clamp<int64_t>(written, 0, length);
    Shape shape = data.shape;
    shape[axis] = std::max<int64_t>(end - begin, 0);
    pieces.emplace_back(remapped(data, shape, [&](Index& index) { index[axis] += begin; }));
    begin = end;
  }
  return pieces.size() == 1 ? pieces[0] : Datum(pieces);
}

Datum repeat(const Use& use) {
  const Array& given = use.tensor(0);
  const Array data = use.has("axis") ? given : reshaped(given, {std::ssize(given.values)});
  const size_t axis = use.has("axis") ? use.axis("axis", data.rank()) : 0;
  const int64_t repeats = use.integer("repeats");
  Shape shape = data.shape;
  shape[axis] *= repeats;
  return remapped(data, shape, [&](Index& index) { index[axis] /= repeats; });
}

Datum tile(const Use& use) {
  const size_t rank = std::max(use.tensor(0).rank(), use.integers("repeats").size());
  const auto raised = [&](const Shape& shape) {
    return joined(Shape(rank - shape.size(), 1), shape);
  };
  const Array data = reshaped(use.tensor(0), raised(use.tensor(0).shape));
  Shape shape = raised(use.integers("repeats"));
  std::ranges::transform(shape, data.shape, shape.begin(), std::multiplies());
  return remapped(data, shape, [&](Index& index) {
    std::ranges::transform(index, data.shape, index.begin(), modulo);
  });
}

Datum flip(const Use& use) {
  const Array& data = use.tensor(0);
  const size_t axis = use.axis("axis", data.rank());
  return remapped(data, data.shape,
                  [&](Index& index) { index[axis] = data.shape[axis] - 1 - index[axis]; });
}

/// The position that padding copies; under a constant padding, one that is outside.
int64_t padding_source(int64_t position, int64_t extent, std::string_view mode) {
  if (mode == "constant" || (position >= 0 && position < extent)) {
    return position;
  }
  if (mode == "replicate" || mode == "circular") {
    return mode == "circular" ? modulo(position, extent) : position < 0 ? 0 : extent - 1;
  }
  const int64_t repeated = mode == "SYMMETRIC" ? 1 : 0;
  return position < 0 ? -position - repeated : 2 * (extent - 1) - position + repeated;
}

Array padded(const Array& data, const Shape& before, const Shape& after, std::string_view mode,
             const Value& fill) {
  Shape shape = data.shape;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    shape[axis] += before[axis] + after[axis];
  }
  const auto source = [&](Index& index) {
    for (size_t axis = 0; axis < data.rank(); ++axis) {
      index[axis] = padding_source(index[axis] - before[axis], data.shape[axis], mode);
    }
  };
  return remapped(data, shape, source, fill);
}

Datum pad(const Use& use) {
  std::array<Shape, 2> sides;
  size_t position = 0;
  for (const int64_t width : use.integers("pad_width")) {
    sides[position++ % 2].push_back(width);
  }
  const Array& data = use.tensor(0);
  const std::string_view mode = use.text("pad_mode");
  return padded(data, sides[0], sides[1], mode,
                mode == "constant" ? use.literal("pad_value", data.dtype).value : Value{});
}

Datum mirror_pad(const Use& use) {
  return padded(use.tensor(0), use.integers("pad_before"),
                use.integers(use.has("pad_after") ? "pad_after" : "pad_before"), use.text("mode"),
                {});
}

Datum dilate(const Use& use) {
  const Array& data = use.tensor(0);
  const Shape strides = use.integers("strides");
  Shape shape(data.rank());
  std::ranges::transform(data.shape, strides, shape.begin(), [](int64_t extent, int64_t stride) {
    return extent * stride - (stride - 1);
  });
  const auto source = [&](Index& index) {
    std::ranges::transform(index, strides, index.begin(), [](int64_t position, int64_t stride) {
      return position % stride == 0 ? position / stride : -1;
    });
  };
  return remapped(data, shape, source, use.literal("dilation_value", data.dtype).value);
}

/// The last three axes are C, H and W. `order` is that of the channel and the block's row y and
/// column x within C.
Array spread_over_blocks(const Array& data, int64_t block, std::string_view order) {
  const Shape batch = part(data.shape, 0, data.rank() - 3);
  const Shape image = part(data.shape, data.rank() - 3);
  const int64_t channels = image[0] / block / block;
  const Shape depth =
      order == "Cyx" ? Shape{channels, block, block} : Shape{block, block, channels};
  const Array parted =
      reshaped(data, joined(joined({element_count(batch)}, depth), {image[1], image[2]}));
  return reshaped(in_layout(parted, "N" + std::string(order) + "HW", "NCHyWx"),
                  joined(batch, {channels, image[1] * block, image[2] * block}));
}

Datum depth_to_space(const Use& use) {
  const Array data = in_layout(use.tensor(0), use.text("layout"), "NCHW");
  return in_layout(spread_over_blocks(data, use.integer("block_size"),
                                      use.text("mode") == "DCR" ? "yxC" : "Cyx"),
                   "NCHW", use.text("layout"));
}

Datum space_to_depth(const Use& use) {
  const Array data = in_layout(use.tensor(0), use.text("layout"), "NCHW");
  const int64_t block = use.integer("block_size");
  const Shape& shape = data.shape;
  const Array parted =
      reshaped(data, {shape[0], shape[1], shape[2] / block, block, shape[3] / block, block});
  const Array deep =
      reshaped(in_layout(parted, "NCHyWx", "NyxCHW"),
               {shape[0], shape[1] * block * block, shape[2] / block, shape[3] / block});
  return in_layout(deep, "NCHW", use.text("layout"));
}

Datum layout_transform(const Use& use) {
  const Array& data = use.tensor(0);
  const ir::Nodes& variables = use["index_map"][0].operands();
  const ir::Nodes& mapping = use["index_map"][1].operands();
  std::vector<Index> targets;
  for_each_index(data.shape, [&](const Index& index) {
    const auto variable = [&](ir::Name name) {
      return index[std::ranges::find(variables, name, &ir::Node::name) - variables.begin()];
    };
    Index& target = targets.emplace_back();
    for (const ir::Node& position : mapping) {
      target.push_back(integer_value(use.run, position, variable));
    }
  });
  // How far a split axis is padded is the type rule's choice.
  const Shape shape = ir::graph::as_integers(use.type[0].operands()).value_or(Shape());
  Value fill = use.has("pad_value") ? use.literal("pad_value", data.dtype).value : Value{};
  if (!use.has("pad_value") && element_count(shape) > std::ssize(targets)) {
    use.run.leave_open("padding without a value", fill);
  }
  Array result{data.dtype, shape, std::vector(element_count(shape), fill)};
  std::vector<bool> is_taken(result.values.size());
  for (size_t place = 0; place < targets.size(); ++place) {
    if (!result.contains(targets[place]) || is_taken[result.place_of(targets[place])]) {
      use.run.stop(Status::Undefined, "bad attribute", "the index map is not one to one");
    }
    is_taken[result.place_of(targets[place])] = true;
    result.values[result.place_of(targets[place])] = data.values[place];
  }
  return result;
}

} // namespace

Array permuted(const Array& array, const Axes& axes) {
  Array result{array.dtype, {}, {}, array.is_sum};
  for (const size_t axis : axes) {
    result.shape.push_back(array.shape[axis]);
  }
  const std::vector<Places> all = lanes_along(array.shape, axes);
  result.values.reserve(array.values.size());
  for (const size_t place : all[0]) {
    result.values.push_back(array.values[place]);
  }
  return result;
}

Array in_layout(const Array& array, std::string_view from, std::string_view to) {
  Axes axes;
  for (const char letter : to) {
    axes.push_back(from.find(letter));
  }
  return from == to ? array : permuted(array, axes);
}

std::string plain_layout(size_t rank, const char* leading) {
  return leading + std::string("DHW").substr(5 - rank);
}

Meanings layout_meanings() {
  return {
      {"reshape", reshape},
      {"flatten", flatten},
      {"nn.batch_flatten", flatten},
      {"broadcast_to", broadcast_to},
      {"expand_dims", expand_dims},
      {"squeeze", squeeze},
      {"permute_dims", permute_dims},
      {"concat", join},
      {"stack", join},
      {"split", split},
      {"repeat", repeat},
      {"tile", tile},
      {"flip", flip},
      {"layout_transform", layout_transform},
      {"nn.pad", pad},
      {"topi.nn.mirror_pad", mirror_pad},
      {"topi.nn.dilate", dilate},
      {"topi.nn.depth_to_space", depth_to_space},
      {"topi.nn.space_to_depth", space_to_depth},
      {"nn.pixel_shuffle",
       [](const Use& use) {
         return spread_over_blocks(use.tensor(0), use.integer("upscale_factor"), "Cyx");
       }},
  };
}

} // namespace tirade::reference::graph
