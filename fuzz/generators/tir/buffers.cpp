// Temporaries and views.
#include "fuzz/generators/tir/program.h"

#include <algorithm>
#include <numeric>

namespace tirade::fuzz::tir_case {
namespace {

using ir::Node;
using ir::Op;

int64_t element_count(const std::vector<int64_t>& extents) {
  return std::reduce(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

Node fill_from(Program& program, const Nest& nest, Readable& box, ir::Nodes indices) {
  const size_t axis = indices.size();
  if (axis == box.extents.size()) {
    const Node value = value_to_store(program, box.buffer.element_type());
    box.values = range_of(program.draft.scope, value);
    return ir::store(box.buffer.ref, std::move(indices), value);
  }
  const Node origin =
      box.origin.empty() ? ir::constant(program.draft.index_type, 0) : box.origin[axis];
  if (box.extents[axis] == 1) {
    indices.push_back(origin);
    return fill_from(program, nest, box, std::move(indices));
  }
  return covering_loop(program, nest, box.extents[axis], [&](const Nest& inner) {
    const Node& position = inner.counters.back().position;
    indices.push_back(ir::is_constant(origin, 0) ? position : origin + position);
    return fill_from(program, inner, box, std::move(indices));
  });
}

/// A small box; in a loop, it may be a window that moves through a larger buffer.
Readable temporary_box(Draft& draft, const Nest& nest) {
  Choices& choices = draft.choices;
  const int64_t limit = std::clamp<int64_t>(nest.iterations, 2, 17);
  std::vector<int64_t> extents = {choices.percent(25) ? 1 : random_extent(choices, limit)};
  if (choices.percent(25)) {
    extents.push_back(random_extent(choices, std::max<int64_t>(limit / extents[0], 2)));
  }
  std::vector<int64_t> shape = extents;
  ir::Nodes origin;
  if (choices.percent(nest.counters.empty() ? 15 : 50)) {
    origin.assign(extents.size(), ir::constant(draft.index_type, 0));
    const size_t axis = choices.below(extents.size());
    const int64_t room = random_extent(choices, 17) + 1;
    const Counter counter = nest.counters.empty() ? Counter{} : choices.pick(nest.counters);
    const bool follows = counter.position && counter.extent <= 64 && !choices.percent(40);
    origin[axis] = follows ? counter.position
                   : counter.position
                       ? confine(draft, random_index(draft, draft.index_type, 2), room)
                       : ir::constant(draft.index_type, room / 2);
    shape[axis] += (follows ? counter.extent : room) - 1;
  }
  const ir::Type type = draft.choices.percent(25) ? stored_type(draft, nest) : random_type(draft);
  return {new_buffer(draft, type, shape), extents, {}, origin};
}

/// Allocates by a statement, in a block, or in the function's root block.
Node allocated(Program& program, const Nest& nest, ir::Buffer buffer, const Node& uses) {
  Draft& draft = program.draft;
  if (draft.choices.percent(20)) {
    buffer.attrs.push_back(ir::attr("scope", ir::string_constant("local")));
  }
  const int blocks = draft.features.weight(Feature::Blocks, 3);
  const bool shared = std::ranges::any_of(nest.counters, &Counter::independent);
  switch (draft.choices.weighted({2, blocks, shared ? 0 : blocks})) {
  case 0: return ir::seq({ir::allocate(buffer), uses});
  case 1:
    return ir::Block{.name = block_name(draft), .allocations = {buffer.node()}, .body = uses}
        .node();
  default:
    buffer.attrs.push_back(ir::attr("block_owned", ir::boolean(true)));
    program.root_allocations.push_back(ir::allocate(buffer));
    return uses;
  }
}

/// Some of the elements of a dense buffer, in another shape: shifted, reshaped, strided, or grouped
/// into vectors.
Readable view_of(Draft& draft, const Readable& source, bool whole) {
  Choices& choices = draft.choices;
  const int64_t all = element_count(source.extents);
  const int64_t offset = !whole && choices.percent(40) ? choices.between(0, all / 2) : 0;
  const int64_t count = all - offset;
  const int64_t width = choices.pick({2, 4, 3});
  const bool splits = count >= width && (!whole || count % width == 0);
  ir::Type element = source.buffer.element_type();
  std::vector<int64_t> extents = {count};
  std::vector<int64_t> strides;
  const bool groups =
      splits && width != 3 && offset == 0 && !element.is_vector() && !element.is_bool();
  switch (choices.weighted({3, splits ? 4 : 0, splits ? 2 : 0, splits && !whole ? 2 : 0,
                            groups ? draft.features.weight(Feature::Vectors, 8) : 0})) {
  case 0: break;
  case 1: extents = {count / width, width}; break;
  case 2:
    extents = {width, count / width};
    strides = {1, width};
    break;
  case 3:
    extents = {count / width};
    strides = {width};
    break;
  default: extents = {count / width}; element = element.with_lanes(width);
  }
  ir::Buffer view = new_buffer(draft, element, extents);
  view.offset = ir::constant(draft.index_type, offset);
  for (const int64_t stride : strides) {
    view.strides.push_back(ir::constant(draft.index_type, stride));
  }
  return {view, extents, source.values};
}

Node declared(const Readable& view, const Readable& source) {
  return ir::View{source.buffer.ref, view.buffer.node()}.node();
}

/// A temporary that is written under one name and read under the other.
Node aliased_temporary(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  const std::vector<int64_t> extents = {draft.choices.pick({4, 6, 8, 2})};
  Readable storage{new_buffer(draft, random_type(draft), extents), extents};
  Readable view = view_of(draft, storage, true);
  const bool writes_view = draft.choices.percent(50);
  const Node producer = fill(program, nest, writes_view ? view : storage);
  storage.values = view.values = writes_view ? view.values : storage.values;
  return ir::seq({ir::allocate(storage.buffer), declared(view, storage), producer,
                  consumer(program, nest, writes_view ? storage : view, count)});
}

} // namespace

Node fill(Program& program, const Nest& nest, Readable& box) {
  return fill_from(program, nest, box, {});
}

Node consumer(Program& program, const Nest& nest, const Readable& source, int count) {
  Draft& draft = program.draft;
  const NestedScope inner_scope(draft.scope);
  draft.scope.buffers.push_back(source);
  draft.unused.push_back(source.buffer.ref);
  const auto body = [&](const Nest& inner) { return random_statement(program, inner, count); };
  // One read would show only one of its elements.
  const bool loops =
      element_count(source.extents) > 1 && nest.counters.size() < 3 && draft.choices.percent(70);
  return loops ? covering_loop(program, nest, std::min<int64_t>(source.extents.back(), 8), body)
               : body(nest);
}

Node with_temporary(Program& program, const Nest& nest, int count) {
  Readable box = temporary_box(program.draft, nest);
  const Node producer = fill(program, nest, box);
  Nest inner = nest;
  inner.writable.push_back(box.buffer.ref);
  const Node uses = ir::seq({producer, consumer(program, inner, box, std::max(count - 1, 1))});
  return allocated(program, nest, box.buffer, uses);
}

Node with_accumulator(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  const ir::Type type = stored_type(draft, nest);
  const std::vector<int64_t> shape(draft.choices.percent(30) ? 0 : 1, 1);
  Readable total{new_buffer(draft, type, shape), shape};
  const ir::Access cell{total.buffer.ref,
                        ir::Nodes(shape.size(), ir::constant(draft.index_type, 0))};
  const Node first = random_literal(draft.choices, type);
  const int64_t steps = random_extent(draft.choices, std::clamp<int64_t>(nest.iterations, 2, 8));
  const Node loop = serial_loop(program, nest, steps, [&](const Nest&) {
    const Node value = value_to_store(program, type);
    const ValueRange terms =
        binary_range(Op::Mul, type, range_of(draft.scope, value), from_to(0, steps));
    total.values = binary_range(Op::Add, type, terms, range_of(draft.scope, first));
    Node step = accumulation(draft, cell, value, steps);
    if (!ir::Access::of(step).value.is(Op::Add)) {
      const ValueRange both = hull(range_of(draft.scope, value), range_of(draft.scope, first));
      total.values = type.is_float() ? both : binary_range(Op::BitXor, type, both, both);
    }
    return step;
  });
  const Node uses = ir::seq({ir::store(cell.buffer, cell.indices, first), loop,
                             consumer(program, nest, total, std::max(count - 1, 1))});
  return allocated(program, nest, total.buffer, uses);
}

Node with_overwrite(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  const Node buffer = draft.choices.pick(nest.writable);
  const Readable box = *std::ranges::find(draft.scope.buffers, buffer,
                                          [](const Readable& source) { return source.buffer.ref; });
  const Node element = random_load(draft, box, 1);
  const Node old_value = ir::variable(value_name(draft), element.type());
  const NestedScope inner_scope(draft.scope);
  draft.scope.terms.push_back({old_value, box.values});
  // Other statements count on the range of the values.
  ir::Access store = ir::Access::of(element);
  store.value = value_to_store(program, element.type());
  if (element.type().is_integer() && box.values.magnitude() < 1e9) {
    store.value = clamp_into(draft, store.value, box.values.lower, box.values.upper);
  }
  // The same load now has another value than the variable that was bound to it.
  draft.scope.terms.push_back({element, hull(box.values, range_of(draft.scope, store.value))});
  draft.unused.insert(draft.unused.end(), {old_value, element});
  return ir::seq({ir::bind_variable(old_value, element), store.node(),
                  random_statement(program, nest, std::max(count - 1, 1))});
}

Node with_view(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  if (draft.choices.percent(35)) {
    return aliased_temporary(program, nest, count);
  }
  const bool reuses = draft.scope.inputs.size() >= std::max<size_t>(draft.max_inputs, 1);
  const Readable source = reuses ? draft.choices.pick(draft.scope.inputs)
                                 : add_input(draft, random_type(draft),
                                             {draft.choices.pick({8, 12, 16, 7})}, Flavor::Small);
  const Readable view = view_of(draft, source, false);
  return ir::seq({declared(view, source), consumer(program, nest, view, count)});
}

} // namespace tirade::fuzz::tir_case
