#include "compiler/ir/graph/rules/typing.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::ir::graph {
namespace {

/// The letters of the spatial axes, as the default of a layout parameter has them.
std::string spatial_letters(const Typing& use, std::string_view layout) {
  return use.op->parameters[*use.op->position_of(layout)].fallback.name().string().substr(2);
}

void require_layout(std::string_view layout, std::string_view letters) {
  if (std::ranges::any_of(layout, [](char letter) { return letter >= '0' && letter <= '9'; })) {
    throw Untyped{}; // A split axis, as in NCHW4c.
  }
  require(std::ranges::is_permutation(layout, letters), "bad attribute",
          "the layout has the wrong letters");
}

Extents rearranged(const Extents& shape, std::string_view from, std::string_view to) {
  require_layout(from, to);
  require_layout(to, from);
  require_rank(shape.size(), from.size(), from.size());
  Extents result;
  for (const char letter : to) {
    result.push_back(shape[from.find(letter)]);
  }
  return result;
}

/// The first operand's extents in the order N, C and then the spatial axes, and the way back.
class Image {
public:
  Image(const Typing& use, std::string_view layout)
      : spatial(spatial_letters(use, layout)),
        shape(rearranged(use.tensor(0).shape, use.text(layout), "NC" + spatial)),
        layout_(use.text(use.op->position_of("out_layout") && use.has("out_layout") ? "out_layout"
                                                                                    : layout)) {}

  Node type(Type dtype) const {
    return Shaped{dtype, rearranged(shape, "NC" + spatial, layout_)}.node();
  }

