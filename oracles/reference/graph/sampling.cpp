#include "oracles/reference/graph/meaning.h"

#include <cmath>

namespace tirade::reference::graph {
namespace {

/// A position on one axis of an image, and how far rounding may move it.
struct Coordinate {
  double center, error;
};

/// What one axis adds to a sample. A position outside the image stands for zero.
struct Taps {
  std::vector<std::pair<int64_t, double>> weights;
  double error = 0; ///< Of each weight.
  Trust trust = Trust::Promised;
};

double cubic_weight(double distance, double alpha) {
  if (distance >= 2) {
    return 0;
  }
  return distance <= 1 ? ((alpha + 2) * distance - (alpha + 3)) * distance * distance + 1
                       : (((distance - 5) * distance + 8) * distance - 4) * alpha;
}

/// Linear, or cubic with this alpha. The taps reach as far as rounding might take them.
Taps spline_taps(Coordinate x, std::optional<double> alpha, double unit) {
  const int64_t reach = alpha ? 2 : 1;
  const double steepness = alpha ? 2 + std::abs(*alpha) : 1;
  Taps taps{.error = steepness * (x.error + (alpha ? 16 : 3) * unit)};
  const auto last = static_cast<int64_t>(std::floor(x.center + x.error)) + reach;
  for (auto position = static_cast<int64_t>(std::floor(x.center - x.error)) + 1 - reach;
       position <= last; ++position) {
    const double distance = std::abs(x.center - static_cast<double>(position));
    taps.weights.emplace_back(position,
                              alpha ? cubic_weight(distance, *alpha) : std::max(1 - distance, 0.0));
  }
  return taps;
}

Taps nearest_tap(const Use& use, Coordinate x, std::string_view rounding) {
  const auto rounded = [&](double position) {
    if (rounding == "floor" || rounding == "round_prefer_ceil") {
      return std::floor(rounding == "floor" ? position : position + 0.5);
    }
    return rounding == "round" ? std::nearbyint(position)
                               : std::ceil(rounding == "ceil" ? position : position - 0.5);
  };
  Value doubt;
  if (rounded(x.center - x.error) != rounded(x.center + x.error)) {
    doubt.distrust(Trust::Uncompared);
  } else if (rounding == "round" && std::round(x.center) != std::nearbyint(x.center) &&
             x.center > 0) {
    use.run.raise(Event::RoundingTie, ir::kFloat32, doubt);
  }
  return {{{static_cast<int64_t>(rounded(x.center)), 1}}, 0, doubt.trust};
}

/// One channel's weighted sum over the taps of all spatial axes, as a number of type `inner`. Taps
/// without an error choose one element, which is kept as it is.
Number sample(const Use& use, const Array& image, Index index, const std::vector<Taps>& axes,
              ir::Type inner) {
  Shape counts;
  for (const Taps& taps : axes) {
    counts.push_back(std::ssize(taps.weights));
  }
  const bool is_choice = axes[0].error == 0;
  Number result{&use.run, is_choice ? image.dtype : inner};
  double center = 0;
  double spread = 0;
  Value doubt;
  use.run.spend(element_count(counts));
  for_each_index(counts, [&](const Index& choice) {
    double weight = 1;
    double most = 1;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const auto [position, share] = axes[axis].weights[choice[axis]];
      index[axis + 2] = position;
      weight *= share;
      most *= std::abs(share) + axes[axis].error;
      doubt.distrust(axes[axis].trust);
    }
    const Number pixel =
        image.contains(index) ? use.number(image, index) : Number{&use.run, image.dtype};
    result.value = pixel.value;
    doubt.distrust(pixel.value.trust);
    center += weight * pixel.center();
    spread += most * pixel.radius() + (most - std::abs(weight)) * std::abs(pixel.center());
  });
  if (!is_choice) {
    const Format& format = format_of(inner);
    const Event event = estimate(format, round_to(format, center), center, spread,
                                 spread == 0 ? 0 : 1, result.value);
    use.run.raise(event, inner, result.value);
  }
  result.value.distrust(doubt.trust);
  return result;
}

/// Resizing works out positions and weights in float32, whatever the image's dtype.
constexpr double kResizeUnit = 0x1p-24;

Coordinate resize_source(const Use& use, size_t axis, double position, double from, double to) {
  const std::string_view mode = use.text("coordinate_transformation_mode");
  double scale = from / to;
  double offset = mode == "asymmetric"             ? 0
                  : mode == "tf_half_pixel_for_nn" ? scale / 2
                                                   : scale / 2 - 0.5;
  if (mode == "align_corners" || mode == "tf_crop_and_resize") {
    const ir::Nodes& roi = use["roi"].operands();
    const auto corner = [&](size_t entry) {
      return roi.empty() ? 0 : roi[entry % roi.size()].real();
    };
    const double start = mode == "align_corners" ? 0 : corner(axis);
    const double end = mode == "align_corners" ? 1 : corner(roi.size() / 2 + axis);
    scale = to > 1 ? (end - start) * (from - 1) / (to - 1) : 0;
    offset = (to > 1 || mode == "align_corners" ? start : (start + end) / 2) * (from - 1);
  }
  offset = mode == "pytorch_half_pixel" && to == 1 ? 0 : offset;
  const auto is_short = [](double number) { return number * 64 == std::trunc(number * 64); };
  const bool is_exact =
      is_short(scale) && is_short(offset) && mode != "tf_crop_and_resize" && from < 0x1p16;
  const double size = std::abs(position * scale) + std::abs(offset);
  return {position * scale + offset,
          is_exact ? 0 : 6 * kResizeUnit * (size + (mode.contains("half") ? 1 : 0))};
}

Taps resize_taps(const Use& use, Coordinate x, int64_t extent) {
  const std::string_view method = use.text("method");
  std::string_view rounding = use.text("rounding_method");
  if (rounding.empty()) {
    rounding = use.text("coordinate_transformation_mode") == "align_corners" ? "round" : "floor";
  }
  // Far outside the image every tap is the edge.
  x.center = std::clamp(x.center, -4.0, static_cast<double>(extent) + 4);
  x.error = std::min(x.error, 1.0);
  Taps taps =
      method == "nearest_neighbor"
          ? nearest_tap(use, x, rounding)
          : spline_taps(x,
                        method == "cubic" ? std::optional(use.real("cubic_alpha")) : std::nullopt,
                        kResizeUnit);
  if (method == "cubic" && use.flag("cubic_exclude")) {
    double total = 0;
    for (auto& [position, weight] : taps.weights) {
      weight = position >= 0 && position < extent ? weight : 0;
      total += weight;
    }
    for (auto& [position, weight] : taps.weights) {
      weight /= total;
    }
    taps.error *= 8 / (total * total);
  }
  for (auto& [position, weight] : taps.weights) {
    position = std::clamp<int64_t>(position, 0, extent - 1);
  }
  return taps;
}

Datum resize(const Use& use) {
  const std::string layout = plain_layout(use.tensor(0).rank());
  const Array image = in_layout(use.tensor(0), use.text("layout"), layout);
  const Shape size = use.shape(1);
  Shape shape = image.shape;
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    shape[axis] = size[(axis - 2) % size.size()];
  }
  const ir::Type dtype = use.dtype("out_dtype", image.dtype);
  const bool crops = use.text("coordinate_transformation_mode") == "tf_crop_and_resize";
  const Array result = tabulate(dtype, shape, [&](const Index& index) {
    std::vector<Taps> axes;
    bool is_outside = false;
    Trust trust = Trust::Promised;
    for (size_t axis = 2; axis < shape.size(); ++axis) {
      const auto from = static_cast<double>(image.shape[axis]);
      const Coordinate x = resize_source(use, axis - 2, static_cast<double>(index[axis]), from,
                                         static_cast<double>(shape[axis]));
      const double inside_by = std::min(x.center, from - 1 - x.center);
      is_outside = is_outside || (crops && !(inside_by >= 0));
      trust = crops && std::abs(inside_by) < x.error ? Trust::Uncompared : trust;
      axes.push_back(is_outside ? Taps() : resize_taps(use, x, image.shape[axis]));
    }
    Value element = (is_outside ? use.literal("extrapolation_value", dtype)
                                : sample(use, image, index, axes, ir::kFloat32).as(dtype))
                        .value;
    element.distrust(trust);
    return element;
  });
  return in_layout(result, layout, use.text("layout"));
}

