#include "compiler/ir/walk.h"
#include "fuzz/generators/schedule/domains.h"
#include "fuzz/generators/schedule/index_maps.h"
#include "fuzz/generators/schedule/planner.h"

#include <algorithm>
#include <numeric>

namespace tirade::fuzz::schedule_case {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;

bool has_init(const Unit& unit) { return static_cast<bool>(ir::Block::of(unit.statement).init); }

size_t axis_count(const Unit& unit) { return ir::Block::of(unit.statement).axes.size(); }

bool move_under(Planner& planner, ir::Name name, const Unit& block, const Unit& host) {
  Choices& choices = planner.choices;
  std::vector<int> weights;
  for (size_t depth = 0; depth < host.loops.size(); ++depth) {
    weights.push_back(LoopPlace{&host, depth}.drives_reduction() ? 1 : 3);
  }
  if (weights.empty()) {
    return false;
  }
  Nodes keywords;
  if (choices.percent(20)) {
    keywords.push_back(ir::attr("preserve_unit_loops", ir::boolean(true)));
  }
  if (choices.percent(8)) {
    keywords.push_back(ir::attr("index", ir::int32(-2)));
  }
  const Node moved = planner.handle(block);
  planner.call(name, {moved, planner.handle({&host, choices.weighted(weights)})}, keywords);
  return true;
}

const Unit* block_feeding_another(Planner& planner, bool may_reduce) {
  return planner.pick_block([&](const Unit& unit) {
    return planner.is_temporary(unit.uses.writes.front()) && !planner.consumers(unit).empty() &&
           (may_reduce || !has_init(unit));
  });
}

bool aim_compute_at(Planner& planner) {
  const Unit* block = block_feeding_another(planner, true);
  if (block && planner.choices.percent(3)) {
    const Node moved = planner.handle(*block);
    const Node decision = ir::attr("decision", ir::int32(planner.choices.between(-2, 0)));
    planner.call("compute_at",
                 {moved, planner.call("sample_compute_location", {moved}, {decision})});
    return true;
  }
  return block && move_under(planner, "compute_at", *block, *planner.consumers(*block).front());
}

bool aim_reverse_compute_at(Planner& planner) {
  const Unit* block =
      planner.pick_block([&](const Unit& unit) { return !planner.producers(unit).empty(); });
  return block &&
         move_under(planner, "reverse_compute_at", *block, *planner.producers(*block).back());
}

bool aim_inline(Planner& planner) {
  const Unit* block = block_feeding_another(planner, false);
  return block && planner.call("compute_inline", {planner.handle(*block)});
}

bool aim_reverse_inline(Planner& planner) {
  const Unit* block = planner.pick_block([&](const Unit& unit) {
    const schedule::Units producers = planner.producers(unit);
    return !has_init(unit) && producers.size() == 1 && !has_init(*producers.front());
  });
  return block && planner.call("reverse_compute_inline", {planner.handle(*block)});
}

bool aim_decompose_reduction(Planner& planner) {
  const auto place = planner.pick_loop([](const LoopPlace& each) {
    bool is_outside = has_init(*each.block);
    for (size_t depth = 0; depth < each.depth; ++depth) {
      is_outside = is_outside && !LoopPlace{each.block, depth}.drives_reduction();
    }
    return is_outside;
  });
  return place && planner.call("decompose_reduction",
                               {planner.handle(*place->block), planner.handle(*place)});
}

bool starts_from_identity(const Unit& unit) {
  const std::optional<schedule::Stage> stage = schedule::Stage::of(unit.statement);
  const auto reducer = stage ? schedule::Reducer::of(*stage) : std::nullopt;
  return !stage || (reducer && reducer->identity() == stage->initial);
}

bool aim_rfactor(Planner& planner) {
  // TVM factors only a reduction that starts from its operator's identity.
  const bool takes_any = planner.choices.percent(30);
  const auto place = planner.pick_loop([&](const LoopPlace& each) {
    return has_init(*each.block) && each.is_plain() && each.drives_reduction() &&
           (takes_any || starts_from_identity(*each.block));
  });
  if (!place) {
    return false;
  }
  const auto rank = std::ssize(planner.buffer(place->block->uses.writes.front().name()).shape);
  planner.call("rfactor", {planner.handle(*place), ir::int32(planner.choices.between(-1, rank))});
  return true;
}

/// TVM documents that an epilogue other than a bias changes the meaning.
bool adds_bias(const Unit& epilogue, const Unit& reduction) {
  const std::optional<schedule::Stage> stage = schedule::Stage::of(epilogue.statement);
  if (!stage || stage->accumulates || !stage->store.value.is(Op::Add)) {
    return false;
  }
  const ir::Name result = reduction.uses.writes.front().name();
  const Nodes& terms = stage->store.value.operands();
  return std::ranges::all_of(terms, [](const Node& term) { return term.is(Op::Load); }) &&
         ir::mentions(terms[0], result) != ir::mentions(terms[1], result);
}

bool aim_fuse_epilogue(Planner& planner) {
  const Unit* block = planner.pick_block([&](const Unit& unit) {
    const schedule::Units consumers = planner.consumers(unit);
    return has_init(unit) && !consumers.empty() && adds_bias(*consumers.front(), unit);
  });
  return block && planner.is_exact &&
         planner.call("fuse_reduction_epilogue",
                      {planner.handle(*block), planner.handle(*planner.consumers(*block).front())});
}

bool aim_decompose_padding(Planner& planner) {
  const auto place = planner.pick_loop([](const LoopPlace& each) {
    const std::optional<schedule::Stage> stage = schedule::Stage::of(each.block->statement);
    return stage && stage->store.value.is(Op::IfThenElse);
  });
  if (place) {
    planner.unseen_block =
        planner.call("decompose_padding", {planner.handle(*place->block), planner.handle(*place)});
  }
  return place.has_value();
}

bool has_trivial_bindings(const Unit& unit) {
  const Nodes axes = ir::Block::of(unit.statement).axes;
  return !axes.empty() && std::ranges::all_of(axes, [](const Node& axis) {
    return ir::Axis::of(axis).value.is(Op::Var);
  });
}

/// How many different indices are more than an axis or a constant.
size_t computed_indices(const Unit& unit) {
  std::unordered_set<Node> found;
  ir::walk(unit.statement, [&](const Node& node) {
    for (const Node& index :
         node.is(Op::Load) || node.is(Op::Store) ? ir::Access::of(node).indices : Nodes()) {
      if (!index.operands().empty()) {
        found.insert(index);
      }
    }
  });
  return found.size();
}

bool is_einsum(const Unit& unit) {
  return has_trivial_bindings(unit) && computed_indices(unit) == 0;
}

bool aim_pad_einsum(Planner& planner) {
  const Unit* block = planner.pick_block(is_einsum);
  std::vector<int64_t> padding(block ? axis_count(*block) : 0);
  std::ranges::generate(padding, [&] { return planner.choices.pick({1, 4, 2, 3}); });
  return block && planner.call("pad_einsum", {planner.handle(*block), integers(padding)});
}

bool aim_reorder_axes(Planner& planner) {
  const Unit* block = planner.pick_block([](const Unit& unit) { return axis_count(unit) > 1; });
  std::vector<int64_t> order(block ? axis_count(*block) : 0);
  std::iota(order.rbegin(), order.rend(), 0);
  shuffle(planner.choices, order);
  return block && planner.call("reorder_block_iter_var", {planner.handle(*block), integers(order)});
}

bool aim_block_layout(Planner& planner) {
  const Unit* block = planner.pick_block(has_trivial_bindings);
  if (!block || !planner.is_exact) {
    return false;
  }
  std::vector<MappedIndex> axes;
  for (const Node& axis : ir::Block::of(block->statement).axes) {
    axes.push_back({ir::as_integer(schedule::domain_of(axis).extent).value_or(0),
                    static_cast<int>(ir::Axis::of(axis).kind)});
  }
  planner.unseen_block = planner.handle(*block);
  planner.call("transform_block_layout",
               {planner.unseen_block, random_index_map(planner.choices, axes, false)});
  return true;
}

bool aim_cache_index(Planner& planner) {
  const size_t fewest = planner.choices.pick({2, 2, 2, 2, 2, 2, 1, 0});
  const Unit* block =
      planner.pick_block([&](const Unit& unit) { return computed_indices(unit) >= fewest; });
  return block &&
         planner.call("cache_index", {planner.handle(*block), ir::string_constant("global"),
                                      ir::int32(planner.choices.between(0, 2))});
}

/// One of the steps that need no knowledge of the block.
bool aim_at_unseen(Planner& planner) {
  const Node block = planner.unseen_block;
  if (!block) {
    return false;
  }
  const Node scope = ir::string_constant("global");
  const auto loop = [&] { return planner.loop_of(block, planner.choices.pick({0, -1})); };
  switch (planner.choices.below(6)) {
  case 0: planner.call("split", {loop(), ir::list({ir::none(), ir::int32(3)})}); break;
  case 1: planner.call("compute_inline", {block}); break;
  case 2: planner.unseen_block = planner.call("cache_write", {block, ir::int32(0), scope}); break;
  case 3: planner.call("reverse_compute_inline", {block}); break;
  default: {
    const bool is_reverse = planner.choices.percent(50);
    const Node other =
        item(planner.call(is_reverse ? "get_producers" : "get_consumers", {block}), 0);
    planner.call(is_reverse ? "reverse_compute_at" : "compute_at",
                 {block, planner.loop_of(other, 0)});
  }
  }
  return true;
}

} // namespace

