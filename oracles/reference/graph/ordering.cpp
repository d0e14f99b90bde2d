#include "oracles/reference/graph/meaning.h"

#include "oracles/reference/integers.h"
#include <cmath>

namespace tirade::reference::graph {
namespace {

/// Holds any 64-bit integer or double exactly.
using Key = long double;

struct Candidate {
  int64_t position;
  Value value;
  Key natural, low, high;
};

/// One place in a lane's sorted order.
struct Ranked {
  Value value, position;
  bool is_tied = false; ///< With a neighbour, and exactly.
};

Candidate candidate_of(const Number& number, int64_t position, bool descends) {
  Candidate entry{position, number.value};
  if (number.type.is_float() && std::isnan(number.value.natural())) {
    number.run->raise(Event::NotFinite, number.type, entry.value);
    entry.natural = entry.low = entry.high = INFINITY;
    return entry;
  }
  const Key sign = descends ? -1 : 1;
  entry.natural =
      sign * (number.type.is_float() ? Key{number.value.natural()}
                                     : static_cast<Key>(widen(number.type, number.value.bits)));
  const Key center = number.radius() == 0 ? entry.natural : sign * number.center();
  entry.low = center - number.radius();
  entry.high = center + number.radius();
  return entry;
}

/// A stable sort. Whatever the roundings, the value of each rank lies between the lower and the
/// upper bound of that rank. A position is uncompared if another element may take its rank.
std::vector<Ranked> ranked(const Numbers& numbers, bool descends) {
  std::vector<Candidate> order;
  Trust doubt = Trust::Promised;
  for (const Number& number : numbers) {
    order.push_back(candidate_of(number, std::ssize(order), descends));
    doubt = std::max(doubt, order.back().value.trust);
  }
  std::ranges::sort(
      order, {}, [](const Candidate& entry) { return std::pair(entry.natural, entry.position); });
  const auto sorted_by = [&](Key Candidate::* bound) {
    std::vector<Key> keys(order.size());
    std::ranges::transform(order, keys.begin(), bound);
    std::ranges::sort(keys);
    return keys;
  };
  const std::vector<Key> lows = sorted_by(&Candidate::low);
  const std::vector<Key> highs = sorted_by(&Candidate::high);
  std::vector<Ranked> ranks;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const Candidate& entry = order[rank];
    const auto meeting = (std::ranges::upper_bound(lows, entry.high) - lows.begin()) -
                         (std::ranges::lower_bound(highs, entry.low) - highs.begin());
    const auto equals = std::ranges::equal_range(order, entry.natural, {}, &Candidate::natural);
    const bool is_exact =
        meeting == std::ssize(equals) &&
        std::ranges::all_of(equals, [](const Candidate& other) { return other.low == other.high; });
    Ranked& place = ranks.emplace_back(entry.value, Value{entry.position}, meeting > 1 && is_exact);
    if (meeting > 1 && !is_exact) {
      const auto low = static_cast<double>(descends ? -highs[rank] : lows[rank]);
      const auto high = static_cast<double>(descends ? -lows[rank] : highs[rank]);
      place.value = real_within(entry.value.natural(), {low, high});
      place.position.distrust(Trust::Uncompared);
    }
    place.value.distrust(doubt);
    place.position.distrust(doubt);
  }
  return ranks;
}

/// No order is promised among equal elements.
Value position_as(const Use& use, const Ranked& rank, ir::Type dtype) {
  Value position = Number{&use.run, ir::kInt64, rank.position}.as(dtype).value;
  if (rank.is_tied) {
    use.run.leave_open("order of equal elements", position);
  }
  return position;
}

/// The first `count` of each lane in sorted order: their values, or their positions as `dtype`.
Array sorted(const Use& use, int64_t count, bool descends, ir::Type dtype = ir::kVoid) {
  const Array& data = use.tensor(0);
  const Axes axes = use.axes("axis", data.rank());
  Array result{dtype.is_void() ? data.dtype : dtype, data.shape};
  result.shape[axes[0]] = count < 1 ? data.shape[axes[0]] : count;
  result.values.resize(element_count(result.shape));
  const std::vector<Places> sources = lanes_along(data.shape, axes);
  const std::vector<Places> targets = lanes_along(result.shape, axes);
  for (size_t lane = 0; lane < sources.size(); ++lane) {
    const std::vector<Ranked> ranks = ranked(numbers_at(use, data, sources[lane]), descends);
    for (size_t rank = 0; rank < targets[lane].size(); ++rank) {
      result.values[targets[lane][rank]] =
          dtype.is_void() ? ranks[rank].value : position_as(use, ranks[rank], dtype);
    }
  }
  return result;
}

Datum topk(const Use& use) {
  Data results;
  if (use.text("ret_type") != "indices") {
    results.emplace_back(sorted(use, use.integer("k"), use.flag("largest")));
  }
  if (use.text("ret_type") != "values") {
    results.emplace_back(sorted(use, use.integer("k"), use.flag("largest"), use.dtype("dtype")));
  }
  return results.size() == 1 ? results[0] : Datum(results);
}

/// Among equal elements it is the first, or with `select_last_index` the last.
Datum position_of_extreme(const Use& use) {
  const Array& data = use.tensor(0);
  Axes axes = use.axes("axis", data.rank());
  std::ranges::sort(axes);
  const bool takes_last = use.mentions("topi") && use.flag("select_last_index");
  Array result{ir::kInt64, reduced_shape(use, axes)};
  for (Places lane : lanes_along(data.shape, axes)) {
    if (takes_last) {
      std::ranges::reverse(lane);
    }
    Value position = ranked(numbers_at(use, data, lane), use.mentions("max"))[0].position;
    position.bits = takes_last ? std::ssize(lane) - 1 - position.bits : position.bits;
    result.values.push_back(position);
  }
  return result;
}

/// The lower of two middle elements, as PyTorch has it.
Datum median(const Use& use) {
  const Array& data = use.tensor(0);
  const Axes axes = use.axes("axis", data.rank());
  const bool gives_positions = use.integers("axis").size() == 1;
  Array values{data.dtype, reduced_shape(use, axes)};
  Array positions{ir::kInt64, values.shape};
  for (const Places& lane : lanes_along(data.shape, axes)) {
    const Ranked middle = ranked(numbers_at(use, data, lane), false)[(lane.size() - 1) / 2];
    values.values.push_back(middle.value);
    positions.values.push_back(gives_positions ? position_as(use, middle, ir::kInt64) : Value{});
  }
  return gives_positions ? Datum(Data{values, positions}) : values;
}

Datum unique(const Use& use) {
  const Array& data = use.tensor(0);
  Numbers numbers;
  for (size_t place = 0; place < data.values.size(); ++place) {
    numbers.push_back(use.number(data, place));
  }
  std::vector<Ranked> ranks = ranked(numbers, false);
  for (const Ranked& rank : ranks) {
    use.run.rely_on(rank.position, "a shape");
  }
  const auto repeats = std::ranges::unique(ranks, [&](const Ranked& a, const Ranked& b) {
    return compute(ir::Op::Eq, numbers[a.position.bits], numbers[b.position.bits]).value.bits != 0;
  });
  ranks.erase(repeats.begin(), repeats.end());
  if (!use.flag("sorted")) {
    std::ranges::sort(ranks, {}, [](const Ranked& rank) { return rank.position.bits; });
  }
  return tabulate(data.dtype, {std::ssize(ranks)},
                  [&](const Index& index) { return ranks[index[0]].value; });
}

Datum bucketize(const Use& use) {
  const Array& data = use.tensor(0);
  const Array& boundaries = use.tensor(1);
  Value start;
  for (size_t place = 1; place < boundaries.values.size(); ++place) {
    const Value rises = (use.number(boundaries, place - 1) < use.number(boundaries, place)).value;
    start.distrust(rises.trust);
    if (rises.bits == 0) {
      use.run.leave_open("boundaries out of order", start);
    }
  }
  const ir::Type dtype = use.flag("out_int32") ? ir::kInt32 : ir::kInt64;
  const ir::Op passes = use.flag("right") ? ir::Op::Le : ir::Op::Lt;
  return tabulate(dtype, data.shape, [&](const Index& index) {
    Number count{&use.run, dtype, start};
    for (size_t place = 0; place < boundaries.values.size(); ++place) {
      count =
          count + compute(passes, use.number(boundaries, place), use.number(data, index)).as(dtype);
    }
    return count.value;
  });
}

} // namespace

Meanings ordering_meanings() {
  return {
      {"sort", [](const Use& use) { return sorted(use, 0, use.flag("descending")); }},
      {"argsort",
       [](const Use& use) { return sorted(use, 0, use.flag("descending"), use.dtype("dtype")); }},
      {"topk", topk},
      {"argmax", position_of_extreme},
      {"argmin", position_of_extreme},
      {"topi.argmax", position_of_extreme},
      {"topi.argmin", position_of_extreme},
      {"median", median},
      {"unique", unique},
      {"bucketize", bucketize},
  };
}

} // namespace tirade::reference::graph
