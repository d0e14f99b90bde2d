#include "compiler/arith/effects.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

/// A reduction that runs once for each element, inside the loops from `depth` on.
struct Reduction {
  Stage stage;
  Nodes loops;   ///< From `depth` on.
  Names spatial; ///< Those of them that choose the element.
  Names reducing;
  /// Over the spatial loops: whether the initial point runs.
  Nodes start_guards;
};

Nodes guards_of_initial_point(const State& state, const Unit& unit, const Reduction& reduction) {
  Names dropped = variables_of(reduction.loops);
  std::erase_if(dropped, [&](Name loop) { return has(reduction.spatial, loop); });
  Nodes guards = conjuncts(reduction.stage.block.predicate);
  Nodes kept_loops;
  for (const Node& node : unit.loops) {
    const Loop loop = Loop::of(node);
    if (has(dropped, loop.variable.name())) {
      guards.push_back(lt(loop.start, loop.stop));
    } else {
      require(!mentions_any(list({loop.start, loop.stop, loop.step}), dropped),
              "a spatial loop's bounds depend on a reduction loop");
      kept_loops.push_back(node);
    }
  }
  Context context(state.function, kept_loops);
  Nodes needed;
  for (const Node& guard : guards) {
    const Node first = at_first_iteration(guard, unit.loops, dropped);
    if (!context.can_prove(first)) {
      needed.push_back(first);
    }
  }
  return needed;
}

Reduction reduction_from(const State& state, const Flow& flow, const Unit& unit, size_t depth) {
  Reduction reduction{flow.stage(unit), {unit.loops.begin() + depth, unit.loops.end()}};
  const Stage& stage = reduction.stage;
  require(static_cast<bool>(stage.initial), "the block has no init");
  require(!arith::reads_memory(stage.block.predicate), "the block's predicate reads memory");
  const std::optional<Names> reducing = reduction_loops(state.function, stage, unit.loops);
  require(reducing.has_value(), "the reduction loops cannot be told from the spatial ones");
  reduction.reducing = *reducing;
  for (const Name loop : *reducing) {
    require(unit.depth_of(loop) >= depth, "the reduction loop " + loop.string() + " is outside");
  }
  const Nodes indices = with_bindings(list(stage.store.indices), stage.block).operands();
  const Names used = mentioned_by(stage.block.axes, variables_of(reduction.loops));
  for (const Node& node : reduction.loops) {
    const Name loop = Loop::of(node).variable.name();
    require(has(used, loop) || is_constant(Loop::of(node).extent(), 1),
            "the loop " + loop.string() + " repeats the block");
    if (has(used, loop) && !has(*reducing, loop)) {
      reduction.spatial.push_back(loop);
    }
  }
  Context context(state.function, unit.loops);
  context.assume(stage.block.predicate);
  Names varying = reduction.spatial;
  std::erase_if(varying, [&](Name loop) {
    return is_constant(Loop::of(unit.loops[*unit.depth_of(loop)]).extent(), 1);
  });
  require(is_injective(indices, varying, context), "an element may be reduced more than once");
  reduction.start_guards = guards_of_initial_point(state, unit, reduction);
  return reduction;
}

Nodes loops_named(Nodes loops, const Names& names) {
  std::erase_if(loops, [&](const Node& n) { return !has(names, Loop::of(n).variable.name()); });
  return loops;
}

/// The block with only its spatial axes, under the guards of its initial point.
Block spatial_part(const Reduction& reduction) {
  Block block = reduction.stage.block;
  Substitution starts;
  std::erase_if(block.axes, [&](const Node& node) {
    const Axis axis = Axis::of(node);
    if (axis.kind == AxisKind::Reduce) {
      starts[axis.variable.name()] = as_type(axis.variable.type(), domain_of(node).start);
    }
    return axis.kind == AxisKind::Reduce;
  });
  block.predicate = conjunction(reduction.start_guards);
  block.reads = block.writes = {};
  block.init = substitute(block.init, starts);
  return block;
}