std::vector<Move> block_moves() {
  return {
      {"compute_at",
       aim_compute_at,
       18,
       12,
       40,
       {"rolling_buffer", "vectorize", "parallel", "split", "compute_at", "storage_align",
        "cache_read", "decompose_padding", "reorder"}},
      {"reverse_compute_at",
       aim_reverse_compute_at,
       14,
       9,
       50,
       {"decompose_reduction", "vectorize", "parallel", "cache_write", "split", "reorder"}},
      {"compute_inline", aim_inline, 5, 4, 50},
      {"reverse_compute_inline", aim_reverse_inline, 7, 7, 70},
      {"decompose_reduction",
       aim_decompose_reduction,
       9,
       7,
       70,
       {"vectorize", "parallel", "reorder", "reverse_compute_at", "cache_inplace"}},
      {"rfactor",
       aim_rfactor,
       12,
       14,
       70,
       {"compute_at", "reverse_compute_at", "vectorize", "rfactor"}},
      {"fuse_reduction_epilogue", aim_fuse_epilogue, 0, 60},
      {"decompose_padding", aim_decompose_padding, 0, 14},
      {"pad_einsum", aim_pad_einsum, 0, 5},
      {"reorder_block_iter_var", aim_reorder_axes, 0, 2},
      {"transform_block_layout", aim_block_layout, 0, 5},
      {"cache_index", aim_cache_index, 0, 5},
      {"get_loops", aim_at_unseen, 0, 40},
  };
}

} // namespace tirade::fuzz::schedule_case
