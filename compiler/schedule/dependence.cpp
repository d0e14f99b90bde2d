#include "compiler/schedule/dependence.h"

#include "compiler/arith/context.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/flow.h"
#include "compiler/schedule/injectivity.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

/// What all accesses to one buffer have in common.
struct Pattern {
  Nodes indices; ///< Null where they differ.
  Nodes guards;
  std::vector<Box> boxes; ///< Each for one iteration of the band.
  Names inner;
};

Pattern pattern_of(const Node& nest, Name buffer, const Names& band, arith::Analyzer& analyzer) {
  Pattern pattern;
  for_each_touch(nest, analyzer, [&](const Touch& touch) {
    if (touch.buffer.name() != buffer) {
      return;
    }
    if (pattern.boxes.empty()) {
      pattern.indices = touch.indices;
      pattern.guards.assign(touch.guards.begin(), touch.guards.end());
      pattern.inner.assign(touch.inner.begin(), touch.inner.end());
    }
    for (size_t dim = 0; dim < pattern.indices.size(); ++dim) {
      if (pattern.indices[dim] != touch.indices[dim] || touch.indices[dim].type().is_vector()) {
        pattern.indices[dim] = {};
      }
    }
    std::erase_if(pattern.guards, [&](const Node& guard) {
      return std::ranges::find(touch.guards, guard) == touch.guards.end();
    });
    pattern.boxes.push_back(box_of(touch, touch.inner.subspan(band.size()), analyzer));
  });
  return pattern;
}

/// An index that reaches all of the interval, through a new variable that it adds to `varying`.
Node index_within(const arith::Interval& reach, Names& varying, arith::Analyzer& analyzer) {
  if (!reach.lower || !reach.upper) {
    return {};
  }
  Node spread = analyzer.simplify(minus(reach.upper, reach.lower));
  if (mentions_any(spread, varying)) {
    const int64_t widest = analyzer.bounds(spread).upper;
    if (widest >= std::numeric_limits<int32_t>::max()) {
      return {};
    }
    spread = constant(spread.type(), widest);
  }
  const Node step = variable("%" + std::to_string(varying.size()), spread.type());
  analyzer.bind(step, Range{constant(step.type(), 0), analyzer.simplify(spread + 1)});
  varying.push_back(step.name());
  return plus(reach.lower, step);
}

/// The loops of the band, which starts at `nest`, in which two iterations may differ and still
/// touch one element of the buffer.
Names carrying_loops(const Node& nest, Name buffer, const Names& band, arith::Analyzer& analyzer) {
  const Pattern pattern = pattern_of(nest, buffer, band, analyzer);
  Nodes indices;
  std::ranges::copy_if(pattern.indices, std::back_inserter(indices),
                       [](const Node& index) { return static_cast<bool>(index); });
  const arith::Analyzer::Scope scope(analyzer);
  const Node common = list({list(indices), list(pattern.guards)});
  Names single_trips;
  walk(nest, [&](const Node& node) {
    if (node.is(Op::For)) {
      const Loop loop = Loop::of(node);
      if (has(band, loop.variable.name()) || mentions(common, loop.variable.name())) {
        arith::enter_loop(analyzer, loop);
      }
      if (as_integer(loop.extent()).value_or(2) <= 1) {
        single_trips.push_back(loop.variable.name());
      }
    }
  });
  analyzer.assume(conjunction(pattern.guards));
  Names varying = pattern.inner;
  for (size_t dim = 0; dim < pattern.indices.size(); ++dim) {
    Box reach{pattern.boxes.front()[dim]};
    for (size_t index = 1; index < pattern.boxes.size() && !pattern.indices[dim]; ++index) {
      reach = hull(reach, {pattern.boxes[index][dim]}, analyzer);
    }
    if (const Node index =
            pattern.indices[dim] ? Node() : index_within(reach[0], varying, analyzer)) {
      indices.push_back(index);
    }
  }
  const Names determined = determined_by(indices, varying, analyzer);
  Names carrying = band;
  std::erase_if(carrying,
                [&](Name loop) { return has(determined, loop) || has(single_trips, loop); });
  return carrying;
}

/// The buffers whose accesses order the nest's iterations.
Nodes written_buffers(const Flow& flow, const Node& nest) {
  require(!contains(nest, Op::Opaque) && !contains(nest, Op::Assert),
          "the order of asserts and opaque calls must not change");
  require(!contains(nest, Op::View) && !contains(nest, Op::Match),
          "accesses through a view or a matched buffer are not analysed");
  const Nodes written = Uses::of(nest).writes;
  for (const Node& buffer : written) {
    require(!flow.is_aliased(buffer.name()), buffer.name().string() + " is aliased");
  }
  return written;
}

