#include "minimizer/reductions.h"
#include "minimizer/refit.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using ir::Op;

struct Bounds {
  int64_t start, extent;
};

std::optional<Bounds> constant_bounds(const ir::Node& node) {
  if (!node.is(Op::For)) {
    return std::nullopt;
  }
  const ir::Loop loop = ir::Loop::of(node);
  const std::optional<int64_t> start = ir::as_integer(loop.start);
  const std::optional<int64_t> extent = ir::as_integer(loop.extent());
  return start && extent ? std::optional(Bounds{*start, *extent}) : std::nullopt;
}

/// The axes that are bound to the loop's variable get the new domain too.
Edit rebound(const Site& site, uint64_t variant, Bounds bounds) {
  return change_at(site, variant, [bounds](const ir::Node& node) {
    ir::Loop loop = ir::Loop::of(node);
    loop.start = ir::constant(loop.variable.type(), bounds.start);
    loop.stop = ir::constant(loop.variable.type(), bounds.start + bounds.extent);
    loop.body = ir::rewrite(loop.body, [&](const ir::Node& inner) {
      if (!inner.is(Op::Axis) || ir::Axis::of(inner).value != loop.variable || bounds.start != 0) {
        return inner;
      }
      ir::Axis axis = ir::Axis::of(inner);
      axis.domain = ir::Range{loop.start, loop.stop}.node();
      return axis.node();
    });
    return loop.node();
  });
}

/// Where the body takes the start off the variable again, it gets the same values as before.
Edit from_zero(const Site& site, Bounds bounds) {
  Edit edit = rebound(site, 0, {0, bounds.extent});
  edit.change_node = [shift = std::move(edit.change_node), bounds](const ir::Node& node) {
    const ir::Node variable = ir::Loop::of(node).variable;
    return ir::rewrite(shift(node), [&](const ir::Node& inner) {
      const bool undoes_start = (inner.is(Op::Sub) && ir::is_constant(inner[1], bounds.start)) ||
                                (inner.is(Op::Add) && bounds.start != INT64_MIN &&
                                 ir::is_constant(inner[1], -bounds.start));
      return undoes_start && inner[0] == variable ? variable : inner;
    });
  };
  return edit;
}

/// The body for one value of the variable, without the axes that were bound to it.
ir::Node one_iteration(const ir::Loop& loop, const ir::Node& value) {
  const ir::Node body = ir::rewrite(loop.body, [&](const ir::Node& node) {
    if (!node.is(Op::Block)) {
      return node;
    }
    ir::Block block = ir::Block::of(node);
    ir::Substitution axes;
    std::erase_if(block.axes, [&](const ir::Node& part) {
      const ir::Axis axis = ir::Axis::of(part);
      return axis.value == loop.variable && axis.variable.type() == value.type() &&
             axes.emplace(axis.variable.name(), value).second;
    });
    const auto reduces = [](const ir::Node& part) {
      return ir::Axis::of(part).kind == ir::AxisKind::Reduce;
    };
    if (!axes.empty() && std::ranges::none_of(block.axes, reduces)) {
      block.init = {};
    }
    return ir::substitute(block.node(), axes);
  });
  return ir::substitute(body, {{loop.variable.name(), value}});
}

/// Whether the step asks for the loops around a block that is inside this one.
bool lists_loop(const std::vector<ir::Step>& steps, const ir::Step& step, const ir::Node& loop) {
  if (step.name != "get_loops" || step.arguments.empty()) {
    return false;
  }
  ir::Node block = step.arguments[0];
  if (block.is(Op::Var)) {
    const auto source = std::ranges::find(steps, block.name(), &ir::Step::result);
    block = source == steps.end() || source->arguments.empty() ? block : source->arguments[0];
  }
  return block.is(Op::String) && ir::any_node(loop, [&](const ir::Node& node) {
           return node.is(Op::Block) && node.name() == block.name();
         });
}

