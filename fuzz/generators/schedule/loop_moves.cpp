#include "compiler/ir/walk.h"
#include "fuzz/generators/schedule/domains.h"
#include "fuzz/generators/schedule/planner.h"

#include <algorithm>

namespace tirade::fuzz::schedule_case {
namespace {

using ir::Node;
using ir::Nodes;

bool is_plain_from_zero(const LoopPlace& place) {
  return place.is_plain() && ir::is_constant(place.loop().start, 0);
}

/// How many loops, from this one inward, are each the only statement of the one before.
size_t chain_length(const LoopPlace& place) {
  size_t depth = place.depth;
  while (depth + 1 < place.block->loops.size() &&
         ir::Loop::of(place.block->loops[depth]).body.operands().size() == 1) {
    ++depth;
  }
  return depth + 1 - place.depth;
}

bool has_step(const Planner& planner, ir::Name name) {
  return std::ranges::count(planner.steps(), name, &ir::Step::name) != 0;
}

Nodes unit_iters_keyword(Choices& choices) {
  return choices.percent(15) ? Nodes{ir::attr("preserve_unit_iters", ir::boolean(false))} : Nodes();
}

int64_t random_divisor(Choices& choices, int64_t number) {
  std::vector<int64_t> divisors;
  for (int64_t divisor = 1; divisor <= std::min<int64_t>(number, 16); ++divisor) {
    if (number % divisor == 0) {
      divisors.push_back(divisor);
    }
  }
  return choices.pick(divisors);
}

Nodes sampled_factors(Planner& planner, const LoopPlace& place, const Node& loop) {
  Choices& choices = planner.choices;
  if (choices.percent(30)) {
    const Node chances = ir::list(Nodes(2, ir::real_constant(ir::kFloat64, 0.5)));
    return {ir::none(), planner.call("sample_categorical", {integers({2, 3}), chances},
                                     {ir::attr("decision", ir::int32(choices.between(0, 1)))})};
  }
  const int64_t extent = std::max<int64_t>(place.extent(), 1);
  const int64_t inner = random_divisor(choices, extent);
  const Node tiles =
      planner.call(choices.percent(30) ? "sample_partitioned_tile" : "sample_perfect_tile",
                   {loop, ir::int32(2)}, {ir::attr("decision", integers({extent / inner, inner}))});
  return {item(tiles, 0), item(tiles, 1)};
}

bool aim_split(Planner& planner) {
  // Each factor that exceeds its extent multiplies the idle iterations, so there is at most one.
  const bool may_exceed = !has_step(planner, "split") && planner.choices.percent(25);
  const auto place = planner.pick_loop([&](const LoopPlace& each) {
    return is_plain_from_zero(each) && (may_exceed || each.extent() != 1);
  });
  if (!place) {
    return false;
  }
  Choices& choices = planner.choices;
  const Node loop = planner.handle(*place);
  const int64_t wanted = choices.pick({2, 3, 4, 2, 4, 5, 2, 3, 1, 8});
  const int64_t factor = may_exceed || place->extent() == 0
                             ? wanted
                             : std::min(wanted, std::max<int64_t>(place->extent() - 1, 2));
  Nodes factors{ir::none(), ir::int32(factor)};
  switch (choices.weighted({10, 3, 2, place->extent() > 0 ? 2 : 0, 1})) {
  case 0: break;
  case 1: std::swap(factors[0], factors[1]); break;
  case 2: factors.insert(factors.begin() + choices.between(0, 2), ir::int32(2)); break;
  case 3: factors[0] = ir::int32((place->extent() - 1) / factor + choices.pick({1, 1, 2})); break;
  default: factors = sampled_factors(planner, *place, loop);
  }
  planner.call("split", {loop, ir::list(factors)}, unit_iters_keyword(choices));
  return true;
}

/// Two or more loops of one chain, outermost first.
Nodes chain_of_loops(Planner& planner, bool must_be_plain) {
  const auto is_usable = [&](const LoopPlace& place) {
    return !must_be_plain || is_plain_from_zero(place);
  };
  const auto place = planner.pick_loop([&](const LoopPlace& each) {
    return chain_length(each) > 1 && is_usable(each) && is_usable({each.block, each.depth + 1});
  });
  if (!place) {
    return {};
  }
  const Node block = planner.handle(*place->block);
  Nodes loops;
  for (size_t depth = place->depth; depth < place->depth + chain_length(*place); ++depth) {
    if (loops.size() >= 2 &&
        (!is_usable({place->block, depth}) || !planner.choices.percent(must_be_plain ? 30 : 70))) {
      break;
    }
    loops.push_back(planner.loop_of(block, static_cast<int64_t>(depth)));
  }
  return loops;
}

bool aim_fuse(Planner& planner) {
  const Nodes loops = chain_of_loops(planner, true);
  return !loops.empty() && planner.call("fuse", loops, unit_iters_keyword(planner.choices));
}

bool aim_reorder(Planner& planner) {
  const Nodes before = chain_of_loops(planner, false);
  Nodes loops = before;
  shuffle(planner.choices, loops);
  if (loops == before) {
    std::ranges::reverse(loops);
  }
  if (loops.size() > 2 && planner.choices.percent(20)) {
    loops.pop_back();
  }
  return !loops.empty() && planner.call("reorder", loops);
}

/// TVM turns down nested parallel loops, and lanes that are not a constant, only when it compiles.
bool aim_parallel(Planner& planner) {
  const auto place = planner.pick_loop(
      [](const LoopPlace& each) { return each.is_plain() && !each.drives_reduction(); });
  return place && !has_step(planner, "parallel") &&
         planner.call("parallel", {planner.handle(*place)});
}

bool aim_vectorize(Planner& planner) {
  const bool takes_outer = planner.choices.percent(40);
  const auto place = planner.pick_loop([&](const LoopPlace& each) {
    return each.is_plain() && !each.drives_reduction() && each.extent() > 0 &&
           each.extent() <= 32 && (takes_outer || each.depth + 1 == each.block->loops.size());
  });
  return place && planner.call("vectorize", {planner.handle(*place)});
}

bool aim_unroll(Planner& planner) {
  const auto place = planner.pick_loop([](const LoopPlace& each) {
    return each.is_plain() && each.extent() > 0 && each.extent() <= 8;
  });
  return place && planner.call("unroll", {planner.handle(*place)});
}

Node loop_or_block(Planner& planner) {
  const auto place = planner.pick_loop();
  return place && !planner.choices.percent(30) ? planner.handle(*place)
                                               : planner.handle(*planner.pick_block());
}

bool aim_unit_loop(Planner& planner) {
  return static_cast<bool>(planner.call("add_unit_loop", {loop_or_block(planner)}));
}

/// Only hints, which promise nothing.
bool aim_annotate(Planner& planner) {
  const auto [key, value] =
      planner.choices.pick<std::pair<const char*, int>>({{"note", 1},
                                                         {"pragma_auto_unroll_max_step", 8},
                                                         {"pragma_unroll_explicit", 1},
                                                         {"pragma_loop_partition_hint", 1}});
  const auto place = planner.pick_loop();
  const Node target =
      place && key != std::string_view("note") ? planner.handle(*place) : loop_or_block(planner);
  planner.call("annotate", {target, ir::string_constant(key), ir::int32(value)});
  if (planner.choices.percent(25)) {
    planner.call("unannotate", {target, ir::string_constant(key)});
  }
  return true;
}

bool aim_partition(Planner& planner) {
  const auto place =
      planner.pick_loop([](const LoopPlace& each) { return each.is_plain() && each.extent() > 1; });
  if (!place) {
    return false;
  }
  const int64_t first = planner.choices.between(1, place->extent() - 1);
  Nodes factors{ir::int32(first)};
  if (first + 1 < place->extent() && planner.choices.percent(30)) {
    factors.push_back(ir::int32(1));
  }
  if (!planner.choices.percent(25)) {
    factors.push_back(ir::none());
  }
  planner.call("loop_partition", {planner.handle(*place), ir::list(factors)},
               unit_iters_keyword(planner.choices));
  return true;
}

/// Whether the two are at the same depth of different nests, with equal extents all the way.
bool are_alike(const LoopPlace& a, const LoopPlace& b) {
  const size_t shared = schedule::shared_depth(*a.block, *b.block);
  bool alike =
      a.block->position < b.block->position && shared <= a.depth && a.depth < b.block->loops.size();
  for (size_t depth = shared; alike && depth <= a.depth; ++depth) {
    const LoopPlace first{a.block, depth};
    const LoopPlace second{b.block, depth};
    alike = is_plain_from_zero(first) && is_plain_from_zero(second) &&
            first.loop().stop == second.loop().stop;
  }
  return alike;
}

bool aim_merge(Planner& planner) {
  const auto partners = [&](const LoopPlace& place) {
    std::vector<LoopPlace> found;
    for (const Unit& block : planner.blocks()) {
      if (are_alike(place, {&block, place.depth})) {
        found.push_back({&block, place.depth});
      }
    }
    return found;
  };
  const auto place =
      planner.pick_loop([&](const LoopPlace& each) { return !partners(each).empty(); });
  return place && planner.call("merge", {planner.handle(*place),
                                         planner.handle(planner.choices.pick(partners(*place)))});
}

bool aim_blockize(Planner& planner) {
  const std::vector<Unit>& blocks = planner.blocks();
  Node target;
  if (blocks.size() > 1 && planner.choices.percent(25)) {
    const size_t first = planner.choices.below(blocks.size() - 1);
    target = ir::list({planner.handle(blocks[first]), planner.handle(blocks[first + 1])});
  } else if (const auto place = planner.pick_loop([](const LoopPlace& each) {
               return schedule::child_blocks(each.block->loops[each.depth]).size() == 1;
             })) {
    target = planner.handle(*place);
  } else {
    return false;
  }
  planner.unseen_block = planner.call("blockize", {target}, unit_iters_keyword(planner.choices));
  return true;
}

} // namespace

std::vector<Move> loop_moves() {
  return {
      {"split",
       aim_split,
       24,
       16,
       100,
       {"reorder", "fuse", "split", "blockize", "rfactor", "cache_write", "compute_at",
        "reverse_compute_at", "vectorize"}},
      {"fuse",
       aim_fuse,
       9,
       6,
       100,
       {"split", "split", "parallel", "compute_at", "rfactor", "blockize"}},
      {"reorder",
       aim_reorder,
       12,
       6,
       60,
       {"decompose_reduction", "cache_write", "fuse", "vectorize"}},
      {"parallel", aim_parallel, 5, 1, 50},
      {"vectorize", aim_vectorize, 8, 4, 50},
      {"unroll", aim_unroll, 3, 2},
      {"add_unit_loop", aim_unit_loop, 1, 2, 100, {"compute_at", "decompose_reduction", "fuse"}},
      {"annotate", aim_annotate, 1, 1},
      {"loop_partition", aim_partition, 0, 5},
      {"merge", aim_merge, 0, 5},
      {"blockize", aim_blockize, 0, 6},
  };
}

} // namespace tirade::fuzz::schedule_case