/// Gives the nest's loops these suffixed names, and all else in it fresh ones.
Node renamed_copy(State& state, Node nest, const Nodes& loops, const std::string& suffix) {
  Substitution renamed;
  for (const Node& loop : loops) {
    const Node old = Loop::of(loop).variable;
    renamed[old.name()] = variable(state.names.fresh(old.name().string() + suffix), old.type());
  }
  return resolve_names(nest, {.define =
                                  [&](const Node& leaf, const Node&, bool) {
                                    const auto found = renamed.find(leaf.name());
                                    return found != renamed.end()
                                               ? found->second
                                               : leaf.with_payload(state.names.fresh(leaf.name()));
                                  },
                              .use = [](const Node& leaf, const Node&, const Node& definition,
                                        const Node&) { return definition ? definition : leaf; }});
}

Node axis_over(State& state, const Loop& loop, AxisKind kind) {
  const Name name = state.names.fresh("v" + loop.variable.name().string());
  return Axis{variable(name, loop.variable.type()), kind, Range{loop.start, loop.stop}.node(),
              loop.variable}
      .node();
}

/// The reduction loops that become axes of the partial reduction: all that share an axis or a
/// guard with the factored one.
Names entangled_loops(const Reduction& reduction, Name factored) {
  Nodes ties = conjuncts(reduction.stage.block.predicate);
  ties.insert(ties.end(), reduction.stage.block.axes.begin(), reduction.stage.block.axes.end());
  Names loops{factored};
  for (size_t before = 0; before != loops.size();) {
    before = loops.size();
    Nodes touched;
    std::ranges::copy_if(ties, std::back_inserter(touched),
                         [&](const Node& tie) { return mentions_any(tie, loops); });
    loops = mentioned_by(touched, reduction.reducing);
  }
  return loops;
}

/// Reduces into one element of `partial` for each iteration of the factored loop. A guard on that
/// loop picks the identity instead of skipping the instance, so that every element is initialised.
Block partial_block(State& state, const Reduction& reduction, const Reducer& reducer, Name factored,
                    const Node& partial, size_t dim) {
  const Block& old = reduction.stage.block;
  const Names entangled = entangled_loops(reduction, factored);
  Block block{.name = state.add_block_name(state.title(old.name) + "_rf"), .attrs = old.attrs};
  set_attr(block.attrs, "buffer_dim_align", {});
  Substitution as_axes;
  Nodes new_axes;
  for (const Node& node : loops_named(reduction.loops, entangled)) {
    const Loop loop = Loop::of(node);
    const bool is_factored = loop.variable.name() == factored;
    const Node axis = axis_over(state, loop, is_factored ? AxisKind::Spatial : AxisKind::Reduce);
    as_axes[loop.variable.name()] = Axis::of(axis).variable;
    (is_factored ? block.axes : new_axes).push_back(axis);
  }
  Substitution expanded;
  for (const Node& node : old.axes) {
    const Axis axis = Axis::of(node);
    if (!mentions_any(axis.value, entangled)) {
      block.axes.push_back(node);
      continue;
    }
    expanded[axis.variable.name()] = as_type(axis.variable.type(), substitute(axis.value, as_axes));
    block.axes.insert(block.axes.end(), new_axes.begin(), new_axes.end());
    new_axes.clear();
  }
  Nodes outer_guards;
  Nodes inner_guards;
  for (const Node& guard : conjuncts(old.predicate)) {
    const bool is_inner = mentions_any(guard, entangled);
    require(!is_inner || !mentions_any(guard, reduction.spatial),
            "a guard ties the loop to a spatial one");
    (is_inner ? inner_guards : outer_guards).push_back(substitute(guard, as_axes));
  }
  Node term = substitute(reducer.term, expanded);
  if (!inner_guards.empty()) {
    term = if_then_else(conjunction(inner_guards), term, reducer.identity());
  }
  Nodes indices = reduction.stage.store.indices;
  indices.insert(indices.begin() + dim, as_axes.at(factored));
  block.predicate = conjunction(outer_guards);
  block.init = store(partial, indices, reducer.identity());
  block.body = store(partial, indices, binary(reducer.op, load(partial, indices), term));
  return block;
}

} // namespace

