#include "compiler/passes/carried_values.h"

#include "compiler/arith/context.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/loops.h"

#include <algorithm>

namespace tirade::passes {
namespace {

/// What an expression's value depends on, as a bit set.
enum Dependence : uint8_t {
  kOnExecution = 1, ///< Which execution of the body this is.
  kOnPosition = 2,  ///< The loops within the body.
  kOnAnything = kOnExecution | kOnPosition,
};

using Shift = std::unordered_map<Node, int64_t>;

class ShiftProof {
public:
  ShiftProof(const BufferLife& life, const Enclosure* home, const Enclosure* loop,
             const std::unordered_map<Name, size_t>& order)
      : life_(life), loop_(loop), order_(order), last_fixed_(order.at(life.buffer.name())),
        last_outer_(order.at(Loop::of(loop->node).variable.name())) {
    if (home != life.home) {
      last_fixed_ = order.at(Loop::of(home->node).variable.name());
    }
    for (const Enclosure* step : path_between(home, loop)) {
      note_outer(*step);
    }
  }

  bool holds() {
    std::optional<std::vector<Shift>> common;
    for (const BufferUse& use : life_.uses) {
      if (!is_access(use.node)) {
        return false;
      }
      const Enclosures path = path_between(loop_, use.place);
      note_inner(path);
      const std::optional<std::vector<Shift>> shifts = shifts_of(Access::of(use.node));
      if (!shifts || (common && shifts != common) || !repeats(use, path)) {
        return false;
      }
      common = shifts;
    }
    return true;
  }

private:
  void note_outer(const Enclosure& step) {
    if (step.kind != Enclosure::Kind::Loop) {
      knows_first_ = false;
      return;
    }
    const Loop loop = Loop::of(step.node);
    const bool fixed = dependence(list({loop.start, loop.stop, loop.step})) == 0;
    knows_first_ = knows_first_ && fixed;
    first_.emplace(loop.variable.name(), loop.start);
    if (fixed && constant_trips(loop) == 1) {
      known_.emplace(loop.variable.name(), 0);
    }
  }

  void note_inner(const Enclosures& path) {
    for (const Enclosure* step : path) {
      if (step->kind == Enclosure::Kind::Loop) {
        known_.emplace(Loop::of(step->node).variable.name(), kOnPosition);
      }
    }
  }

  int dependence(const Node& expression) const {
    int found = 0;
    walk(expression, [&](const Node& node) {
      if (node.is(Op::Load)) {
        found = kOnAnything;
      } else if (node.is(Op::Var)) {
        found |= variable_dependence(node.name());
      }
    });
    return found;
  }

  int variable_dependence(Name name) const {
    if (const auto found = known_.find(name); found != known_.end()) {
      return found->second;
    }
    const auto found = order_.find(name);
    if (found == order_.end() || found->second > last_outer_) {
      return kOnAnything;
    }
    return found->second > last_fixed_ ? kOnExecution : 0;
  }

  /// For each index, the terms that change from one execution to the next.
  std::optional<std::vector<Shift>> shifts_of(const Access& access) const {
    std::vector<Shift> shifts;
    for (const Node& index : access.indices) {
      Shift& shift = shifts.emplace_back();
      if (index.type().is_vector()) {
        if ((dependence(index) & kOnExecution) != 0) {
          return std::nullopt;
        }
        continue;
      }
      for (const arith::LinearTerm& term : arith::linear_form(index).terms) {
        const int depends = dependence(term.atom);
        if (depends == kOnAnything) {
          return std::nullopt;
        }
        if (depends == kOnExecution) {
          shift.emplace(term.atom, term.coefficient);
        }
      }
    }
    return shifts;
  }

  /// Whether the loops and guards around the use treat every execution as they treat the first.
  bool repeats(const BufferUse& use, const Enclosures& path) const {
    Nodes changing;
    for (const Enclosure* step : path) {
      if (step->kind == Enclosure::Kind::Loop) {
        const Loop loop = Loop::of(step->node);
        if ((dependence(list({loop.start, loop.stop, loop.step})) & kOnExecution) != 0) {
          return false;
        }
        continue;
      }
      for (const Node& part : conjuncts(step->node)) {
        if ((dependence(part) & kOnExecution) != 0) {
          changing.push_back(part);
        }
      }
    }
    return std::ranges::all_of(changing,
                               [&](const Node& guard) { return is_harmless(guard, use); });
  }

  /// A guard may keep a write within the buffer, or skip a read that the first execution makes.
  bool is_harmless(const Node& guard, const BufferUse& use) const {
    const Access access = Access::of(use.node);
    if (use.node.type().is_vector() || (access.value && access.value.type().is_vector())) {
      return false;
    }
    arith::Analyzer analyzer;
    for (const Enclosure* step : path_between(life_.home, use.place)) {
      if (step->kind == Enclosure::Kind::Loop) {
        arith::enter_loop(analyzer, Loop::of(step->node));
      }
    }
    if (!access.value) {
      const Node at_first = substitute(guard, first_);
      analyzer.assume(guard);
      return knows_first_ && (dependence(at_first) & kOnExecution) == 0 &&
             analyzer.can_prove(at_first);
    }
    for (size_t axis = 0; axis < access.indices.size(); ++axis) {
      const Type type = index_type(access.indices[axis].type(), life_.buffer.shape[axis].type());
      const Node index = converted(type, access.indices[axis]);
      analyzer.assume(
          logical_and(ge(index, 0), lt(index, converted(type, life_.buffer.shape[axis]))));
    }
    return analyzer.can_prove(guard);
  }

  const BufferLife& life_;
  const Enclosure* loop_;
  const std::unordered_map<Name, size_t>& order_;
  /// Names up to the first are the same in all executions, and up to the second within each.
  size_t last_fixed_, last_outer_;
  std::unordered_map<Name, int> known_;
  /// The loop variables in the first execution, which are known if no guard can skip it.
  Substitution first_;
  bool knows_first_ = true;
};

} // namespace

bool is_self_contained(const BufferLife& life, const Enclosure* home, const Enclosure* loop,
                       const std::unordered_map<Name, size_t>& definition_order) {
  return ShiftProof(life, home, loop, definition_order).holds();
}

} // namespace tirade::passes
