// Stores to outputs, and the ways in which iterations are laid out in them.
#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz::tir_case {
namespace {

using ir::Node;
using ir::Op;

/// Outputs are larger than the region that is written, so that a stray write has junk to hit.
int64_t slack(Choices& choices) { return choices.pick({0, 0, 0, 1, 2}); }

/// Another index that still differs from one iteration to the next.
Counter permuted(Draft& draft, Counter counter) {
  Choices& choices = draft.choices;
  const Node& position = counter.position;
  const int64_t extent = counter.extent;
  const int wraps = draft.features.weight(Feature::FloorDivision, 1);
  switch (choices.weighted({24, 2, 2, 1, 2 * wraps, extent % 2 == 0 ? wraps : 0})) {
  case 0: return counter;
  case 1: {
    const Node last = counter.symbol ? with_constant(draft, Op::Sub, counter.symbol, 1)
                                     : ir::constant(position.type(), extent - 1);
    return {spelled(draft, Op::Sub, {last, position}), extent};
  }
  case 2: {
    const int64_t offset = choices.between(1, 3);
    return {with_constant(draft, Op::Add, position, offset), extent + offset};
  }
  case 3: return {with_constant(draft, Op::Mul, position, 2), extent * 2};
  case 4: {
    const Node moved =
        with_constant(draft, choices.pick({Op::Add, Op::Sub}), position, choices.between(1, 3));
    return {with_constant(draft, Op::FloorMod, moved, extent), extent};
  }
  default: return {ir::floormod(position, 2) * (extent / 2) + ir::floordiv(position, 2), extent};
  }
}

Counter fused(Draft& draft, const std::vector<Counter>& counters) {
  if (counters.empty()) {
    return {ir::constant(draft.index_type, 0), 1};
  }
  Counter whole = counters.front();
  for (const Counter& inner : std::span(counters).subspan(1)) {
    const Node stride = inner.symbol ? inner.symbol : ir::constant(draft.index_type, inner.extent);
    whole = {spelled(draft, Op::Add, {whole.position * stride, inner.position}),
             whole.extent * inner.extent};
  }
  return whole;
}

/// Gives each position that many elements: side by side, in either direction, or far apart.
Counter with_lanes(Draft& draft, const Counter& counter, int lanes) {
  const auto constant = [&](int64_t value) { return ir::constant(draft.index_type, value); };
  const Node first =
      ir::is_constant(counter.position, 0) ? counter.position : counter.position * lanes;
  const int64_t extent = counter.extent * lanes;
  switch (draft.choices.weighted({6, 1, 1})) {
  case 0: return {ir::ramp(first, constant(1), lanes), extent};
  case 1: return {ir::ramp(first + (lanes - 1), constant(-1), lanes), extent};
  default: return {ir::ramp(counter.position, constant(counter.extent), lanes), extent};
  }
}

ir::Access shared_elements(Program& program, const std::vector<Counter>& counters, ir::Type type) {
  Draft& draft = program.draft;
  std::vector<SharedOutput>& outputs = program.shared_outputs;
  auto output = std::ranges::find(outputs, type.element(),
                                  [](const SharedOutput& shared) { return shared.buffer.type(); });
  if (output == outputs.end()) {
    output = outputs.insert(output, {ir::buffer_ref(buffer_name(draft), type.element())});
  }
  const Counter whole = fused(draft, counters);
  Node index = type.is_vector() ? whole.position * type.lanes : whole.position;
  if (output->used > 0) {
    index = counters.empty() ? ir::constant(draft.index_type, output->used) : index + output->used;
  }
  output->used += whole.extent * type.lanes;
  return {
      output->buffer,
      {type.is_vector() ? ir::ramp(index, ir::constant(draft.index_type, 1), type.lanes) : index}};
}

std::vector<Counter> dimensions_for(Draft& draft, std::vector<Counter> counters) {
  Choices& choices = draft.choices;
  for (Counter& counter : counters) {
    counter = permuted(draft, counter);
  }
  if (counters.size() > 1 && choices.percent(20)) {
    std::swap(counters.front(), counters.back());
  }
  if (!counters.empty() && !choices.percent(35)) {
    return counters;
  }
  const Counter whole = fused(draft, counters);
  if (counters.empty() || !draft.features.has(Feature::FloorDivision) || !choices.percent(25)) {
    return {whole};
  }
  const int64_t width = std::min<int64_t>(random_factor(draft), 8);
  return {{ir::floordiv(whole.position, width), (whole.extent + width - 1) / width},
          {ir::floormod(whole.position, width), width}};
}

/// Several iterations add to one element: all of some loop, or those that a random index sends
/// there.
Node accumulating_store(Program& program, const Nest& nest, const Node& value) {
  Draft& draft = program.draft;
  std::vector<Counter> kept;
  int64_t steps = 1;
  for (const Counter& counter : nest.counters) {
    steps *= counter.extent;
    if (counter.independent || draft.choices.percent(30)) {
      kept.push_back(counter);
    }
  }
  if (draft.choices.percent(35)) {
    const int64_t bins = random_extent(draft.choices, 8);
    kept.push_back({confine(draft, random_index(draft, draft.index_type, 2), bins), bins});
  }
  return accumulation(draft, own_elements(program, kept, value.type()), value, steps);
}

/// Each iteration builds on the element that the one before it stored.
Node scanning_store(Program& program, const Nest& nest, const Node& value) {
  Draft& draft = program.draft;
  std::vector<int64_t> extents;
  ir::Nodes indices;
  for (const Counter& counter : nest.counters) {
    extents.push_back(counter.extent + (&counter == &nest.counters.back() ? 1 : 0));
    indices.push_back(counter.position);
  }
  const Node buffer = add_output(draft, value.type(), extents).ref;
  ir::Access store = ir::Access::of(accumulation(draft, {buffer, indices}, value, extents.back()));
  store.indices.back() = store.indices.back() + 1;
  return store.node();
}

} // namespace

