// Blocks: with spatial and reduction axes, with predicates, and with matched buffers.
#include "compiler/ir/walk.h"
#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz::tir_case {
namespace {

using ir::Node;
using ir::Op;

/// Makes the statement inside loops that give one more axis its values, where the predicate holds.
using BoundMaker = std::function<Node(const Nest& nest, const Node& predicate)>;

/// One loop for the axis, or two, as a split leaves them; an uneven split needs a predicate.
Node loops_for_axis(Program& program, const Nest& outer, bool serial, const BoundMaker& make) {
  Draft& draft = program.draft;
  const auto loop = serial ? serial_loop : covering_loop;
  const int64_t extent = random_extent(draft.choices, std::clamp<int64_t>(outer.iterations, 2, 17));
  if (extent < 3 || !draft.choices.percent(35)) {
    return loop(program, outer, extent, [&](const Nest& nest) { return make(nest, {}); });
  }
  const int64_t factor = draft.choices.between(2, 4);
  return loop(program, outer, (extent + factor - 1) / factor, [&](const Nest& middle) {
    return loop(program, middle, factor, [&](const Nest& inner) {
      Nest nest = inner;
      nest.counters.pop_back();
      const Node position = nest.counters.back().position * factor + inner.counters.back().position;
      nest.counters.back() = {position, extent};
      return make(nest, extent % factor == 0 ? Node() : ir::lt(position, extent));
    });
  });
}

/// Only its axes tie a block to the loops around it: its body may not name their variables.
bool uses_loops(const Program& program, const Node& expression) {
  return std::ranges::any_of(program.loop_variables, [&](const Node& variable) {
    return ir::mentions(expression, variable.name());
  });
}

bool has_moving_box(const Program& program, const Readable& box) {
  return std::ranges::any_of(box.origin,
                             [&](const Node& start) { return uses_loops(program, start); });
}

bool can_have_axes(const Program& program, const Nest& nest) {
  const Draft& draft = program.draft;
  return !nest.in_while && !nest.under_axes &&
         std::ranges::none_of(draft.unused,
                              [&](const Node& term) { return uses_loops(program, term); }) &&
         std::ranges::none_of(draft.scope.buffers,
                              [&](const Readable& box) { return has_moving_box(program, box); });
}

void make_reduction(Program& program, Nest nest, ir::Block& block) {
  Draft& draft = program.draft;
  const int64_t steps = nest.counters.back().extent;
  nest.counters.pop_back();
  const Node value = value_to_store(program, random_type(draft));
  const ir::Access element = own_elements(program, nest.counters, value.type());
  block.init =
      ir::store(element.buffer, element.indices, random_literal(draft.choices, value.type()));
  block.body = accumulation(draft, element, value, steps);
}

/// Binds every counter to an axis; if the block reduces, the last is the reduction's.
Node block_with_axes(Program& program, Nest nest, const Node& predicate, bool reduces, int count) {
  Draft& draft = program.draft;
  ir::Block block{.name = block_name(draft), .predicate = predicate};
  const std::vector<Term> outer_terms = draft.scope.terms;
  std::erase_if(draft.scope.terms,
                [&](const Term& term) { return uses_loops(program, term.expression); });
  for (Counter& counter : nest.counters) {
    const Node axis =
        ir::variable(draft.names.fresh("v" + std::to_string(block.axes.size())), draft.index_type);
    const Node stop =
        counter.symbol ? counter.symbol : ir::constant(draft.index_type, counter.extent);
    const bool reduction = reduces && &counter == &nest.counters.back();
    block.axes.push_back(ir::Axis{axis, reduction ? ir::AxisKind::Reduce : ir::AxisKind::Spatial,
                                  ir::Range{ir::constant(draft.index_type, 0), stop}.node(),
                                  counter.position}
                             .node());
    draft.scope.terms.push_back({axis, from_to(0, counter.extent - 1)});
    counter.position = axis;
    counter.independent = true;
  }
  nest.under_axes = true;
  nest.writable.clear();
  if (reduces) {
    make_reduction(program, nest, block);
  } else {
    block.body = random_statement(program, nest, count);
  }
  if (draft.choices.percent(30)) {
    declare_exact_regions(block);
  }
  draft.scope.terms = outer_terms;
  return block.node();
}

Node conjunction(const Node& a, const Node& b) {
  return a && b ? ir::logical_and(a, b) : a ? a : b;
}

Node computing_block(Program& program, const Nest& outer, int count) {
  const bool reduces = program.draft.choices.percent(40);
  const auto with_spatial_axes = [&](const Nest& nest, const Node& predicate) {
    if (!reduces) {
      return block_with_axes(program, nest, predicate, false, count);
    }
    return loops_for_axis(program, nest, true, [&](const Nest& inner, const Node& own) {
      return block_with_axes(program, inner, conjunction(predicate, own), true, count);
    });
  };
  return outer.counters.empty() || (outer.counters.size() == 1 && program.draft.choices.percent(40))
             ? loops_for_axis(program, outer, false, with_spatial_axes)
             : with_spatial_axes(outer, {});
}

/// A buffer for the region, without its leading dimensions of extent 1.
Readable matched_buffer(Draft& draft, ir::Type element, std::vector<int64_t> extents) {
  while (extents.size() > 1 && extents.front() == 1) {
    extents.erase(extents.begin());
  }
  Readable matched{new_buffer(draft, element, extents), extents};
  // Without this, TVM requires the region to start at the first element.
  matched.buffer.attrs = {ir::attr("offset_factor", ir::int32(1))};
  return matched;
}

Node stretch(const Node& start, int64_t extent) {
  const std::optional<int64_t> first = ir::as_integer(start);
  return ir::Range{start, first ? ir::constant(start.type(), *first + extent) : start + extent}
      .node();
}

Node block_matching_input(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  Choices& choices = draft.choices;
  std::vector<int64_t> shape = {random_extent(choices, 12) + 1};
  if (choices.percent(50)) {
    shape.push_back(random_extent(choices, 6) + 1);
  }
  const Readable source = draft.scope.inputs.size() < std::max<size_t>(draft.max_inputs, 1)
                              ? add_input(draft, random_type(draft), shape, Flavor::Small)
                              : choices.pick(draft.scope.inputs);
  ir::Region region{source.buffer.ref};
  std::vector<int64_t> extents;
  for (const int64_t whole : source.extents) {
    extents.push_back(choices.between(1, whole));
    const Node start =
        confine(draft, random_index(draft, draft.index_type, choices.pick({0, 0, 1})),
                whole - extents.back() + 1);
    region.ranges.push_back(stretch(start, extents.back()));
  }
  Readable matched = matched_buffer(draft, source.buffer.element_type(), extents);
  matched.values = source.values;
  return ir::Block{.name = block_name(draft),
                   .matches = {ir::Match{region.node(), matched.buffer.node()}.node()},
                   .body = consumer(program, nest, matched, count)}
      .node();
}

/// Each iteration fills a row of an output through a matched buffer.
Node block_matching_output(Program& program, const Nest& nest) {
  Draft& draft = program.draft;
  const int64_t width = random_extent(draft.choices, 6);
  const int64_t margin = draft.choices.between(0, 2);
  std::vector<int64_t> shape;
  ir::Region region;
  for (const Counter& counter : nest.counters) {
    shape.push_back(counter.extent);
    region.ranges.push_back(counter.position);
  }
  shape.push_back(width + 2 * margin);
  region.ranges.push_back(stretch(ir::constant(draft.index_type, margin), width));
  --program.private_outputs;
  region.buffer = add_output(draft, random_type(draft), shape).ref;
  Readable matched = matched_buffer(draft, region.buffer.type(), {width});
  return ir::Block{.name = block_name(draft),
                   .matches = {ir::Match{region.node(), matched.buffer.node()}.node()},
                   .body = fill(program, nest, matched)}
      .node();
}

Node opaque_block(Program& program, const Nest& nest, int count) {
  Draft& draft = program.draft;
  ir::Block block{.name = block_name(draft)};
  const NestedScope inner_scope(draft.scope);
  if (draft.choices.percent(50)) {
    block.predicate = random_condition(draft, 2);
    assume(draft.scope, block.predicate);
  }
  block.body = random_statement(program, nest, count);
  return block.node();
}

} // namespace

ir::Name block_name(Draft& draft) { return draft.names.fresh("block"); }

Node random_block(Program& program, const Nest& outer, int count) {
  Nest nest = outer;
  nest.in_block = true;
  const bool has_output = program.private_outputs > 0 && count == 1;
  switch (program.draft.choices.weighted(
      {1, can_have_axes(program, nest) ? 6 : 0, 2, has_output ? 1 : 0})) {
  case 0: return opaque_block(program, nest, count);
  case 1: return computing_block(program, nest, count);
  case 2: return block_matching_input(program, nest, count);
  default: return block_matching_output(program, nest);
  }
}

} // namespace tirade::fuzz::tir_case