/// Brings a position into the image, as the padding mode asks.
double padded_position(const Use& use, double position, double extent) {
  const std::string_view mode = use.text("padding_mode");
  if (mode == "zeros") {
    return std::clamp(position, -4.0, extent + 4);
  }
  const double low = use.flag("align_corners") ? 0 : -0.5;
  const double span = extent - 1 - 2 * low;
  if (mode == "reflection" && span > 0) {
    position = low + span - std::abs(std::fmod(std::abs(position - low), 2 * span) - span);
  }
  return std::clamp(position, 0.0, extent - 1);
}

Taps grid_taps(const Use& use, const Number& written, int64_t pixels, double unit) {
  const auto extent = static_cast<double>(pixels);
  const Number source = use.flag("align_corners") ? (written + 1) * (extent - 1) / 2
                                                  : (written + 1) * extent / 2 - 0.5;
  Coordinate x{source.center(), source.radius()};
  if (!(std::abs(x.center) < 0x1p20 && x.error < 1)) {
    return {{{0, 1}}, unit, Trust::Uncompared};
  }
  const std::string_view method = use.text("method");
  if (method != "bicubic") {
    x.error +=
        use.text("padding_mode") == "reflection" ? 4 * unit * (std::abs(x.center) + extent) : 0;
    x.center = padded_position(use, x.center, extent);
  }
  Taps taps = method == "nearest"
                  ? nearest_tap(use, x, "round")
                  : spline_taps(x, method == "bicubic" ? std::optional(-0.75) : std::nullopt, unit);
  for (auto& [position, weight] : taps.weights) {
    position = static_cast<int64_t>(padded_position(use, static_cast<double>(position), extent));
  }
  taps.trust = std::max(taps.trust, source.value.trust);
  return taps;
}

