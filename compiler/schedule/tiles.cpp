#include "compiler/schedule/tiles.h"

#include "compiler/arith/effects.h"
#include "compiler/arith/fold.h"
#include "compiler/arith/linear.h"
#include "compiler/ir/walk.h"
#include "compiler/schedule/regions.h"

#include <algorithm>

namespace tirade::schedule {
using namespace ir;

namespace {

/// One spelling for sums that differ only in grouping and order.
Node normal_form(const Node& expression) {
  return rewrite(expression, [](const Node& node) {
    const bool is_sum = node.is(Op::Add) || node.is(Op::Sub) || node.is(Op::Mul);
    if (!is_sum || !node.type().is_signed() || node.type().is_vector()) {
      return arith::fold(node);
    }
    if (node.is(Op::Mul) && (is_constant(node[0], 0) || is_constant(node[1], 0))) {
      return constant(node.type(), 0);
    }
    arith::LinearForm form = arith::linear_form(node);
    std::ranges::sort(form.terms, {}, [](const arith::LinearTerm& term) {
      return std::pair(-term.coefficient, term.atom.hash());
    });
    return form.node(node.type());
  });
}

/// `extent / unit`, if that is exact by the look of it.
Node exact_quotient(const Node& extent, const Node& unit) {
  for (size_t side = 0; side < 2 && extent.is(Op::Mul); ++side) {
    if (normal_form(extent[side]) == unit) {
      return extent[1 - side];
    }
  }
  const int64_t divisor = as_integer(unit).value_or(0);
  arith::LinearForm form = arith::linear_form(extent);
  if (divisor <= 0 || form.constant % divisor != 0) {
    return extent == unit ? constant(extent.type(), 1) : Node();
  }
  form.constant /= divisor;
  for (arith::LinearTerm& term : form.terms) {
    if (term.coefficient % divisor != 0) {
      return {};
    }
    term.coefficient /= divisor;
  }
  return form.node(extent.type());
}

/// Holds the bindings and guards as functions of coordinates that run freely from zero. Each move
/// changes the coordinates one-to-one, so the instances stay exactly the same.
class Unscheduler {
public:
  explicit Unscheduler(arith::Analyzer& analyzer) : analyzer_(analyzer) {}

  bool start(const Block& block, std::span<const Node> loops) {
    const Names variables = variables_of(loops);
    for (const Node& axis : block.axes) {
      values_.push_back(Axis::of(axis).value);
    }
    guards_ = conjuncts(block.predicate);
    Substitution shifts;
    for (const Node& node : loops) {
      const Loop loop = Loop::of(node);
      if (!is_constant(loop.step, 1) || mentions_any(list({loop.start, loop.stop}), variables) ||
          !loop.variable.type().is_signed() || loop.variable.type().bits < 32) {
        return false;
      }
      shifts[loop.variable.name()] = plus(loop.start, add_coordinate(loop.extent()));
    }
    replace([&](const Node& node) { return substitute(node, shifts); });
    return !arith::reads_memory(list(expressions()));
  }

  void reduce() {
    while (restrict_one() || merge_two() || split_one()) {
    }
  }

  std::optional<Tile> finish(const Block& block) {
    Tile tile;
    Substitution by_axis;
    for (size_t index = 0; index < values_.size(); ++index) {
      const Node axis = Axis::of(block.axes[index]).variable;
      Window window{values_[index], constant(axis.type(), 1)};
      for (const auto& [coordinate, extent] : coordinates_) {
        if (!by_axis.contains(coordinate.name()) &&
            arith::linear_form(window.start).coefficient(coordinate) == 1) {
          window = {normal_form(minus(window.start, coordinate)), extent};
          by_axis[coordinate.name()] = as_type(coordinate.type(), minus(axis, window.start));
          break;
        }
      }
      if (uses_coordinates(window.start)) {
        return std::nullopt;
      }
      tile.box.push_back(window);
    }
    for (const Node& guard : guards_) {
      tile.guards.push_back(normal_form(substitute(guard, by_axis)));
    }
    for (const auto& [coordinate, extent] : coordinates_) {
      tile.repeats = tile.repeats || !by_axis.contains(coordinate.name());
      if (!by_axis.contains(coordinate.name()) && !analyzer_.can_prove(is_positive(extent))) {
        tile.guards.push_back(is_positive(extent));
      }
    }
    return uses_coordinates(list(tile.guards)) ? std::nullopt : std::optional(tile);
  }

private:
  struct Coordinate {
    Node variable, extent;
  };

  /// No script can have a name like these.
  Node add_coordinate(const Node& extent) {
    if (is_constant(extent, 1)) {
      return constant(extent.type(), 0);
    }
    coordinates_.push_back({variable("#" + std::to_string(made_++), extent.type()), extent});
    return coordinates_.back().variable;
  }

  void drop_coordinate(const Node& dropped) {
    std::erase_if(coordinates_, [&](const Coordinate& each) { return each.variable == dropped; });
  }

  bool uses_coordinates(const Node& node) const {
    return std::ranges::any_of(
        coordinates_, [&](const Coordinate& each) { return mentions(node, each.variable.name()); });
  }

  Nodes expressions() const {
    Nodes all = values_;
    all.insert(all.end(), guards_.begin(), guards_.end());
    return all;
  }