  std::string spatial;
  Extents shape;

private:
  std::string_view layout_;
};

/// One value stands for all; a padding may also have one for both sides of each axis.
std::vector<int64_t> per_axis(const Typing& use, std::string_view parameter, size_t count,
                              int64_t least) {
  std::vector<int64_t> values = use.integers(parameter);
  const size_t given = values.size();
  if (given != 1 && given != count && (parameter != "padding" || 2 * given != count)) {
    throw Problem{"bad attribute", fmt::format("{} has the wrong length", parameter)};
  }
  if (std::ranges::min(values) < least) {
    throw Problem{"bad attribute", fmt::format("{} must be at least {}", parameter, least)};
  }
  values.resize(count);
  for (size_t index = given; index < count; ++index) {
    values[index] = values[index - given];
  }
  return values;
}

struct Slide {
  Extent reach, stride, before, after;
};

std::vector<Slide> slides(const Typing& use, const Extents& window) {
  const size_t rank = window.size();
  const std::vector<int64_t> strides = per_axis(use, "strides", rank, 1);
  const std::vector<int64_t> dilation = per_axis(use, "dilation", rank, 1);
  const std::vector<int64_t> padding = per_axis(use, "padding", 2 * rank, 0);
  std::vector<Slide> all;
  for (size_t axis = 0; axis < rank; ++axis) {
    require(!window[axis].equals(0), "bad shape", "the window is empty");
    all.push_back({(window[axis] - 1) * dilation[axis] + 1, strides[axis], padding[axis],
                   padding[rank + axis]});
  }
  return all;
}

Extent window_count(const Extent& extent, const Slide& slide, bool rounds_up) {
  const Extent slack = extent + slide.before + slide.after - slide.reach;
  require(!slack.is_below(0), "shape mismatch", "the window is larger than the padded input");
  if (!rounds_up) {
    return slack / slide.stride + 1;
  }
  // A last window that starts in the padding is left out.
  const Extent last = (slack + slide.stride - 1) / slide.stride;
  return greatest(last, least(last + 1, (extent + slide.before - 1) / slide.stride + 1));
}

Type product_dtype(const Typing& use) {
  return use.has("out_dtype") ? use.dtype("out_dtype") : use.like_first(1).dtype;
}

Node convolution_type(const Typing& use) {
  Image image(use, "data_layout");
  const Extents kernel =
      rearranged(use.tensor(1).shape, use.text("kernel_layout"), "OI" + image.spatial);
  same_extent(image.shape[1], kernel[1] * use.positive("groups"));
  require_multiple(kernel[0], use.integer("groups"));
  image.shape[1] = kernel[0];
  size_t axis = 2;
  for (const Slide& slide : slides(use, part(kernel, 2))) {
    image.shape[axis] = window_count(image.shape[axis], slide, false);
    ++axis;
  }
  return image.type(product_dtype(use));
}

Node transposed_type(const Typing& use) {
  Image image(use, "data_layout");
  const Extents kernel =
      rearranged(use.tensor(1).shape, use.text("kernel_layout"), "IO" + image.spatial);
  require_multiple(same_extent(image.shape[1], kernel[0]), use.positive("groups"));
  image.shape[1] = kernel[1] * use.integer("groups");
  const std::vector<int64_t> extra = per_axis(use, "output_padding", image.spatial.size(), 0);
  size_t axis = 0;
  for (const Slide& slide : slides(use, part(kernel, 2))) {
    Extent& extent = image.shape[axis + 2];
    require(Extent(extra[axis]).is_below(slide.stride), "bad attribute",
            "output_padding must be below the stride");
    require(!extent.equals(0), "bad shape", "the input is empty");
    extent = (extent - 1) * slide.stride + slide.reach + extra[axis++] - slide.before - slide.after;
  }
  return image.type(product_dtype(use));
}

Node pool_type(const Typing& use) {
  Image image(use, "layout");
  const std::vector<int64_t> window = per_axis(use, "pool_size", image.spatial.size(), 1);
  size_t axis = 2;
  for (const Slide& slide : slides(use, {window.begin(), window.end()})) {
    image.shape[axis] = window_count(image.shape[axis], slide, use.flag("ceil_mode"));
    ++axis;
  }
  return image.type(use.tensor(0).dtype);
}

Node resized(Image image, const Extents& size, Type dtype) {
  require(size.size() == 1 || size.size() == image.spatial.size(), "bad attribute",
          "the size has the wrong length");
  for (size_t axis = 0; axis < image.spatial.size(); ++axis) {
    require(!image.shape[axis + 2].equals(0), "bad shape", "the input is empty");
    image.shape[axis + 2] = size[axis % size.size()];
  }
  return image.type(dtype);
}

Node adaptive_pool_type(const Typing& use) {
  const Image image(use, "layout");
  return resized(image,
                 use.has("output_size") ? extents_of(use["output_size"].operands())
                                        : part(image.shape, 2),
                 use.tensor(0).dtype);
}

Node resize_type(const Typing& use) {
  const Image image(use, "layout");
  const size_t corners = use["roi"].operands().size();
  require(corners <= 1 || corners == 2 * image.spatial.size(), "bad attribute",
          "roi has the wrong length");
  return resized(image, use.shape(1), use.dtype("out_dtype", use.tensor(0).dtype));
}

Node grid_sample_type(const Typing& use) {
  const Image image(use, "layout");
  const Extents grid = use.tensor(1, 4).shape;
  require(use.tensor(1).dtype.is_float(), "type mismatch", "the grid must hold floats");
  same_shape(part(grid, 0, 2), {image.shape[0], 2});
  if (use.text("layout") != "NCHW") {
    throw Untyped{};
  }
  return resized(image, part(grid, 2), use.tensor(0).dtype);
}

Node affine_grid_type(const Typing& use) {
  const Shaped theta = use.tensor(0, 3);
  const Extents size = use.shape(1);
  if (size.size() != 2) {
    throw Untyped{};
  }
  same_shape(part(theta.shape, 1), {2, 3});
  return Shaped{theta.dtype, part(theta.shape, 0, 2) + size}.node();
}

void add_rows_of_rank(Rows& rows, int rank) {
  const std::string_view letters = std::string_view("DHW").substr(3 - rank);
  const std::string ones = fmt::format("[{}]", std::string_view("1 1 1").substr(0, 2 * rank - 1));
  const std::string zeros = fmt::format("[{}]", std::string_view("0 0 0").substr(0, 2 * rank - 1));
  const std::string steps = fmt::format("strides:ints={}, padding:ints={}, ", ones, zeros);
  const auto convolution = [&](const std::string& extra, const char* kernel) {
    return fmt::format("data, weight, {}{}dilation:ints={}, groups:int=1, data_layout:text=NC{}, "
                       "kernel_layout:text={}{}, out_layout:text=None, out_dtype:dtype=None",
                       steps, extra, ones, letters, kernel, letters);
  };
  const std::string layouts = fmt::format("layout:text=NC{}, out_layout:text=None", letters);
  const auto pool = [&](const char* counts_padding) {
    return fmt::format("data, pool_size:ints={}, {}dilation:ints={}, ceil_mode:bool=False, "
                       "count_include_pad:bool={}, {}",
                       ones, steps, ones, counts_padding, layouts);
  };
  const auto name = [&](const char* stem) { return fmt::format("{}{}d", stem, rank); };
  rows.insert(
      rows.end(),
      {
          {name("nn.conv"), convolution("", "OI"), convolution_type, kReals},
          {name("nn.conv") + "_transpose", convolution("output_padding:ints=" + zeros + ", ", "IO"),
           transposed_type, kReals, rank == 3 ? 25 : 19},
          {name("nn.max_pool"), pool("False"), pool_type, kReals},
          {name("nn.avg_pool"), pool(rank == 2 ? "False" : "True!"), pool_type, kReals},
          {name("nn.adaptive_avg_pool"), "data, output_size:ints=None, " + layouts,
           adaptive_pool_type, kReals},
          {rank == 2 ? "topi.nn.adaptive_pool" : name("topi.nn.adaptive_pool"),
           fmt::format("data, output_size:ints, pool_type:avg|max, layout:text=NC{}", letters),
           adaptive_pool_type, kReals},
      });
}

std::string resize_signature(const char* layout, const char* rounding) {
  return fmt::format("data, size:shape, roi:floats=None, layout:text={}, "
                     "method:linear|nearest_neighbor|cubic=linear, "
                     "coordinate_transformation_mode:half_pixel|align_corners|asymmetric|pytorch_"
                     "half_pixel|tf_half_pixel_for_nn|tf_crop_and_resize=half_pixel, "
                     "rounding_method:round||floor|ceil|round_prefer_floor|round_prefer_ceil={}, "
                     "cubic_alpha:float=-0.75!, cubic_exclude:int=0, extrapolation_value:float=0, "
                     "out_dtype:dtype=None",
                     layout, rounding);
}

} // namespace

Rows window_rows() {
  Rows rows = {
      {"image.resize2d", resize_signature("NCHW", "round"), resize_type, kReals},
      {"image.resize3d", resize_signature("NCDHW", ""), resize_type, kReals, 25},
      {"image.grid_sample",
       "data, grid, method:bilinear|nearest|bicubic=bilinear, layout:text=NCHW, "
       "padding_mode:zeros|border|reflection=zeros, align_corners:bool=False",
       grid_sample_type, kFloats, 25},
      {"image.affine_grid", "data, size:shape, align_corners:bool=True", affine_grid_type, kFloats,
       25},
  };
  for (int rank = 1; rank <= 3; ++rank) {
    add_rows_of_rank(rows, rank);
  }
  return rows;
}

} // namespace tirade::ir::graph
