#include "fuzz/generators/schedule/domains.h"

#include "compiler/ir/build.h"

#include <algorithm>

namespace tirade::fuzz::schedule_case {
namespace {

using ir::Node;

Node shifted(const Node& index, int64_t offset) {
  if (offset == 0) {
    return index;
  }
  return offset > 0 ? index + offset : index - (-offset);
}

Node scaled(const Node& index, int64_t factor) { return factor == 1 ? index : index * factor; }

void add_index(Domain& domain, const Node& index) {
  for (ir::Nodes& tap : domain.taps) {
    tap.push_back(index);
  }
}

/// Reads at the index and at up to two places after it.
void add_stencil(Draft& draft, Domain& domain, int64_t size) {
  const int64_t reach = draft.choices.between(1, std::min<int64_t>(2, size - 1));
  const Node axis = add_dimension(draft, domain, {size - reach});
  std::vector<ir::Nodes> taps;
  for (int64_t offset = 0; offset <= reach; ++offset) {
    for (ir::Nodes tap : domain.taps) {
      tap.push_back(shifted(axis, offset));
      if (offset == 0 || offset == reach || draft.choices.percent(50)) {
        taps.push_back(std::move(tap));
      }
    }
  }
  domain.taps = std::move(taps);
}

Node padded_index(Draft& draft, Domain& domain, int64_t size, bool clamps) {
  const int64_t before = draft.choices.pick({1, 0, 2, 1});
  const int64_t after = draft.choices.between(before == 0 ? 1 : 0, 2);
  const Node axis = add_dimension(draft, domain, {size + before + after});
  if (clamps) {
    return ir::minimum(ir::maximum(shifted(axis, -before), 0), size - 1);
  }
  if (before > 0) {
    domain.conditions.push_back(ir::le(ir::constant(axis.type(), before), axis));
  }
  if (after > 0) {
    domain.conditions.push_back(ir::lt(axis, size + before));
  }
  return shifted(axis, -before);
}

Node windowed_index(Draft& draft, Domain& domain, int64_t size) {
  const int64_t window = draft.choices.between(2, std::min<int64_t>(3, size));
  const int64_t stride = draft.choices.pick({1, 1, 2, 3});
  const int64_t dilation = size >= 2 * window && draft.choices.percent(15) ? 2 : 1;
  const int64_t places = (size - (window - 1) * dilation - 1) / stride + 1;
  const Node place = add_dimension(draft, domain, {places});
  return scaled(place, stride) +
         scaled(add_dimension(draft, domain, {window}, ir::AxisKind::Reduce), dilation);
}

/// An index into a dimension of two or more elements.
Node index_for(Draft& draft, Domain& domain, int64_t size, Reading reading) {
  Choices& choices = draft.choices;
  const auto axis_of = [&](int64_t extent) { return add_dimension(draft, domain, {extent}); };
  const int64_t factor = choices.between(2, 3);
  const int64_t offset = choices.between(0, std::min<int64_t>(2, size - 1));
  switch (reading) {
  case Reading::Sliced:
    return shifted(axis_of(std::max<int64_t>(1, size - offset - choices.between(0, 2))), offset);
  case Reading::Strided: return shifted(axis_of((size - offset - 1) / factor + 1) * factor, offset);
  case Reading::Wrapped: {
    const Node axis = axis_of(size + choices.pick({0, 0, 1, 3}));
    return ir::floormod(shifted(scaled(axis, choices.pick({1, 1, 2, 3})), offset), size);
  }
  case Reading::Reversed: return ir::constant(draft.index_type, size - 1) - axis_of(size);
  case Reading::Repeated:
    return ir::floordiv(axis_of(std::min<int64_t>(size * factor - offset, 24)), factor);
  case Reading::Fixed: return ir::constant(draft.index_type, offset);
  case Reading::Unflattened: {
    const int64_t inner = std::min(factor, size);
    const Node row = axis_of(size / inner);
    return row * inner + axis_of(inner);
  }
  case Reading::Padded:
  case Reading::Clamped: return padded_index(draft, domain, size, reading == Reading::Clamped);
  case Reading::Windowed: return windowed_index(draft, domain, size);
  default: return axis_of(size);
  }
}

/// One axis for all these dimensions, taken apart as a reshape does it.
void add_flattened(Draft& draft, Domain& domain, std::span<const Extent> extents) {
  int64_t rest = 1;
  for (const Extent& extent : extents) {
    rest *= extent.size;
  }
  const Node axis = add_dimension(draft, domain, {rest});
  const bool divides_first = draft.choices.percent(50);
  for (const Extent& extent : extents) {
    const int64_t whole = std::exchange(rest, rest / extent.size);
    if (&extent == &extents.front() || &extent == &extents.back()) {
      add_index(domain, &extent == &extents.front() ? ir::floordiv(axis, rest)
                                                    : ir::floormod(axis, extent.size));
    } else {
      add_index(domain, divides_first ? ir::floormod(ir::floordiv(axis, rest), extent.size)
                                      : ir::floordiv(ir::floormod(axis, whole), rest));
    }
  }
}

} // namespace

std::vector<Dimension> Domain::of_kind(ir::AxisKind kind) const {
  std::vector<Dimension> chosen = dimensions;
  std::erase_if(chosen, [&](const Dimension& dimension) { return dimension.kind != kind; });
  return chosen;
}

Node extent_node(const Extent& extent, ir::Type type) {
  return extent.symbol ? extent.symbol : ir::constant(type, extent.size);
}

Node add_dimension(Draft& draft, Domain& domain, const Extent& extent, ir::AxisKind kind) {
  const std::string_view letters = kind == ir::AxisKind::Reduce ? "krs" : "ijlm";
  const char letter = letters[domain.of_kind(kind).size() % letters.size()];
  const Node axis = ir::variable(draft.names.fresh(std::string("v") + letter), draft.index_type);
  domain.dimensions.push_back({axis, extent, kind});
  return axis;
}

Domain domain_reading(Draft& draft, const Operand& source, const std::vector<Reading>& readings) {
  Domain domain;
  for (size_t dim = 0; dim < source.extents.size(); ++dim) {
    const Extent& extent = source.extents[dim];
    const std::span<const Extent> rest = std::span(source.extents).subspan(dim);
    if (readings[dim] == Reading::Reduced) {
      add_index(domain, add_dimension(draft, domain, extent, ir::AxisKind::Reduce));
    } else if (extent.symbol || extent.size < 2) {
      add_index(domain, add_dimension(draft, domain, extent));
    } else if (readings[dim] == Reading::Stencil) {
      add_stencil(draft, domain, extent.size);
    } else if (readings[dim] == Reading::Flattened && rest.size() > 1 &&
               std::ranges::none_of(rest, [](const Extent& e) { return bool(e.symbol); })) {
      add_flattened(draft, domain, rest);
      break;
    } else {
      add_index(domain, index_for(draft, domain, extent.size, readings[dim]));
    }
  }
  return domain;
}

} // namespace tirade::fuzz::schedule_case