  void replace(const auto& change) {
    for (Nodes* group : {&values_, &guards_}) {
      for (Node& expression : *group) {
        expression = normal_form(change(expression));
      }
    }
  }

  /// A guard `coordinate < limit` shortens the coordinate.
  bool restrict_one() {
    for (auto guard = guards_.begin(); guard != guards_.end(); ++guard) {
      if (!guard->is(Op::Lt) || !(*guard)[0].type().is_signed()) {
        continue;
      }
      for (const auto& [coordinate, extent] : std::vector(coordinates_)) {
        if (!mentions(*guard, coordinate.name())) {
          continue;
        }
        const Node limit = normal_form(minus((*guard)[1], minus((*guard)[0], coordinate)));
        if (limit.type() == coordinate.type() && !uses_coordinates(limit) &&
            analyzer_.can_prove(is_at_most(limit, extent))) {
          guards_.erase(guard);
          drop_coordinate(coordinate);
          const Substitution shortened{{coordinate.name(), add_coordinate(limit)}};
          replace([&](const Node& node) { return substitute(node, shortened); });
          return true;
        }
      }
    }
    return false;
  }

  bool occur_only_as_sum(const Coordinate& high, const Coordinate& low) const {
    if (high.variable == low.variable || high.variable.type() != low.variable.type()) {
      return false;
    }
    const Substitution joined{
        {high.variable.name(), constant(high.variable.type(), 0)},
        {low.variable.name(), plus(times(high.variable, low.extent), low.variable)}};
    const Nodes all = expressions();
    const auto has_both_or_neither = [&](const Node& node) {
      return mentions(node, high.variable.name()) == mentions(node, low.variable.name());
    };
    const auto is_kept = [&](const Node& node) {
      return !mentions(node, low.variable.name()) || normal_form(substitute(node, joined)) == node;
    };
    return std::ranges::all_of(all, has_both_or_neither) && std::ranges::all_of(all, is_kept);
  }

  /// Undoes a split: `high * low's extent + low` is one coordinate.
  bool merge_two() {
    const std::vector<Coordinate> candidates = coordinates_;
    for (const Coordinate& high : candidates) {
      for (const Coordinate& low : candidates) {
        if (occur_only_as_sum(high, low) && analyzer_.can_prove(ge(low.extent, 0))) {
          drop_coordinate(high.variable);
          drop_coordinate(low.variable);
          const Substitution merged{
              {high.variable.name(), constant(high.variable.type(), 0)},
              {low.variable.name(), add_coordinate(times(high.extent, low.extent))}};
          replace([&](const Node& node) { return substitute(node, merged); });
          return true;
        }
      }
    }
    return false;
  }

  /// The largest divisor of the coordinate, provided that it occurs only in `c // unit` and in
  /// remainders by factors of that unit.
  Node sole_unit(const Node& coordinate) const {
    Nodes divisions;
    bool is_bare = false;
    walk(list(expressions()), [&](const Node& node) {
      const bool is_digit = (node.is(Op::FloorDiv) || node.is(Op::FloorMod)) &&
                            node[0] == coordinate && !uses_coordinates(node[1]);
      if (is_digit) {
        divisions.push_back(node);
      }
      is_bare = is_bare || node == coordinate;
      return !is_digit;
    });
    if (is_bare || divisions.empty()) {
      return {};
    }
    const Node unit = std::ranges::max(
        divisions, {}, [](const Node& division) { return as_integer(division[1]).value_or(0); })[1];
    const bool all_fit = std::ranges::all_of(divisions, [&](const Node& division) {
      return division[1] == unit || (division.is(Op::FloorMod) && as_integer(division[1]) > 0 &&
                                     exact_quotient(unit, division[1]));
    });
    return all_fit ? unit : Node();
  }

  /// Undoes a fuse: the quotient and the remainder are two coordinates.
  bool split_one() {
    for (const auto& [coordinate, extent] : std::vector(coordinates_)) {
      const Node unit = sole_unit(coordinate);
      const Node count = unit ? exact_quotient(extent, unit) : Node();
      if (!count || !analyzer_.can_prove(ge(unit, 0))) {
        continue;
      }
      drop_coordinate(coordinate);
      const Node high = add_coordinate(count);
      const Node low = add_coordinate(unit);
      replace([&](const Node& expression) {
        return rewrite(expression, [&](const Node& node) {
          if (!is_division(node.op()) || node[0] != coordinate) {
            return node;
          }
          if (node.is(Op::FloorDiv)) {
            return high;
          }
          return node[1] == unit ? low : floormod(low, node[1]);
        });
      });
      return true;
    }
    return false;
  }

  arith::Analyzer& analyzer_;
  std::vector<Coordinate> coordinates_;
  Nodes values_, guards_;
  int made_ = 0;
};

} // namespace

std::optional<Tile> tile_of(const Block& block, std::span<const Node> loops,
                            arith::Analyzer& analyzer) {
  Unscheduler unscheduler(analyzer);
  if (!unscheduler.start(block, loops)) {
    return std::nullopt;
  }
  unscheduler.reduce();
  return unscheduler.finish(block);
}

} // namespace tirade::schedule
