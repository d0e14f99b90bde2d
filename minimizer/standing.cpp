#include "minimizer/standing.h"

#include "compiler/ir/walk.h"
#include "oracles/reference/inputs.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using reference::Status;

/// What a candidate may use beyond its parent's share, and all that it gets if that was not valid.
constexpr int64_t kSpareFuel = 200'000;

Standing standing_of(const reference::Execution& run, Standing if_out_of_fuel) {
  switch (run.status) {
  case Status::Finished:
  case Status::AssertionFailed: return run.dispute ? Standing::Disputed : Standing::Valid;
  case Status::Unstable:
  case Status::Unknown: return Standing::Unknown;
  case Status::OutOfFuel: return if_out_of_fuel;
  case Status::Undefined: break;
  }
  return Standing::Undefined;
}

/// Whether the store combines its element with something, and `init`, if there is one, sets it.
bool is_accumulation(const ir::Access& store, const ir::Node& init) {
  const auto touches_element = [&](ir::Op op) {
    return [&, op](const ir::Node& node) {
      return node.is(op) && ir::Access::of(node).buffer == store.buffer &&
             ir::Access::of(node).indices == store.indices;
    };
  };
  return !store.value.is(ir::Op::Load) &&
         ir::any_node(store.value, touches_element(ir::Op::Load)) &&
         (!init || ir::any_node(init, touches_element(ir::Op::Store)));
}

int64_t irregularities_of(const ir::Block& block) {
  ir::Nodes indices;
  bool accumulates = false;
  ir::walk(block.body, [&](const ir::Node& node) {
    if (node.is(ir::Op::Store)) {
      const ir::Access store = ir::Access::of(node);
      indices.insert(indices.end(), store.indices.begin(), store.indices.end());
      accumulates = accumulates || is_accumulation(store, block.init);
    }
  });
  bool reduces = false;
  bool has_idle_axis = false;
  for (const ir::Node& node : block.axes) {
    const ir::Axis axis = ir::Axis::of(node);
    reduces = reduces || axis.kind == ir::AxisKind::Reduce;
    has_idle_axis = has_idle_axis || (axis.kind == ir::AxisKind::Spatial &&
                                      !ir::mentions(ir::list(indices), axis.variable.name()));
  }
  const std::array faults = {block.axes.empty(),
                             !ir::contains(block.body, ir::Op::Store),
                             has_idle_axis,
                             static_cast<bool>(block.init) != reduces,
                             reduces && !accumulates,
                             block.init && block.init.operands().empty(),
                             ir::is_constant(block.predicate, 0)};
  return std::ranges::count(faults, true);
}

int64_t irregularities_of(const corpus::Case& test_case) {
  int64_t count = 0;
  std::unordered_map<ir::Node, ir::Node> loop_ranges;
  ir::walk(test_case.function, [&](const ir::Node& node) {
    if (node.is(ir::Op::For)) {
      const ir::Loop loop = ir::Loop::of(node);
      loop_ranges[loop.variable] = ir::Range{loop.start, loop.stop}.node();
    } else if (node.is(ir::Op::Axis)) {
      const ir::Axis axis = ir::Axis::of(node);
      const auto range = loop_ranges.find(axis.value);
      count += range != loop_ranges.end() && range->second != axis.domain ? 1 : 0;
    } else if (node.is(ir::Op::Block)) {
      count += irregularities_of(ir::Block::of(node));
    }
    return !test_case.recipe.schedule.empty();
  });
  return count;
}

Assessment assess_within(const corpus::Case& test_case, const reference::Options& options,
                         Standing if_out_of_fuel) {
  if (ir::verify(test_case.function)) {
    return {Standing::IllFormed};
  }
  std::vector<ir::Arguments> invented;
  try {
    if (test_case.inputs.empty()) {
      invented = reference::invent_inputs(test_case.function, 1, options);
    }
  } catch (const ir::InputError&) {
    return {if_out_of_fuel}; // Its buffers are too large to make.
  }
  Assessment result{Standing::Valid};
  for (const ir::Arguments& arguments : invented.empty() ? test_case.inputs : invented) {
    const reference::Execution run = reference::execute(test_case.function, arguments, options);
    result = {std::max(result.standing, standing_of(run, if_out_of_fuel)),
              std::max(result.fuel_used, run.fuel_used)};
  }
  return result;
}

} // namespace

Assessment assess(const corpus::Case& test_case, reference::Semantics semantics) {
  Assessment result = assess_within(test_case, {semantics}, Standing::Unknown);
  result.irregularities = irregularities_of(test_case);
  return result;
}

std::optional<Assessment> assess_candidate(const corpus::Case& candidate, const Assessment& best,
                                           reference::Semantics semantics) {
  const int64_t irregularities = irregularities_of(candidate);
  if (irregularities > best.irregularities) {
    return std::nullopt;
  }
  const int64_t fuel = kSpareFuel + (best.standing < Standing::Unknown ? 2 * best.fuel_used : 0);
  // A run that is cut short shows no improvement.
  const Standing if_out_of_fuel = std::clamp(best.standing, Standing::Unknown, Standing::Undefined);
  try {
    Assessment result = assess_within(candidate, {semantics, false, fuel}, if_out_of_fuel);
    result.irregularities = irregularities;
    return result.standing <= best.standing ? std::optional(result) : std::nullopt;
  } catch (const ir::InputError&) {
    return std::nullopt; // No inputs could be made to fit its parameters.
  }
}

} // namespace tirade::minimizer
