#include "compiler/arith/effects.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/dependence.h"
#include "compiler/schedule/primitives.h"
#include "compiler/schedule/regions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::schedule {
using namespace ir;

namespace {

Node bounds_of(const Loop& loop) { return list({loop.start, loop.stop, loop.step}); }

/// A loop that can be taken apart and rebuilt.
Loop rebuildable_loop(const Node& node) {
  const Loop loop = Loop::of(node);
  const std::string name = loop.variable.name().string();
  require(loop.kind == LoopKind::Serial && loop.attrs.empty(),
          "the loop " + name + " is annotated, or is not serial");
  require(is_constant(loop.step, 1), "the loop " + name + " has a step");
  require(loop.variable.type() == kInt32 || loop.variable.type() == kInt64,
          "the loop " + name + " counts in neither int32 nor int64");
  require(arith::can_speculate(bounds_of(loop)),
          "the bounds of the loop " + name + " read memory, or may be undefined");
  return loop;
}

/// The product, which must not overflow where it is constant.
Node checked_product(const Node& a, const Node& b) {
  const Node product = times(a, b);
  require(!a.is(Op::IntConst) || !b.is(Op::IntConst) || product.is(Op::IntConst),
          "the number of iterations does not fit the loop's type");
  return product;
}

/// Runs the body only if the guard holds. It goes into the blocks' predicates where nothing is
/// evaluated on the way that could be undefined when it fails.
Node guarded(const Node& body, const Node& guard) {
  const bool can_descend = std::ranges::all_of(body.operands(), [](const Node& statement) {
    return (statement.is(Op::For) && arith::can_speculate(bounds_of(Loop::of(statement)))) ||
           (statement.is(Op::Block) && arith::can_speculate(Block::of(statement).predicate));
  });
  if (!can_descend) {
    return if_statement(guard, body);
  }
  return map_operands(body, [&](const Node& statement) {
    if (statement.is(Op::For)) {
      Loop loop = Loop::of(statement);
      loop.body = guarded(loop.body, guard);
      return loop.node();
    }
    Block block = Block::of(statement);
    Nodes guards = conjuncts(block.predicate);
    guards.push_back(guard);
    block.predicate = conjunction(guards);
    return block.node();
  });
}

/// Gives the factors the extent's type and fills in the missing one. Returns their product.
Node complete_factors(Nodes& factors, const Node& extent, Context& context) {
  require(!factors.empty(), "there are no factors");
  require(std::ranges::count(factors, Node()) <= 1, "at most one factor may be None");
  Node product = constant(extent.type(), 1);
  for (Node& factor : factors) {
    if (factor) {
      require(as_integer(factor) > 0 && fits(extent.type(), factor.integer()),
              "a factor must be a positive constant of the loop's type");
      factor = as_type(extent.type(), factor);
      product = checked_product(product, factor);
    }
  }
  const auto missing = std::ranges::find(factors, Node());
  if (missing == factors.end()) {
    require(context.can_prove(le(extent, product)),
            "the product of the factors may be less than the loop's extent");
    return product;
  }
  const int64_t known = product.integer();
  if (const std::optional<int64_t> count = as_integer(extent)) {
    *missing = constant(extent.type(), *count <= 0 ? 0 : (*count - 1) / known + 1);
  } else {
    *missing = quotient(plus(extent, constant(extent.type(), known - 1)), product);
  }
  return checked_product(*missing, product);
}

/// The loop and its only children, down to the one with that variable.
Nodes perfect_nest(const Node& outermost, Name innermost) {
  Nodes band{outermost};
  while (Loop::of(band.back()).variable.name() != innermost) {
    const Loop loop = Loop::of(band.back());
    require(loop.body.operands().size() == 1 && loop.body[0].is(Op::For),
            fmt::format("the loop {} holds more than the next loop", loop.variable.name().text()));
    band.push_back(loop.body[0]);
  }
  return band;
}

} // namespace

Names split(State& state, Name name, Nodes factors) {
  const Site site = find_loop(state.function, name);
  const Loop loop = rebuildable_loop(site.node);
  const Node extent = loop.extent();
  Context context(state.function, site.loops);
  const Node covered = complete_factors(factors, extent, context);
  Nodes loops;
  Node count = constant(extent.type(), 0);
  for (const Node& factor : factors) {
    const Name part = state.names.fresh(fmt::format("{}_{}", name.text(), loops.size()));
    loops.push_back(
        Loop{.variable = variable(part, extent.type()), .stop = factor, .span = loop.span}.node());
    count = plus(times(count, factor), variable(part, extent.type()));
  }
  Node body = substitute(loop.body, {{name, plus(loop.start, count)}});
  if (!context.can_prove(le(covered, extent))) {
    body = guarded(body, lt(count, extent));
  }
  replace_loop(state, name, under_loops(loops, body));
  return variables_of(loops);
}