/// The schedule once the loop is gone: those inside it move up one place in `get_loops`. Nothing if
/// a step works on the loop itself.
std::optional<std::vector<ir::Step>> schedule_without(const Site& site,
                                                      std::vector<ir::Step> steps) {
  bool is_used = false;
  const std::vector<ir::Step> before = steps;
  for (const ir::Step& query : before) {
    for (size_t index = 0; lists_loop(before, query, site.node) && index < steps.size(); ++index) {
      rewrite_step(steps[index], [&](const ir::Node& node) {
        if (!node.is(Op::Item) || !node[0].is(Op::Var) || node[0].name() != query.result) {
          return node;
        }
        is_used = is_used || node.integer() == site.loop_depth;
        return node.integer() > site.loop_depth ? node.with_payload(node.integer() - 1) : node;
      });
    }
  }
  return is_used ? std::nullopt : std::optional(steps);
}

constexpr int64_t kShortExtent = 4;

Edits cap_loops(const Subject& subject, int64_t longest) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (const auto bounds = constant_bounds(site.node); bounds && bounds->extent > longest) {
      edits.push_back(rebound(site, 0, {bounds->start, kShortExtent}));
    }
  }
  // A producer can shrink only after its consumers.
  std::ranges::reverse(edits);
  return edits;
}

} // namespace

/// Until its loops are short, each candidate of a large program costs seconds in the reference.
Edits cap_slow_program(const Subject& subject) {
  constexpr double kManyIterations = 100'000;
  std::vector<double> iterations = {1};
  for (const Site& site : subject.sites) {
    if (site.node.is(Op::For)) {
      iterations.resize(site.loop_depth + 1);
      const Bounds bounds = constant_bounds(site.node).value_or(Bounds{0, 1});
      iterations.push_back(iterations.back() * static_cast<double>(bounds.extent));
      if (iterations.back() > kManyIterations) {
        return cap_loops(subject, kShortExtent);
      }
    }
  }
  return {};
}

Edits cap_long_loops(const Subject& subject) { return cap_loops(subject, 32); }

Edits make_loops_plain(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (!site.node.is(Op::For)) {
      continue;
    }
    if (ir::Loop::of(site.node).kind != ir::LoopKind::Serial) {
      edits.push_back(change_at(
          site, 0, [](const ir::Node& node) { return node.with_payload(ir::LoopKind::Serial); }));
    }
    if (!ir::is_constant(ir::Loop::of(site.node).step, 1)) {
      edits.push_back(change_at(site, 1, [](const ir::Node& node) {
        ir::Loop loop = ir::Loop::of(node);
        loop.step = {};
        return loop.node();
      }));
    }
  }
  return edits;
}

Edits pin_loops(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (!site.node.is(Op::For)) {
      continue;
    }
    const auto schedule = schedule_without(site, subject.test_case.recipe.schedule);
    const ir::Loop loop = ir::Loop::of(site.node);
    ir::Nodes values = {loop.start};
    // Where there is a schedule, what matters is the shape of the nest, not the iteration.
    if (const auto bounds = constant_bounds(site.node);
        bounds && bounds->extent > 1 && subject.test_case.recipe.schedule.empty()) {
      const int64_t step = std::max<int64_t>(ir::as_integer(loop.step).value_or(1), 1);
      values.push_back(
          ir::constant(loop.variable.type(), bounds->start + (bounds->extent - 1) / step * step));
    }
    for (size_t index = 0; schedule && index < values.size(); ++index) {
      Edit edit = change_at(site, index, [value = values[index]](const ir::Node& node) {
        return one_iteration(ir::Loop::of(node), value);
      });
      edit.change_case = [schedule](corpus::Case& test_case) {
        test_case.recipe.schedule = *schedule;
      };
      edits.push_back(std::move(edit));
    }
  }
  return edits;
}

Edits shrink_loops(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    const std::optional<Bounds> bounds = constant_bounds(site.node);
    if (!bounds) {
      continue;
    }
    const auto [start, extent] = *bounds;
    if (start != 0) {
      edits.push_back(from_zero(site, *bounds));
      edits.push_back(rebound(site, 1, {start < 0 ? -1 : 1, extent}));
    }
    for (const int64_t fewer : extent > 0 ? simpler_numbers(extent) : std::vector<int64_t>{}) {
      edits.push_back(rebound(site, 3 + fewer, {start, fewer}));
    }
    if (extent > 4 && subject.test_case.recipe.schedule.empty()) {
      edits.push_back(rebound(site, 2, {start + extent / 2, extent - extent / 2}));
    }
  }
  return edits;
}

} // namespace tirade::minimizer