ir::Type stored_type(Draft& draft, const Nest& nest) {
  const ir::Type type = random_type(draft);
  const bool vector =
      draft.features.has(Feature::Vectors) && draft.choices.percent(nest.vectorized ? 8 : 70);
  return vector ? type.with_lanes(random_lanes(draft)) : type;
}

ir::Access own_elements(Program& program, const std::vector<Counter>& counters, ir::Type type) {
  Draft& draft = program.draft;
  if (program.private_outputs == 0) {
    return shared_elements(program, counters, type);
  }
  --program.private_outputs;
  std::vector<Counter> dimensions = dimensions_for(draft, counters);
  if (type.is_vector()) {
    dimensions.back() = with_lanes(draft, dimensions.back(), type.lanes);
  }
  std::vector<int64_t> extents;
  ir::Nodes indices;
  for (const Counter& dimension : dimensions) {
    extents.push_back(dimension.extent + (dimension.symbol ? 0 : slack(draft.choices)));
    indices.push_back(dimension.position);
  }
  ir::Buffer output = add_output(draft, type.element(), extents);
  for (size_t axis = 0; axis < dimensions.size(); ++axis) {
    output.shape[axis] = dimensions[axis].symbol ? dimensions[axis].symbol : output.shape[axis];
  }
  draft.params.back() = output.node();
  return {output.ref, std::move(indices)};
}

Node accumulation(Draft& draft, ir::Access element, const Node& value, int64_t steps) {
  const ir::Type type = value.type();
  const ValueRange total =
      binary_range(Op::Mul, type, range_of(draft.scope, value), from_to(0, steps));
  // The margin is for the element's first value.
  const bool sums =
      binary_range(Op::Add, type, total, from_to(type.is_signed() ? -64 : 0, 64)).fits(type);
  Op op = Op::Add;
  if (type.is_bool()) {
    op = draft.choices.pick({Op::BitXor, Op::And});
  } else if (!sums || draft.choices.percent(20)) {
    op = type.is_float() || draft.choices.percent(50) ? Op::Max : Op::BitXor;
  }
  element.value = spelled(draft, op, {element.node(), value});
  return element.node();
}

Node random_store(Program& program, const Nest& nest) {
  Draft& draft = program.draft;
  const Node value = value_to_store(program, stored_type(draft, nest));
  if (draft.features.has(Feature::Accumulation) && !nest.counters.empty() &&
      draft.choices.percent(60)) {
    const bool scans = !nest.counters.back().independent && !value.type().is_vector() &&
                       program.private_outputs > 0 && draft.choices.percent(30);
    program.private_outputs -= scans ? 1 : 0;
    return scans ? scanning_store(program, nest, value) : accumulating_store(program, nest, value);
  }
  ir::Access store = own_elements(program, nest.counters, value.type());
  store.value = value;
  return store.node();
}

} // namespace tirade::fuzz::tir_case