Datum grid_sample(const Use& use) {
  const Array& image = use.tensor(0);
  const Array& grid = use.tensor(1);
  const double unit =
      std::max({format_of(image.dtype).unit, format_of(grid.dtype).unit, kResizeUnit});
  return tabulate(image.dtype, joined(part(image.shape, 0, 2), part(grid.shape, 2)),
                  [&](const Index& index) {
                    const auto taps = [&](int64_t entry) {
                      return grid_taps(use, use.number(grid, {index[0], entry, index[2], index[3]}),
                                       image.shape[3 - entry], unit);
                    };
                    return sample(use, image, index, {taps(1), taps(0)}, image.dtype).value;
                  });
}

Datum affine_grid(const Use& use) {
  const Array& theta = use.tensor(0);
  const Shape size = use.shape(1);
  return tabulate(theta.dtype, joined({theta.shape[0], 2}, size), [&](const Index& index) {
    Number sum = use.number(theta, {index[0], index[1], 2});
    for (int64_t axis = 0; axis < 2; ++axis) {
      const auto steps = static_cast<double>(size[axis] - (use.flag("align_corners") ? 1 : 0));
      const double offset =
          static_cast<double>(index[axis + 2]) + (use.flag("align_corners") ? 0 : 0.5);
      // The last position may be kept a little inside the image.
      Number position = sum.constant(steps > 0 ? 2 * offset / steps - 1 : 0)
                            .widened(2e-7 + 6 * format_of(sum.type).unit);
      if (steps == 0) {
        use.run.leave_open("corners of one pixel", position.value);
      }
      sum = sum + use.number(theta, {index[0], index[1], 1 - axis}) * position;
    }
    return sum.value;
  });
}

} // namespace

Meanings sampling_meanings() {
  return {{"image.resize2d", resize},
          {"image.resize3d", resize},
          {"image.grid_sample", grid_sample},
          {"image.affine_grid", affine_grid}};
}

} // namespace tirade::reference::graph