Name decompose_reduction(State& state, Name name, Name loop) {
  const Flow flow(state);
  const Unit& unit = flow.unit(name);
  const Site site = find_loop(state.function, loop);
  const std::optional<size_t> depth = unit.depth_of(loop);
  require(depth.has_value(), "the loop is not around the block");
  const Reduction reduction = reduction_from(state, flow, unit, *depth);
  const Name output = reduction.stage.output();
  for (const Node& input : Uses::of(reduction.stage.initial).reads) {
    require(!Uses::of(site.node).writes_to(input.name()),
            "the init reads " + input.name().string() + ", which is written in the loop");
  }
  for (const Unit& other : flow.units()) {
    require(&other == &unit || !other.depth_of(loop) || !other.touches(output) ||
                (!other.uses.writes_to(output) && flow.covers(unit, other)),
            "another statement in the loop would see the early init of " + output.string());
  }
  const std::string title = state.title(name);
  Block first = spatial_part(reduction);
  first.name = state.add_block_name(title + "_init");
  first.body = std::exchange(first.init, {});
  const Nodes loops = loops_named(reduction.loops, reduction.spatial);
  const Node nest = renamed_copy(state, under_loops(loops, first.node()), loops, "_init");

  Block update = reduction.stage.block;
  update.init = {};
  if (update.reads && update.writes) {
    Nodes reads = update.reads.operands();
    std::erase_if(reads, [&](const Node& region) { return mentions(region[0], output); });
    reads.insert(reads.begin(), update.writes.operands().begin(), update.writes.operands().end());
    update.reads = list(reads);
  }
  state.titles[name] = title + "_update";
  replace_block(state, name, update.node());
  replace_loop(state, loop, seq({nest, find_loop(state.function, loop).node}));
  return first.name;
}

Name rfactor(State& state, Name name, int64_t factor_axis) {
  const Flow flow(state);
  const Site site = find_loop(state.function, name);
  const Nodes blocks = child_blocks(site.node);
  require(blocks.size() == 1, "the loop must hold exactly one block");
  const Unit& unit = flow.unit(blocks.front().name());
  const Reduction reduction = reduction_from(state, flow, unit, flow.shared_loops(unit));
  const std::optional<Reducer> reducer = Reducer::of(reduction.stage);
  require(reducer.has_value(), "the reduction's operator is not associative and commutative");
  require(has(reduction.reducing, name), "the loop is not a reduction loop");
  for (const Node& node : loops_named(reduction.loops, reduction.reducing)) {
    const Loop loop = Loop::of(node);
    require(is_constant(loop.start, 0) && is_constant(loop.step, 1) && flow.is_invariant(loop.stop),
            "a reduction loop does not run from zero to a fixed extent");
  }
  const Loop factored = Loop::of(site.node);
  require(Context(state.function).can_prove(ge(factored.stop, 0)), "the extent may be negative");
  const Buffer& output = flow.buffer(reduction.stage.output());
  const int64_t rank = std::ssize(output.shape);
  require(-rank - 1 <= factor_axis && factor_axis <= rank, "factor_axis is out of range");
  const size_t dim = factor_axis < 0 ? factor_axis + rank + 1 : factor_axis;
  const Node partial = fresh_buffer(state, output.name().string() + "_rf", output.element_type());
  const Block first = partial_block(state, reduction, *reducer, name, partial, dim);

  Block second = spatial_part(reduction);
  second.axes.insert(second.axes.begin(), axis_over(state, factored, AxisKind::Reduce));
  const Access& element = reduction.stage.store;
  Nodes indices = element.indices;
  indices.insert(indices.begin() + dim, Axis::of(second.axes.front()).variable);
  second.body =
      store(output.ref, element.indices,
            binary(reducer->op, load(output.ref, element.indices), load(partial, indices)));
  Names kept = reduction.spatial;
  kept.push_back(name);
  replace_loop(
      state, variables_of(reduction.loops).front(),
      seq({renamed_copy(state, under_loops(reduction.loops, first.node()), reduction.loops, "_rf"),
           under_loops(loops_named(reduction.loops, kept), second.node())}));
  Nodes shape = output.shape;
  shape.insert(shape.begin() + dim, factored.stop);
  add_buffer(state, partial, shape);
  return first.name;
}

} // namespace tirade::schedule
