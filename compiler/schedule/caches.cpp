#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

/// A block with a spatial axis over each domain, and as yet no body.
Block copy_block(State& state, const std::string& title, const std::vector<Window>& domains) {
  Block block{.name = state.add_block_name(title)};
  for (const Window& domain : domains) {
    const Range range = domain.range();
    const Name name = state.names.fresh("v" + std::to_string(block.axes.size()));
    block.axes.push_back(Axis{.variable = variable(name, range.start.type()),
                              .domain = range.node(),
                              .value = range.start}
                             .node());
  }
  return block;
}

Nodes axis_variables(const Block& block) {
  Nodes variables;
  for (const Node& axis : block.axes) {
    variables.push_back(Axis::of(axis).variable);
  }
  return variables;
}

/// A copy from one buffer to the same elements of another, and where it goes.
struct Copy {
  std::vector<Window> domains;
  Patch patch;
  Nodes loops = {};
  size_t position = 0;
  bool is_total = true;
};

/// Of exactly what the writer writes in one iteration of its `depth` outermost loops.
Copy copy_of_written(const State& state, const Flow& flow, const Unit& writer, size_t depth) {
  const Stage stage = flow.stage(writer);
  const std::optional<Patch> patch = flow.patch(writer, depth);
  require(patch.has_value(), fmt::format("the elements that block {} writes do not form a box",
                                         state.title(stage.block.name)));
  Copy copy{.patch = *patch, .loops = {writer.loops.begin(), writer.loops.begin() + depth}};
  const std::vector<Placement> placements = *stage.placements();
  for (const auto& [axis, offset] : placements) {
    const Window domain = axis ? domain_of(stage.block.axes[*axis])
                               : Window{constant(offset.type(), 0), constant(offset.type(), 1)};
    copy.domains.push_back({plus(domain.start, offset), domain.extent});
  }
  // Its instances are safe to run wherever the writer's are, once the writer has run them.
  copy.is_total = state.total_blocks.contains(stage.block.name);
  return copy;
}

Name insert_copy(State& state, const Copy& copy, const std::string& title, const Node& source,
                 const Node& target) {
  Block block = copy_block(state, title, copy.domains);
  const Nodes axes = axis_variables(block);
  block.body = store(target, axes, load(source, axes));
  Context context(state.function, copy.loops);
  const Nodes guards = copy.patch.guards.empty() ? Nodes() : copy.patch.guards_at(axes);
  insert_statement(state, copy.loops.empty() ? Name() : variables_of(copy.loops).back(),
                   copy.position, nest_over(state, block, copy.patch.box, guards, true, context));
  if (copy.is_total) {
    state.total_blocks.insert(block.name);
  }
  return block.name;
}

/// Makes the blocks use the cache in place of the buffer.
void redirect(State& state, const Units& blocks, Name buffer, const Node& cache) {
  for (const Unit* unit : blocks) {
    require(unit->statement.is(Op::Block), "a statement outside any block uses " + buffer.string());
    replace_block(state, unit->statement.name(), substitute(unit->statement, {{buffer, cache}}));
  }
}

Units units_named(const Flow& flow, const Names& blocks, Name buffer) {
  Units units;
  for (const Name block : blocks) {
    units.push_back(&flow.unit(block));
    require(units.back()->uses.reads_from(buffer) && !units.back()->uses.writes_to(buffer),
            fmt::format("block {} is not a consumer of {}", block.text(), buffer.text()));
  }
  std::ranges::sort(units);
  return units;
}

/// The copy goes just before the first reader, under the loops that it shares with the writer.
Copy copy_for_readers(const State& state, const Flow& flow, const Unit& writer,
                      const Units& readers) {
  const Unit& first = *readers.front();
  require(writer.position < first.position, "a consumer comes before the producer");
  const size_t depth = shared_depth(writer, first);
  Copy copy = copy_of_written(state, flow, writer, depth);
  copy.position = first.position[depth];
  return copy;
}

/// The copy of a temporary holds all that was ever written. That of a parameter lacks the rest.
void require_cached(const Flow& flow, const Unit& writer, const Units& readers, Name buffer) {
  for (const Unit* reader : readers) {
    require(flow.is_temporary(buffer) || flow.covers(writer, *reader),
            fmt::format("a consumer may read elements of {} that are not written", buffer.text()));
  }
}