/// Whether each iteration of the loop writes all that it reads of a temporary, which nothing else
/// uses.
bool is_private(const Flow& flow, Name buffer, Name loop) {
  const Unit* first = nullptr;
  for (const Unit& unit : flow.units()) {
    if (!unit.touches(buffer)) {
      continue;
    }
    const std::optional<size_t> depth = unit.depth_of(loop);
    if (!depth || !flow.is_temporary(buffer)) {
      return false;
    }
    if (!first) {
      const std::optional<Stage> stage = Stage::of(unit.statement);
      if (!stage || stage->output() != buffer ||
          (stage->accumulates && !(stage->initial && flow.is_complete_within(unit, *depth + 1)))) {
        return false;
      }
      first = &unit;
    } else if (unit.uses.reads_from(buffer) && !flow.covers(*first, unit)) {
      return false;
    }
  }
  return first != nullptr;
}

/// Whether only one reduction touches the buffer, and its terms may come in any order of the loops.
bool is_free_reduction(const State& state, const Site& site, Name buffer, const Names& carrying) {
  std::vector<Unit> units = units_in(seq({site.node}));
  std::erase_if(units, [&](const Unit& unit) { return !unit.touches(buffer); });
  const std::optional<Stage> stage =
      units.size() == 1 ? Stage::of(units.front().statement) : std::nullopt;
  if (!stage || !Reducer::of(*stage)) {
    return false;
  }
  if (!stage->initial) {
    return true;
  }
  Nodes loops = site.loops;
  loops.insert(loops.end(), units.front().loops.begin(), units.front().loops.end());
  const std::optional<Names> reducing = reduction_loops(state.function, *stage, loops);
  return reducing && !contains(site.node, Op::Bind) &&
         std::ranges::all_of(carrying, [&](Name loop) { return has(*reducing, loop); });
}

bool is_concurrent(const Node& node) {
  return node.is(Op::For) && (node.payload() == Payload(LoopKind::Parallel) ||
                              node.payload() == Payload(LoopKind::Vectorized));
}

class LoopProver {
public:
  explicit LoopProver(State& state) : state_(state), flow_(state) {}

  /// Inner loops come first, so that a temporary ends up in the innermost loop that needs it.
  Node visit(const Node& node) {
    if (!is_concurrent(node) || state_.independent_loops.contains(node)) {
      return node;
    }
    Loop loop = Loop::of(node);
    const Name name = loop.variable.name();
    const bool is_parallel = loop.kind == LoopKind::Parallel;
    require(is_parallel || loop.extent().is(Op::IntConst),
            fmt::format("the vectorized loop {} needs a constant extent", name.text()));
    require(!any_node(loop.body,
                      [](const Node& inner) {
                        return inner.is(Op::For) && inner.payload() == Payload(LoopKind::Parallel);
                      }),
            fmt::format("a parallel loop cannot stand in the loop {}", name.text()));
    Context context(state_.function, find_loop(state_.function, name).loops);
    Nodes body;
    for (const Node& buffer : written_buffers(flow_, node)) {
      if (carrying_loops(node, buffer.name(), {name}, context).empty()) {
        continue;
      }
      require(is_private(flow_, buffer.name(), name),
              fmt::format("iterations of the {} loop {} may touch the same element of {}",
                          is_parallel ? "parallel" : "vectorized", name.text(),
                          buffer.name().text()));
      body.push_back(allocate(flow_.buffer(buffer.name())));
      moved.push_back(buffer.name());
    }
    if (body.empty()) {
      state_.independent_loops.insert(node);
      return node;
    }
    body.push_back(loop.body);
    loop.body = seq(body);
    return loop.node();
  }

  Names moved;

private:
  State& state_;
  const Flow flow_;
};

} // namespace

void require_permutable(const State& state, const Site& site, const Nodes& band,
                        const Names& order) {
  const Flow flow(state);
  const Names before = variables_of(band);
  Context context(state.function, site.loops);
  for (const Node& buffer : written_buffers(flow, site.node)) {
    const Names carrying = carrying_loops(site.node, buffer.name(), before, context);
    Names reordered = order;
    std::erase_if(reordered, [&](Name loop) { return !has(carrying, loop); });
    require(reordered == carrying || is_private(flow, buffer.name(), before.back()) ||
                is_free_reduction(state, site, buffer.name(), carrying),
            fmt::format("the order of accesses to {} may change", buffer.name().text()));
  }
}

Node with_independent_loops(State& state) {
  if (!any_node(state.function, is_concurrent)) {
    return state.function;
  }
  LoopProver prover(state);
  Function function = Function::of(
      rewrite_statements(state.function, [&](const Node& node) { return prover.visit(node); }));
  Nodes body = function.body.operands();
  std::erase_if(body, [&](const Node& statement) {
    return statement.is(Op::Allocate) && has(prover.moved, defined_name(statement));
  });
  function.body = seq(body);
  return function.node();
}

} // namespace tirade::schedule