Name fuse(State& state, const Names& names) {
  require(!names.empty(), "there are no loops");
  const Site site = find_loop(state.function, names.front());
  find_loop(state.function, names.back());
  require(mentions(site.node, names.back()), "the loops are not nested in that order");
  const Nodes band = perfect_nest(site.node, names.back());
  require(variables_of(band) == names, "each loop must be the only child of the one before");
  Context context(state.function, site.loops);
  const bool is_wide = std::ranges::any_of(
      band, [](const Node& node) { return Loop::of(node).variable.type() == kInt64; });
  const Type type = is_wide ? kInt64 : kInt32;
  Nodes extents;
  Node total = constant(type, 1);
  std::string title;
  for (const Node& node : band) {
    const Loop loop = rebuildable_loop(node);
    require(!mentions_any(bounds_of(loop), names), "one loop's bounds depend on another of them");
    const Node extent = as_type(type, loop.extent());
    extents.push_back(context.can_prove(ge(extent, 0)) ? extent : maximum(extent, 0));
    total = checked_product(total, extents.back());
    title += loop.variable.name().string() + "_";
  }
  const Node fused = variable(state.names.fresh(title + "fused"), type);
  Substitution values;
  Node rest = fused;
  for (size_t depth = band.size(); depth-- > 0;) {
    const Loop loop = Loop::of(band[depth]);
    // With a zero divisor the loop never runs, but its guards would count as unsafe to evaluate.
    const Node unit = is_constant(extents[depth], 0) ? constant(type, 1) : extents[depth];
    const Node digit = depth == 0 && !is_constant(unit, 1) ? rest : modulo(rest, unit);
    values[names[depth]] = plus(loop.start, as_type(loop.variable.type(), digit));
    rest = quotient(rest, unit);
  }
  const Node body = substitute(Loop::of(band.back()).body, values);
  replace_loop(
      state, names.front(),
      Loop{.variable = fused, .stop = total, .body = body, .span = site.node.span()}.node());
  return fused.name();
}

void reorder(State& state, const Names& names) {
  std::vector<Site> sites;
  for (const Name name : names) {
    require(std::ranges::count(names, name) == 1, "a loop is listed twice");
    sites.push_back(find_loop(state.function, name));
  }
  if (sites.size() < 2) {
    return;
  }
  const auto [outermost, innermost] =
      std::ranges::minmax(sites, {}, [](const Site& site) { return site.loops.size(); });
  const Name last = Loop::of(innermost.node).variable.name();
  require(mentions(outermost.node, last), "the loops are not in one nest");
  const Nodes band = perfect_nest(outermost.node, last);
  Nodes reordered = band;
  size_t placed = 0;
  for (Node& slot : reordered) {
    if (has(names, Loop::of(slot).variable.name())) {
      slot = sites[placed++].node;
    }
  }
  require(placed == names.size(), "the loops are not in one nest");
  const Names order = variables_of(reordered);
  for (size_t depth = 0; depth < band.size(); ++depth) {
    const Node bounds = bounds_of(Loop::of(reordered[depth]));
    require(arith::can_speculate(bounds), "a loop's bounds read memory, or may be undefined");
    require(!mentions_any(bounds, std::span(order).subspan(depth)),
            "a loop's bounds would depend on a loop inside it");
  }
  require_permutable(state, outermost, band, order);
  replace_loop(state, Loop::of(band.front()).variable.name(),
               under_loops(reordered, Loop::of(band.back()).body));
}

void set_loop_kind(State& state, Name name, LoopKind kind) {
  Loop loop = Loop::of(find_loop(state.function, name).node);
  require(kind == LoopKind::Parallel || loop.extent().is(Op::IntConst),
          fmt::format("the loop {} needs a constant extent", name.text()));
  loop.kind = kind;
  replace_loop(state, name, loop.node());
}

Name add_unit_loop(State& state, const Node& statement) {
  const Node counter = variable(state.names.fresh("u"));
  const Node wrapped = Loop{.variable = counter, .stop = int32(1), .body = statement}.node();
  if (statement.is(Op::For)) {
    replace_loop(state, Loop::of(statement).variable.name(), wrapped);
  } else {
    replace_block(state, statement.name(), wrapped);
  }
  return counter.name();
}

} // namespace tirade::schedule
