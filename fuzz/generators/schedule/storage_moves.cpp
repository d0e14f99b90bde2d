#include "compiler/ir/walk.h"
#include "fuzz/generators/schedule/index_maps.h"
#include "fuzz/generators/schedule/planner.h"

#include <algorithm>

namespace tirade::fuzz::schedule_case {
namespace {

/// One of a block's buffers, as steps number them.
struct Use {
  const Unit* block;
  ir::Node buffer;
  int64_t index;
  bool is_write;

  ir::Node number() const { return ir::int32(index); }
  ir::Node side() const { return ir::string_constant(is_write ? "write" : "read"); }
  /// The indices of each different access.
  std::vector<ir::Nodes> accesses() const {
    std::vector<ir::Nodes> found;
    ir::walk(block->statement, [&](const ir::Node& node) {
      if ((node.is(ir::Op::Load) || node.is(ir::Op::Store)) &&
          ir::Access::of(node).buffer == buffer &&
          std::ranges::count(found, ir::Access::of(node).indices) == 0) {
        found.push_back(ir::Access::of(node).indices);
      }
    });
    return found;
  }
};

std::optional<Use> pick_use(Planner& planner, bool is_write,
                            const std::function<bool(const Use&)>& accepts = {}) {
  const auto uses_of = [&](const Unit& block) {
    const schedule::Uses uses = schedule::Uses::numbered(ir::Block::of(block.statement));
    std::vector<Use> found;
    int64_t index = 0;
    for (const ir::Node& buffer : is_write ? uses.writes : uses.reads) {
      const Use use{&block, buffer, index++, is_write};
      if (!accepts || accepts(use)) {
        found.push_back(use);
      }
    }
    return found;
  };
  const Unit* block = planner.pick_block([&](const Unit& each) { return !uses_of(each).empty(); });
  return block ? std::optional(planner.choices.pick(uses_of(*block))) : std::nullopt;
}

std::optional<Use> pick_temporary(Planner& planner) {
  return pick_use(planner, true, [&](const Use& use) { return planner.is_temporary(use.buffer); });
}

bool is_one_point(const Use& use) {
  return use.accesses().size() == 1 && !use.accesses().front().empty();
}

ir::Node random_scope(Choices& choices) {
  return ir::string_constant(choices.pick({"global", "local"}));
}

template <bool is_write> bool aim_cache(Planner& planner) {
  const auto use = pick_use(planner, is_write);
  if (!use) {
    return false;
  }
  const ir::Node block = planner.handle(*use->block);
  ir::Nodes arguments{
      block, planner.choices.percent(8) ? ir::string_constant(use->buffer.name()) : use->number(),
      random_scope(planner.choices)};
  const schedule::Units consumers = planner.consumers(*use->block);
  if (planner.choices.percent(20) && !(is_write && consumers.empty())) {
    arguments.push_back(
        ir::list({is_write ? planner.handle(*planner.choices.pick(consumers)) : block}));
  }
  planner.call(is_write ? "cache_write" : "cache_read", arguments);
  return true;
}

bool aim_cache_inplace(Planner& planner) {
  const auto use = pick_use(planner, false, [](const Use& each) {
    return each.block->uses.writes_to(each.buffer.name());
  });
  if (use) {
    const ir::Node caches =
        planner.call("cache_inplace",
                     {planner.handle(*use->block), use->number(), random_scope(planner.choices)});
    planner.unseen_block = item(caches, planner.choices.between(0, 1));
  }
  return use.has_value();
}

bool aim_reindex(Planner& planner) {
  const auto use = pick_use(planner, planner.choices.percent(40), is_one_point);
  return use && planner.call("reindex",
                             {planner.handle(*use->block), ir::list({use->side(), use->number()})});
}

template <bool is_write> bool aim_reindex_cache(Planner& planner) {
  const auto use = pick_use(planner, is_write, is_one_point);
  if (!use || !planner.is_exact) {
    return false;
  }
  const ir::Node indices = ir::list(use->accesses().front());
  std::vector<MappedIndex> axes;
  for (const ir::Node& axis : ir::Block::of(use->block->statement).axes) {
    axes.push_back({ir::as_integer(schedule::domain_of(axis).extent).value_or(0),
                    ir::mentions(indices, ir::Axis::of(axis).variable.name()) ? 0 : -1});
  }
  if (std::ranges::count(axes, 0, &MappedIndex::group) == 0) {
    return false;
  }
  planner.unseen_block =
      planner.call(is_write ? "reindex_cache_write" : "reindex_cache_read",
                   {planner.handle(*use->block), use->number(), random_scope(planner.choices),
                    random_index_map(planner.choices, axes, planner.choices.percent(20))});
  return true;
}

std::vector<int64_t> constant_shape(const Planner& planner, const Use& use) {
  std::vector<int64_t> shape;
  for (const ir::Node& extent : planner.buffer(use.buffer.name()).shape) {
    shape.push_back(ir::as_integer(extent).value_or(0));
  }
  return shape;
}

bool aim_storage_align(Planner& planner) {
  const auto use = pick_temporary(planner);
  const int64_t rank = use ? std::ssize(constant_shape(planner, *use)) : 0;
  Choices& choices = planner.choices;
  const int64_t factor = choices.pick({4, 3, 8, 2});
  return rank > 0 &&
         planner.call("storage_align", {planner.handle(*use->block), use->number(),
                                        ir::int32(choices.between(-1, rank - 1)), ir::int32(factor),
                                        ir::int32(choices.between(0, factor - 1))});
}

bool aim_set_scope(Planner& planner) {
  const auto use = pick_temporary(planner);
  return use && planner.call("set_scope", {planner.handle(*use->block), use->number(),
                                           random_scope(planner.choices)});
}

/// The buffer goes by its name, which can never come to mean a parameter.
bool aim_layout(Planner& planner) {
  Choices& choices = planner.choices;
  const auto use = pick_use(planner, !choices.percent(40), [&](const Use& each) {
    return planner.is_temporary(each.buffer) && !constant_shape(planner, each).empty();
  });
  if (!use || !planner.is_exact) {
    return false;
  }
  std::vector<MappedIndex> dimensions;
  for (const int64_t extent : constant_shape(planner, *use)) {
    dimensions.push_back({extent});
  }
  const bool may_pad = choices.percent(50);
  ir::Nodes keywords;
  if (may_pad && !choices.percent(25)) {
    const ir::Type type = use->buffer.type().is_float() ? ir::kFloat64 : ir::kInt32;
    keywords.push_back(ir::attr("pad_value", ir::constant(type, choices.between(0, 1))));
  }
  planner.call("transform_layout",
               {planner.handle(*use->block), ir::string_constant(use->buffer.name()),
                random_index_map(choices, dimensions, may_pad)},
               keywords);
  return true;
}

/// Whether neighbouring instances may read the same element, as in a stencil or a window.
bool is_overlapping(const Use& use) {
  const std::vector<ir::Nodes> accesses = use.accesses();
  return accesses.size() > 1 ||
         (!accesses.empty() && std::ranges::any_of(accesses.front(), [](const ir::Node& index) {
           return index.is(ir::Op::Add) && ir::free_names(index).size() > 1;
         }));
}

bool aim_rolling_buffer(Planner& planner) {
  const auto use = pick_use(planner, true, [&](const Use& each) {
    const schedule::Units consumers = planner.consumers(*each.block);
    return planner.is_temporary(each.buffer) && !consumers.empty() &&
           schedule::shared_depth(*each.block, *consumers.front()) > 0 &&
           is_overlapping({consumers.front(), each.buffer});
  });
  return use && planner.call("rolling_buffer", {planner.handle(*use->block), use->number()});
}

/// States a true region: the element itself or, for a read, whole dimensions.
bool aim_annotate_access(Planner& planner) {
  const auto use = pick_use(planner, planner.choices.percent(25), [&](const Use& each) {
    const std::vector<int64_t> shape = constant_shape(planner, each);
    return shape.size() == ir::Block::of(each.block->statement).axes.size() && !shape.empty() &&
           std::ranges::count(shape, 0) == 0;
  });
  if (!use || !planner.is_exact) {
    return false;
  }
  const schedule::Names axes = schedule::axis_names(ir::Block::of(use->block->statement));
  const ir::Nodes parameters = lambda_parameters(axes.size());
  ir::Nodes ranges;
  for (const int64_t extent : constant_shape(planner, *use)) {
    const ir::Node index = use->accesses().front()[ranges.size()];
    const auto axis = index.is(ir::Op::Var) && use->accesses().size() == 1
                          ? std::ranges::find(axes, index.name())
                          : axes.end();
    if (axis != axes.end() && (use->is_write || planner.choices.percent(50))) {
      const ir::Node point = parameters[axis - axes.begin()];
      ranges.push_back(ir::list({point, point + 1}));
    } else if (use->is_write) {
      return false;
    } else {
      ranges.push_back(integers({0, extent}));
    }
  }
  planner.call("annotate_buffer_access", {planner.handle(*use->block), use->number(), use->side(),
                                          lambda(parameters, ranges)});
  return true;
}

} // namespace

std::vector<Move> storage_moves() {
  return {
      {"cache_read",
       aim_cache<false>,
       9,
       6,
       50,
       {"compute_at", "compute_at", "transform_layout", "compute_inline"}},
      {"cache_write",
       aim_cache<true>,
       9,
       6,
       50,
       {"reverse_compute_at", "reverse_compute_at", "compute_at", "reverse_compute_inline"}},
      {"reindex", aim_reindex, 5, 5, 70, {"transform_layout", "compute_at", "reverse_compute_at"}},
      {"storage_align", aim_storage_align, 3, 3, 100, {"compute_at"}},
      {"set_scope", aim_set_scope, 1, 1},
      {"transform_layout", aim_layout, 6, 9, 70, {"compute_at", "vectorize", "transform_layout"}},
      {"cache_inplace", aim_cache_inplace, 0, 12},
      {"reindex_cache_read", aim_reindex_cache<false>, 0, 4},
      {"reindex_cache_write", aim_reindex_cache<true>, 0, 4},
      {"rolling_buffer", aim_rolling_buffer, 0, 60},
      {"annotate_buffer_access", aim_annotate_access, 0, 1, 100, {"compute_at", "cache_read"}},
  };
}

} // namespace tirade::fuzz::schedule_case
