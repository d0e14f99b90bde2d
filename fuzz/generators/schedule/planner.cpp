#include "fuzz/generators/schedule/planner.h"

#include "compiler/ir/walk.h"

#include <algorithm>

namespace tirade::fuzz::schedule_case {
namespace {

bool feeds(const Unit& producer, const Unit& consumer) {
  return producer.position < consumer.position &&
         std::ranges::any_of(
             producer.uses.writes,
             [&](const ir::Node& buffer) { return consumer.uses.reads_from(buffer.name()); });
}

} // namespace

int64_t LoopPlace::extent() const { return ir::as_integer(loop().extent()).value_or(0); }

bool LoopPlace::is_plain() const {
  return loop().kind == ir::LoopKind::Serial && loop().attrs.empty();
}

bool LoopPlace::drives_reduction() const {
  return std::ranges::any_of(ir::Block::of(block->statement).axes, [&](const ir::Node& axis) {
    return ir::Axis::of(axis).kind == ir::AxisKind::Reduce &&
           ir::mentions(axis, loop().variable.name());
  });
}

Planner::Planner(Choices& source, const ir::Node& function) : choices(source), model_(function) {
  look();
}

void Planner::look() {
  std::vector<Unit> units = schedule::units_in(ir::Function::of(model_.function()).body);
  std::erase_if(units, [](const Unit& unit) { return !unit.statement.is(ir::Op::Block); });
  for (const Unit& unit : units) {
    const ir::Name name = unit.statement.name();
    const auto is_namesake = [&](const Unit& old) { return old.statement.name() == name; };
    focus_ = !blocks_.empty() && std::ranges::none_of(blocks_, is_namesake) ? name : focus_;
  }
  blocks_ = std::move(units);
  buffers_ = ir::buffers_in(model_.function());
}

bool Planner::is_temporary(const ir::Node& ref) const {
  return static_cast<bool>(ir::find_attr(buffer(ref.name()).attrs, "block_owned"));
}

schedule::Units Planner::producers(const Unit& block) const {
  schedule::Units found;
  for (const Unit& other : blocks_) {
    if (feeds(other, block)) {
      found.push_back(&other);
    }
  }
  return found;
}

schedule::Units Planner::consumers(const Unit& block) const {
  schedule::Units found;
  for (const Unit& other : blocks_) {
    if (feeds(block, other)) {
      found.push_back(&other);
    }
  }
  return found;
}

const Unit* Planner::pick_block(const std::function<bool(const Unit&)>& accepts) {
  std::vector<int> weights;
  for (const Unit& block : blocks_) {
    const int weight = block.statement.name() == focus_ ? 4 : 1;
    weights.push_back(!accepts || accepts(block) ? weight : 0);
  }
  if (std::ranges::all_of(weights, [](int weight) { return weight == 0; })) {
    return nullptr;
  }
  const Unit* block = &blocks_[choices.weighted(weights)];
  focus_ = block->statement.name();
  return block;
}

std::optional<LoopPlace> Planner::pick_loop(const std::function<bool(const LoopPlace&)>& accepts) {
  const auto places_in = [&](const Unit& block) {
    std::vector<LoopPlace> places;
    for (size_t depth = 0; depth < block.loops.size(); ++depth) {
      if (!accepts || accepts({&block, depth})) {
        places.push_back({&block, depth});
      }
    }
    return places;
  };
  const Unit* block = pick_block([&](const Unit& each) { return !places_in(each).empty(); });
  return block ? std::optional(choices.pick(places_in(*block))) : std::nullopt;
}

ir::Node Planner::call(ir::Name name, ir::Nodes arguments, ir::Nodes keywords) {
  const ir::Name result = "r" + std::to_string(results_++);
  pending_.push_back({name, std::move(arguments), std::move(keywords), result});
  return ir::variable(result, ir::kHandle);
}

ir::Node Planner::query(ir::Name name, const ir::Node& argument) {
  const auto asked = std::ranges::find_if(pending_, [&](const ir::Step& step) {
    return step.name == name && step.arguments.front() == argument;
  });
  return asked == pending_.end() ? call(name, {argument})
                                 : ir::variable(asked->result, ir::kHandle);
}

ir::Node Planner::handle(const Unit& block) {
  const auto by_name = [&](ir::Name name) {
    return query("get_sblock", ir::string_constant(name));
  };
  const auto has_own_name = [&](const Unit& unit) {
    return std::ranges::count(blocks_, unit.statement.name(),
                              [](const Unit& other) { return other.statement.name(); }) == 1;
  };
  if (!has_own_name(block)) {
    return item(query("get_child_blocks", by_name("root")), &block - blocks_.data());
  }
  if (is_exact && choices.percent(4)) {
    const schedule::Units before = producers(block);
    const schedule::Units after = consumers(block);
    if (after.size() == 1 && has_own_name(*after[0]) && producers(*after[0]).size() == 1) {
      return item(query("get_producers", by_name(after[0]->statement.name())), 0);
    }
    if (before.size() == 1 && has_own_name(*before[0]) && consumers(*before[0]).size() == 1) {
      return item(query("get_consumers", by_name(before[0]->statement.name())), 0);
    }
    if (&block == &blocks_.back() && !is_temporary(block.uses.writes.front())) {
      return item(query("get_output_blocks", by_name("root")), -1);
    }
  }
  return by_name(block.statement.name());
}

ir::Node Planner::handle(const LoopPlace& place) {
  return loop_of(handle(*place.block), static_cast<int64_t>(place.depth));
}

ir::Node Planner::loop_of(const ir::Node& block, int64_t position) {
  return item(query("get_loops", block), position);
}

bool Planner::try_pending() {
  try {
    for (const ir::Step& step : pending_) {
      model_.apply(step);
    }
  } catch (const ir::Unsupported&) {
    return false;
  } catch (const ir::InternalError&) {
    // A finding, which the target is to report.
    is_exact = false;
  }
  look();
  return true;
}

void Planner::keep_pending() {
  steps_.insert(steps_.end(), pending_.begin(), pending_.end());
  pending_.clear();
}

void Planner::drop_pending() { pending_.clear(); }

ir::Node item(const ir::Node& list, int64_t position) { return {ir::Op::Item, {list}, position}; }

ir::Node integers(const std::vector<int64_t>& values) {
  ir::Nodes nodes;
  std::ranges::transform(values, std::back_inserter(nodes), ir::int32);
  return ir::list(nodes);
}

} // namespace tirade::fuzz::schedule_case
