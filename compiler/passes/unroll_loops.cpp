#include "compiler/passes/loops.h"
#include "compiler/passes/options.h"
#include "compiler/passes/statements.h"

namespace tirade::passes {
namespace {

/// Unrolling is a hint, and stops where a loop would grow past this many nodes.
constexpr uint32_t kMaxUnrolledSize = 1 << 17;

/// When a serial loop with no loop left inside it is unrolled unasked.
struct AutoUnroll {
  int64_t max_step;   ///< If it then has at most this many stores,
  int64_t max_extent; ///< or has at most this many iterations;
  int64_t max_depth;  ///< but not above more levels of unrolled loops than this.
};

/// What a statement holds, once unrolled.
struct Weight {
  int64_t stores = 0;
  int64_t unrolled_depth = 0;
  bool has_loop = false;

  void add(const Weight& part) {
    stores += part.stores;
    unrolled_depth = std::max(unrolled_depth, part.unrolled_depth);
    has_loop = has_loop || part.has_loop;
  }
};

bool wants_unrolling(const Loop& loop, int64_t trips, const Weight& body,
                     const AutoUnroll& limits) {
  if (trips > kMaxUnrolledSize / loop.body.size()) {
    return false;
  }
  const bool is_small =
      trips * std::max<int64_t>(body.stores, 1) <= limits.max_step || trips <= limits.max_extent;
  return loop.kind == LoopKind::Unrolled ||
         (loop.kind == LoopKind::Serial && is_small && !body.has_loop &&
          body.unrolled_depth <= limits.max_depth);
}

Node copies_of(Loop loop, int64_t trips, FreshNames& names) {
  Prelude prelude(names);
  loop.start = prelude.pin(loop.start, "start");
  Nodes copies;
  for (int64_t number = 0; number < trips; ++number) {
    const Node value = value_in_iteration(loop, constant(loop.variable.type(), number));
    copies.push_back(substitute(loop.body, {{loop.variable.name(), value}}));
  }
  return prelude.then(seq(copies));
}

Node unroll_within(const Node& original, AutoUnroll limits, Weight& total, FreshNames& names) {
  if (is_expression(original.op())) {
    return original;
  }
  if (original.is(Op::For) || original.is(Op::Annotate)) {
    limits.max_step = setting(hints_of(original), "pragma_auto_unroll_max_step", limits.max_step);
  }
  Weight weight{.stores = original.is(Op::Store) ? 1 : 0, .has_loop = original.is(Op::While)};
  Node node = map_operands(
      original, [&](const Node& inner) { return unroll_within(inner, limits, weight, names); });
  if (node.is(Op::For)) {
    const Loop loop = Loop::of(node);
    const std::optional<int64_t> trips = constant_trips(loop);
    if (trips && wants_unrolling(loop, *trips, weight, limits)) {
      node = copies_of(loop, *trips, names);
      weight = {weight.stores * *trips, weight.unrolled_depth + 1, weight.has_loop};
    } else {
      weight.has_loop = true;
    }
  }
  total.add(weight);
  return node;
}

} // namespace

Node unroll_loops(const Node& function, const Recipe& recipe) {
  const Nodes config = settings_of(recipe, "UnrollLoop");
  const AutoUnroll limits{setting(config, "auto_max_step"), setting(config, "auto_max_extent"),
                          setting(config, "auto_max_depth", 8)};
  Weight weight;
  FreshNames names(function);
  return unroll_within(function, limits, weight, names);
}

} // namespace tirade::passes
