#include "oracles/reference/graph/meaning.h"

#include <cmath>

namespace tirade::reference::graph {
namespace {

using ir::Op;

struct Moments {
  Number mean, variance;
};

/// The variance may be found as the mean of the squares less the square of the mean. That is
/// allowed to cost ten bits: a result that loses more to it is wrong.
Moments moments_of(const Numbers& numbers, double epsilon) {
  constexpr double kMostCancelled = 1024;
  const Number mean = mean_of(fold(Op::Add, numbers), std::ssize(numbers));
  const Number variance = variance_of(numbers, mean);
  const double squares = std::min(variance.center() + mean.center() * mean.center(),
                                  kMostCancelled * (variance.center() + epsilon));
  // Formats of 16 bits accumulate in float32 when they go this way.
  const double unit = format_of(mean.type == ir::kFloat16 ? ir::kFloat32 : mean.type).unit;
  return {mean, variance.widened(3 * (static_cast<double>(numbers.size()) + 2) * unit * squares)};
}

Number reciprocal_root(const Use& use, const Number& variance) {
  return compute(Op::Rsqrt, greatest(variance, 0) + use.literal("epsilon", variance.type));
}

/// Scales by gamma and shifts by beta, each at this place, as far as the use asks for them.
Number affine(const Use& use, Number number, size_t place) {
  number = use.flag("scale") ? number * use.number(use.tensor(1), place) : number;
  return use.flag("center") ? number + use.number(use.tensor(2), place) : number;
}

/// Brings each lane to mean 0 and variance 1. `entry` gives the place in gamma and beta, from an
/// element's place in the data and its position in the lane.
Array standardized(const Use& use, const std::vector<Places>& lanes,
                   const std::function<size_t(size_t, size_t)>& entry) {
  const Array& data = use.tensor(0);
  Array result{data.dtype, data.shape, data.values};
  for (const Places& lane : std::span(lanes).first(data.values.empty() ? 0 : lanes.size())) {
    const Numbers numbers = numbers_at(use, data, lane);
    const Moments moments = moments_of(numbers, use.real("epsilon"));
    const Number scale = reciprocal_root(use, moments.variance);
    for (size_t position = 0; position < lane.size(); ++position) {
      result.values[lane[position]] =
          affine(use, (numbers[position] - moments.mean) * scale, entry(lane[position], position))
              .value;
    }
  }
  return result;
}

Datum layer_norm(const Use& use) {
  const Shape& shape = use.tensor(0).shape;
  return standardized(use, lanes_along(shape, use.axes("axes", shape.size())),
                      [](size_t, size_t position) { return position; });
}

/// `instance_norm` has a group for each channel.
Datum group_norm(const Use& use) {
  const Shape& shape = use.tensor(0).shape;
  const size_t channel = use.axis("channel_axis", shape.size());
  const int64_t channels = shape[channel];
  const int64_t width = use.is("nn.group_norm") ? channels / use.integer("num_groups") : 1;
  const Shape grouped =
      joined(joined(part(shape, 0, channel), {channels / std::max<int64_t>(width, 1), width}),
             part(shape, channel + 1));
  Axes axes = {channel + 1};
  for (const size_t axis : use.axes("axes", shape.size())) {
    axes.push_back(axis > channel ? axis + 1 : axis);
  }
  const int64_t stride = element_count(part(shape, channel + 1));
  return standardized(use, lanes_along(grouped, axes),
                      [&](size_t place, size_t) { return place / stride % channels; });
}

Datum rms_norm(const Use& use) {
  const Array& data = use.tensor(0);
  Array result{data.dtype, data.shape, data.values};
  for (const Places& lane : lanes_along(data.shape, use.axes("axes", data.rank()))) {
    const Numbers numbers = numbers_at(use, data, lane);
    if (!lane.empty()) {
      const Number scale = reciprocal_root(use, variance_of(numbers, numbers[0].constant(0)));
      for (size_t position = 0; position < lane.size(); ++position) {
        result.values[lane[position]] =
            (numbers[position] * scale * use.number(use.tensor(1), position)).value;
      }
    }
  }
  return result;
}

/// The scale may be folded into the weights of the sum that gave `x`, and the mean into the shift.
Number batch_normalized(const Use& use, const Number& x, const Moments& moments, size_t channel) {
  const Number scale = reciprocal_root(use, moments.variance);
  const double roundings = x.value.terms + 8.0;
  const double slack =
      roundings * format_of(x.type).unit * (x.magnitude() + moments.mean.magnitude());
  return affine(use, (x - moments.mean).widened(slack) * scale, channel);
}

/// The documentation and the implementation disagree on which of the two `momentum` weighs.
Value running_statistic(const Use& use, const Number& old, const Number& current) {
  const Number momentum = use.literal("momentum", old.type);
  const Number rest = old.attribute(1 - use.real("momentum")).widened(momentum.radius());
  Value updated = (rest * old + momentum * current).value;
  if (use.real("momentum") != 0.5) {
    use.run.leave_open("meaning of momentum", updated);
  }
  return updated;
}

Datum batch_norm(const Use& use) {
  const Array& data = use.tensor(0);
  Axes others;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    if (axis != use.axis("axis", data.rank())) {
      others.push_back(axis);
    }
  }
  Array result{data.dtype, data.shape, data.values};
  Array means = use.tensor(3);
  Array variances = use.tensor(4);
  size_t channel = 0;
  for (const Places& lane : lanes_along(data.shape, others)) {
    Moments moments{use.number(means, channel), use.number(variances, channel)};
    if (use.flag("training") && lane.empty()) {
      use.run.stop(Status::Undefined, "bad shape", "it has no value over an empty axis");
    }
    if (use.flag("training")) {
      const Moments old =
          std::exchange(moments, moments_of(numbers_at(use, data, lane), use.real("epsilon")));
      means.values[channel] = running_statistic(use, old.mean, moments.mean);
      variances.values[channel] = running_statistic(use, old.variance, moments.variance);
    } else if (moments.variance.center() < 0) {
      use.run.leave_open("negative variance", moments.variance.value);
    }
    for (const size_t place : lane) {
      result.values[place] = batch_normalized(use, use.number(data, place), moments, channel).value;
    }
    ++channel;
  }
  return Datum(Data{result, means, variances});
}

Datum local_response_norm(const Use& use) {
  const Array& data = use.tensor(0);
  const size_t axis = use.integer("axis");
  const int64_t size = use.integer("size");
  return tabulate(data.dtype, data.shape, [&](const Index& index) {
    Number sum{&use.run, data.dtype};
    Index other = index;
    for (other[axis] = 0; other[axis] < data.shape[axis]; ++other[axis]) {
      if (std::abs(other[axis] - index[axis]) <= size / 2) {
        sum = sum + use.number(data, other) * use.number(data, other);
      }
    }
    const Number base =
        use.literal("bias", data.dtype) + mean_of(use.literal("alpha", data.dtype) * sum, size);
    return (use.number(data, index) / compute(Op::Pow, base, use.literal("beta", data.dtype)))
        .value;
  });
}

} // namespace

Meanings normalization_meanings() {
  return {
      {"nn.batch_norm", batch_norm}, {"nn.layer_norm", layer_norm},
      {"nn.group_norm", group_norm}, {"nn.instance_norm", group_norm},
      {"nn.rms_norm", rms_norm},     {"topi.nn.lrn", local_response_norm},
  };
}

} // namespace tirade::reference::graph