/// Gives an access its own buffer, indexed by the axes that it uses, with a copy beside the nest.
Name reindex_access(State& state, const Flow& flow, const Unit& unit, const Access& access) {
  const bool is_write = static_cast<bool>(access.value);
  Block block = Block::of(unit.statement);
  require(flow.is_whole(unit), "the block does not run over its whole domain");
  Nodes guards = flow.invariant_guards(block);
  Context context(state.function);
  Nodes used;
  Nodes indices;
  Nodes shape;
  std::vector<Window> domains;
  for (const Node& node : block.axes) {
    const Node axis = Axis::of(node).variable;
    const Window domain = domain_of(node);
    if (mentions(list(access.indices), axis.name())) {
      used.push_back(axis);
      indices.push_back(minus(axis, domain.start));
      require(context.can_prove(ge(domain.extent, 0)), "an axis may have a negative extent");
      shape.push_back(domain.extent);
      domains.push_back({constant(axis.type(), 0), domain.extent});
    } else if (!context.can_prove(is_positive(domain.extent))) {
      guards.push_back(is_positive(domain.extent));
    }
  }
  const std::string title = access.buffer.name().string() + "_reindex";
  Block copy = copy_block(state, title, domains);
  Substitution renamed;
  const Nodes axes = axis_variables(copy);
  for (size_t dim = 0; dim < used.size(); ++dim) {
    const Node start = indices[dim] == used[dim] ? int32(0) : indices[dim][1];
    renamed[used[dim].name()] = as_type(used[dim].type(), plus(axes[dim], start));
  }
  const Node element = substitute(load(access.buffer, access.indices), renamed);
  require(flow.is_invariant(list(access.indices), axis_names(block)),
          "the indices depend on more than the axes");
  const Node cache = fresh_buffer(state, title, access.buffer.type());
  copy.body = is_write ? store(access.buffer, Access::of(element).indices, load(cache, axes))
                       : store(cache, axes, element);
  block.reads = block.writes = {};
  replace_block(state, block.name, rewrite(block.node(), [&](const Node& node) {
                  const bool is_access = node.is(Op::Load) || node.is(Op::Store);
                  return is_access && Access::of(node).buffer == access.buffer
                             ? Access{cache, indices, Access::of(node).value, node.span()}.node()
                             : node;
                }));
  insert_statement(state, {}, unit.position.front() + (is_write ? 1 : 0),
                   nest_over(state, copy, domains, guards, true, context));
  add_buffer(state, cache, shape);
  return copy.name;
}

} // namespace

Name cache_read(State& state, Name name, Name scope, const Names& consumers) {
  const Flow flow(state);
  const Buffer& buffer = flow.buffer(name);
  const Units writers = flow.writers(name);
  require(writers.size() <= 1, "more than one block writes " + name.string());
  const Unit nobody;
  const Units readers = consumers.empty()
                            ? flow.consumers(writers.empty() ? nobody : *writers.front(), name)
                            : units_named(flow, consumers, name);
  require(!readers.empty(), "no other block reads " + name.string());
  Copy copy;
  if (writers.empty()) {
    require(!flow.is_temporary(name), "nothing writes " + name.string());
    for (const Node& extent : buffer.shape) {
      copy.domains.push_back({constant(extent.type(), 0), extent});
    }
    copy.patch.box = copy.domains;
    while (flow.units()[copy.position].statement.is(Op::Allocate) &&
           flow.units()[copy.position].loops.empty()) {
      ++copy.position;
    }
  } else {
    copy = copy_for_readers(state, flow, *writers.front(), readers);
    require_cached(flow, *writers.front(), readers, name);
  }
  const std::string title = name.string() + "_" + scope.string();
  const Node cache = fresh_buffer(state, title, buffer.element_type());
  redirect(state, readers, name, cache);
  const Name block = insert_copy(state, copy, title, buffer.ref, cache);
  add_buffer(state, cache, buffer.shape, scope);
  return block;
}

Name cache_write(State& state, Name block, Name name, Name scope, const Names& consumers) {
  const Flow flow(state);
  const Buffer& buffer = flow.buffer(name);
  const Unit& writer = flow.unit(block);
  const Stage stage = flow.stage(writer);
  require(flow.writers(name) == Units{&writer}, "another block writes " + name.string());
  require(!stage.accumulates || stage.initial, "the block adds to what the buffer held before");
  Units redirected = units_named(flow, consumers, name);
  require(redirected.empty() || writer.position < redirected.front()->position,
          "a consumer comes before the producer");
  require_cached(flow, writer, redirected, name);
  Units others = flow.consumers(writer, name);
  std::erase_if(others,
                [&](const Unit* unit) { return std::ranges::count(redirected, unit) != 0; });
  Copy copy = others.empty() ? copy_of_written(state, flow, writer, 0)
                             : copy_for_readers(state, flow, writer, others);
  if (others.empty()) {
    copy.position = Function::of(state.function).body.operands().size();
  }
  const std::string title = name.string() + "_" + scope.string();
  const Node cache = fresh_buffer(state, title, buffer.element_type());
  redirected.push_back(&writer);
  redirect(state, redirected, name, cache);
  const Name copier = insert_copy(state, copy, title, cache, buffer.ref);
  add_buffer(state, cache, buffer.shape, scope);
  return copier;
}

Name reindex_read(State& state, Name block, Name buffer) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  for (const Unit* writer : flow.writers(buffer)) {
    require(writer->position.front() < unit.position.front(),
            buffer.string() + " is written in or after the block's loops");
  }
  return reindex_access(state, flow, unit, sole_load(flow.stage(unit), buffer));
}

Name reindex_write(State& state, Name block) {
  const Flow flow(state);
  const Unit& unit = flow.unit(block);
  const Stage stage = flow.stage(unit);
  require(!stage.accumulates || stage.initial, "the block adds to what the buffer held before");
  for (const Unit& other : flow.units()) {
    require(&other == &unit || shared_depth(other, unit) == 0 || !other.touches(stage.output()),
            stage.output().string() + " is used under the block's loops");
  }
  Context context(state.function);
  for (const Node& axis : stage.block.axes) {
    context.bind(Axis::of(axis).variable, domain_of(axis).range());
  }
  const Names used = mentioned_by(stage.store.indices, stage.axes(AxisKind::Spatial));
  require(is_injective(stage.store.indices, used, context),
          "different instances may write the same element");
  return reindex_access(state, flow, unit, stage.store);
}

} // namespace tirade::schedule
