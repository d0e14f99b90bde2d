#include "oracles/reference/graph/meaning.h"

namespace tirade::reference::graph {
namespace {

/// How a window moves along one spatial axis.
struct Motion {
  int64_t size, stride, dilation, before, after;

  int64_t position(int64_t step, int64_t tap) const {
    return step * stride + tap * dilation - before;
  }

  /// The windows that fit; in `ceil_mode` also one that hangs over, if it starts in the input.
  int64_t steps(int64_t extent, bool ceil_mode = false) const {
    int64_t count = 0;
    while (position(count, size - 1) < extent + after) {
      ++count;
    }
    if (!ceil_mode) {
      return count;
    }
    count += position(count - 1, size - 1) < extent + after - 1 ? 1 : 0;
    return position(count - 1, 0) < extent ? count : count - 1;
  }
};

/// An attribute that is too short repeats.
int64_t cyclic(const Use& use, std::string_view parameter, size_t position) {
  const ir::Nodes& values = use[parameter].operands();
  return values[position % values.size()].integer();
}

std::vector<Motion> motions_of(const Use& use, const Shape& window) {
  std::vector<Motion> motions;
  motions.reserve(window.size());
  for (size_t axis = 0; axis < window.size(); ++axis) {
    motions.push_back({window[axis], cyclic(use, "strides", axis), cyclic(use, "dilation", axis),
                       cyclic(use, "padding", axis), cyclic(use, "padding", window.size() + axis)});
  }
  return motions;
}

Array plain_image(const Use& use, std::string_view layout) {
  return in_layout(use.tensor(0), use.text(layout), plain_layout(use.tensor(0).rank()));
}

Array in_result_layout(const Use& use, const Array& image, std::string_view layout) {
  const bool has_own = use.op->position_of("out_layout") && use.has("out_layout");
  return in_layout(image, plain_layout(image.rank()), use.text(has_own ? "out_layout" : layout));
}

Array converted(const Use& use, Array array, ir::Type dtype) {
  for (size_t place = 0; place < array.values.size(); ++place) {
    array.values[place] = use.number(array, place).as(dtype).value;
  }
  array.dtype = dtype;
  return array;
}

/// A convolution links each position of a small image, by each tap, to one of a large image. The
/// plain one sums into the small image, and the transposed one into the large.
Datum convolution(const Use& use) {
  const bool is_transposed = use.mentions("transpose");
  const ir::Type dtype = use.dtype("out_dtype", use.tensor(0).dtype);
  const Array data = converted(use, plain_image(use, "data_layout"), dtype);
  const Array kernel = converted(use,
                                 in_layout(use.tensor(1), use.text("kernel_layout"),
                                           plain_layout(data.rank(), is_transposed ? "IO" : "OI")),
                                 dtype);
  const Shape taps = part(kernel.shape, 1);
  const std::vector<Motion> motions = motions_of(use, part(kernel.shape, 2));
  const int64_t groups = use.integer("groups");
  Array result{dtype, {data.shape[0], is_transposed ? kernel.shape[1] * groups : kernel.shape[0]}};
  for (size_t axis = 0; axis < motions.size(); ++axis) {
    const Motion& motion = motions[axis];
    const int64_t extent = data.shape[axis + 2];
    result.shape.push_back(is_transposed ? motion.position(extent - 1, motion.size - 1) + 1 -
                                               motion.after + cyclic(use, "output_padding", axis)
                                         : motion.steps(extent));
  }
  result.values.resize(element_count(result.shape));
  const Array& large = is_transposed ? result : data;
  size_t small_place = 0;
  Index far(data.rank());
  for_each_index(is_transposed ? data.shape : result.shape, [&](const Index& near) {
    size_t kernel_place = near[1] * element_count(taps);
    use.run.spend(element_count(taps));
    far[0] = near[0];
    for_each_index(taps, [&](const Index& tap) {
      far[1] = near[1] / (kernel.shape[0] / groups) * kernel.shape[1] + tap[0];
      for (size_t axis = 0; axis < motions.size(); ++axis) {
        far[axis + 2] = motions[axis].position(near[axis + 2], tap[axis + 1]);
      }
      const Number weight = use.number(kernel, kernel_place++);
      if (large.contains(far)) {
        const size_t from = is_transposed ? small_place : large.place_of(far);
        const size_t to = is_transposed ? large.place_of(far) : small_place;
        result.values[to] = (use.number(result, to) + use.number(data, from) * weight).value;
      }
    });
    ++small_place;
  });
  // Padding is zeros that are multiplied too, so a weight that is not finite may reach any sum.
  for (size_t place = 0; place < kernel.values.size(); ++place) {
    if (const Trust trust = (use.number(kernel, place) * 0).value.trust;
        trust > Trust::Wrapped && dtype.is_float()) {
      std::ranges::for_each(result.values, [&](Value& value) { value.distrust(trust); });
      break;
    }
  }
  return in_result_layout(use, result, "data_layout");
}

Value pooled(const Use& use, const Numbers& numbers, bool takes_max, int64_t divisor) {
  if (numbers.empty()) {
    Value nothing;
    if (takes_max || divisor == 0) {
      use.run.leave_open("window of padding alone", nothing);
    }
    return nothing;
  }
  use.run.spend(std::ssize(numbers));
  return (takes_max ? fold(ir::Op::Max, numbers) : mean_of(fold(ir::Op::Add, numbers), divisor))
      .value;
}

Datum pool(const Use& use) {
  const Array data = plain_image(use, "layout");
  Shape window;
  while (window.size() + 2 < data.rank()) {
    window.push_back(cyclic(use, "pool_size", window.size()));
  }
  const std::vector<Motion> motions = motions_of(use, window);
  Shape shape = data.shape;
  for (size_t axis = 0; axis < motions.size(); ++axis) {
    shape[axis + 2] = motions[axis].steps(shape[axis + 2], use.flag("ceil_mode"));
  }
  const Array result = tabulate(data.dtype, shape, [&](const Index& index) {
    Numbers numbers;
    int64_t with_padding = 0;
    Index source = index;
    use.run.spend(element_count(window));
    for_each_index(window, [&](const Index& tap) {
      bool hangs_over = false;
      for (size_t axis = 0; axis < motions.size(); ++axis) {
        source[axis + 2] = motions[axis].position(index[axis + 2], tap[axis]);
        hangs_over = hangs_over || source[axis + 2] >= data.shape[axis + 2] + motions[axis].after;
      }
      with_padding += hangs_over ? 0 : 1;
      if (data.contains(source)) {
        numbers.push_back(use.number(data, source));
      }
    });
    return pooled(use, numbers, use.mentions("max"),
                  use.flag("count_include_pad") ? with_padding : std::ssize(numbers));
  });
  return in_result_layout(use, result, "layout");
}

Datum adaptive_pool(const Use& use) {
  const Array data = plain_image(use, "layout");
  Shape shape = data.shape;
  for (size_t axis = 2; use.has("output_size") && axis < data.rank(); ++axis) {
    shape[axis] = cyclic(use, "output_size", axis - 2);
  }
  const bool takes_max = use.mentions("topi") && use.text("pool_type") == "max";
  const Array result = tabulate(data.dtype, shape, [&](const Index& index) {
    Index first(data.rank());
    Shape window(data.rank());
    for (size_t axis = 0; axis < data.rank(); ++axis) {
      first[axis] = index[axis] * data.shape[axis] / shape[axis];
      window[axis] = ((index[axis] + 1) * data.shape[axis] - 1) / shape[axis] + 1 - first[axis];
    }
    Numbers numbers;
    for_each_index(window, [&](const Index& tap) {
      numbers.push_back(use.number(data, data.place_of(first) + data.place_of(tap)));
    });
    return pooled(use, numbers, takes_max, std::ssize(numbers));
  });
  return in_result_layout(use, result, "layout");
}

} // namespace

Meanings window_meanings() {
  Meanings meanings;
  for (const std::string rank : {"1d", "2d", "3d"}) {
    meanings.insert(meanings.end(),
                    {{"nn.conv" + rank, convolution},
                     {"nn.conv" + rank + "_transpose", convolution},
                     {"nn.max_pool" + rank, pool},
                     {"nn.avg_pool" + rank, pool},
                     {"nn.adaptive_avg_pool" + rank, adaptive_pool},
                     {"topi.nn.adaptive_pool" + (rank == "2d" ? "" : rank), adaptive_pool}});
  }
  return meanings;
}

} // namespace tirade::reference::graph
