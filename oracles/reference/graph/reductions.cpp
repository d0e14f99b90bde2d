#include "oracles/reference/graph/meaning.h"

#include <cmath>

namespace tirade::reference::graph {
namespace {

using ir::Op;

/// `statistic` gets the elements of each lane; an empty lane gives `identity`.
Meaning reduction(const char* name, Number (*statistic)(const Numbers&), int64_t identity = 0) {
  return {name, [=](const Use& use) {
            const Array& data = use.tensor(0);
            const Axes axes = use.axes("axis", data.rank());
            Array result{data.dtype, reduced_shape(use, axes)};
            for (const Places& lane : lanes_along(data.shape, axes)) {
              result.values.push_back((lane.empty() ? use.whole(identity, data.dtype)
                                                    : statistic(numbers_at(use, data, lane)))
                                          .value);
            }
            return result;
          }};
}

template <Op op> Number folded(const Numbers& numbers) { return fold(op, numbers); }

Number average(const Numbers& numbers) {
  return mean_of(fold(Op::Add, numbers), std::ssize(numbers));
}

Number variance(const Numbers& numbers) { return variance_of(numbers, average(numbers)); }

Number deviation(const Numbers& numbers) {
  // A variance is never negative, though its radius may reach below zero.
  return compute(Op::Sqrt, greatest(variance(numbers), 0));
}

Datum collapse_sum(const Use& use) {
  const Array& data = use.tensor(0);
  const Shape shape = use.is("collapse_sum_to") ? use.shape(1) : use.tensor(1).shape;
  Array result{data.dtype, shape, std::vector<Value>(element_count(shape))};
  for_each_index(data.shape, [&](const Index& index) {
    const size_t place = result.broadcast_place(index);
    result.values[place] = (use.number(result, place) + use.number(data, index)).value;
  });
  return result;
}

Datum scan(const Use& use) {
  const Array& data = use.tensor(0);
  const ir::Type dtype = use.dtype("dtype", data.dtype);
  const Op op = use.is("cumsum") ? Op::Add : Op::Mul;
  const bool is_exclusive = use.flag("exclusive");
  Array result{dtype, use.has("axis") ? data.shape : Shape{std::ssize(data.values)}, data.values};
  for (const Places& lane : lanes_along(data.shape, use.axes("axis", data.rank()))) {
    Number total = use.whole(op == Op::Add ? 0 : 1, dtype);
    for (size_t position = 0; position < lane.size(); ++position) {
      if (!is_exclusive || position > 0) {
        total =
            compute(op, total, use.number(data, lane[position - (is_exclusive ? 1 : 0)]).as(dtype));
      }
      result.values[lane[position]] = total.value;
    }
  }
  return result;
}

/// Each less the largest. Any number may be taken off all, so the largest one's radius is dropped.
Numbers shifted_down(Numbers numbers) {
  const Number top = fold(Op::Max, numbers);
  Number shift{top.run, top.type, exact_real(top.value.natural())};
  shift.value.trust = top.value.trust;
  const double rounding = 2 * top.radius() * format_of(top.type).unit;
  for (Number& number : numbers) {
    number = (number - shift).widened(rounding);
  }
  return numbers;
}

Numbers exponentials(Numbers numbers) {
  std::ranges::transform(numbers, numbers.begin(),
                         [](const Number& number) { return exp(number); });
  return numbers;
}

Numbers log_softmax_of(const Numbers& given) {
  Numbers numbers = shifted_down(given);
  const Number total = log(fold(Op::Add, exponentials(numbers)));
  std::ranges::transform(numbers, numbers.begin(),
                         [&](const Number& number) { return number - total; });
  return numbers;
}

Datum softmax(const Use& use) {
  const Array& data = use.tensor(0);
  Array result{data.dtype, data.shape, data.values};
  for (const Places& lane : data.values.empty()
                                ? std::vector<Places>()
                                : lanes_along(data.shape, use.axes("axis", data.rank()))) {
    const Numbers numbers =
        (use.mentions("log") ? log_softmax_of : softmax_of)(numbers_at(use, data, lane));
    for (size_t position = 0; position < lane.size(); ++position) {
      result.values[lane[position]] = numbers[position].value;
    }
  }
  return result;
}

} // namespace

Shape reduced_shape(const Use& use, const Axes& axes) {
  const Array& data = use.tensor(0);
  Shape shape;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    const bool is_reduced = std::ranges::count(axes, axis) != 0;
    if (!is_reduced || use.flag("keepdims")) {
      shape.push_back(is_reduced ? 1 : data.shape[axis]);
    }
  }
  return shape;
}

Number variance_of(const Numbers& numbers, const Number& mean) {
  Number sum = mean.constant(0);
  for (const Number& number : numbers) {
    const Number distance = number - mean;
    sum = sum + distance * distance;
  }
  return mean_of(sum, std::ssize(numbers));
}

Numbers softmax_of(const Numbers& given) {
  Numbers numbers = exponentials(shifted_down(given));
  const Number total = fold(Op::Add, numbers);
  std::ranges::transform(numbers, numbers.begin(),
                         [&](const Number& number) { return number / total; });
  return numbers;
}

Meanings reduction_meanings() {
  return {
      reduction("sum", folded<Op::Add>),
      reduction("prod", folded<Op::Mul>, 1),
      reduction("max", folded<Op::Max>),
      reduction("min", folded<Op::Min>),
      reduction("topi.all", folded<Op::And>, 1),
      reduction("topi.any", folded<Op::Or>),
      reduction("mean", average),
      reduction("variance", variance),
      reduction("std", deviation),
      {"collapse_sum_to", collapse_sum},
      {"collapse_sum_like", collapse_sum},
      {"cumsum", scan},
      {"cumprod", scan},
      {"nn.softmax", softmax},
      {"nn.log_softmax", softmax},
  };
}

} // namespace tirade::reference::graph
