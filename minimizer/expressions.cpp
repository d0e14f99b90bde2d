#include "compiler/ir/hash.h"
#include "minimizer/reductions.h"
#include "minimizer/size.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tirade::minimizer {
namespace {

using ir::Op;

bool is_plain_constant(const ir::Node& node) {
  return is_literal(node) || ((node.is(Op::Broadcast) || node.is(Op::Ramp)) &&
                              std::ranges::all_of(node.operands(), is_literal));
}

bool is_closed(const ir::Node& node) {
  return !ir::any_node(node, [](const ir::Node& inner) {
    return inner.is(Op::Var) || inner.is(Op::Load) || inner.is(Op::Opaque);
  });
}

/// The operands that are expressions and not constants, lists opened up.
ir::Nodes varying_operands(const ir::Node& node) {
  ir::Nodes found;
  for (size_t index = 0; index < node.operands().size(); ++index) {
    const ir::Node& operand = node[index];
    for (const ir::Node& item : operand.is(Op::List) ? operand.operands() : ir::Nodes{operand}) {
      if (ir::is_expression(item.op()) && item.type().is_number() && !is_plain_constant(item) &&
          ir::info(node.op()).slot(index) != ir::Slot::Definition) {
        found.push_back(item);
      }
    }
  }
  return found;
}

/// The operand, made to stand where a value of that type did; null if that would be far-fetched.
ir::Node adapted(const ir::Node& operand, ir::Type type) {
  ir::Node value = operand;
  if (operand.type().element() != type.element()) {
    if (type.is_bool()) {
      return {};
    }
    value = ir::cast(type.with_lanes(operand.type().lanes), value);
  }
  if (value.type().lanes == type.lanes) {
    return value;
  }
  return value.type().is_vector() ? ir::Node() : ir::broadcast(value, type.lanes);
}

/// What is inside the expression and could take its place: its operands, and the nearest nodes of
/// its own type below those that have another.
ir::Nodes replacements_from_within(const ir::Node& node) {
  ir::Nodes found;
  for (const ir::Node& operand : varying_operands(node)) {
    if (const ir::Node value = adapted(operand, node.type()); value && value.size() < node.size()) {
      found.push_back(value);
    } else if (operand.type() != node.type()) {
      ir::walk(operand, [&](const ir::Node& inner) {
        const bool fits = ir::is_expression(inner.op()) && inner.type() == node.type();
        if (fits && !is_plain_constant(inner)) {
          found.push_back(inner);
        }
        return !fits;
      });
    }
  }
  // The larger part is the likelier to hold the cause.
  std::ranges::sort(found, std::greater(),
                    [](const ir::Node& part) { return std::pair(part.size(), part.hash()); });
  return found;
}

/// Whether it says which element or lane, where zero is the simplest choice.
bool is_position(const Site& site) {
  return site.owner.is(Op::Load) || site.owner.is(Op::Shuffle) ||
         (site.owner.is(Op::Store) && !ir::Access::of(site.owner).value.same(site.node));
}

/// A value that the expression had, or else one that is seldom undefined.
ir::Node constant_for(const Subject& subject, const Site& site) {
  if (const std::optional<Seen> seen = subject.seen(site.node)) {
    return is_position(site) ? seen->first : seen->last;
  }
  const ir::Type type = site.node.type();
  if (is_position(site) && type.is_vector()) {
    return ir::ramp(ir::constant(type.element(), 0), ir::constant(type.element(), 1), type.lanes);
  }
  return ir::constant(type, is_position(site) ? 0 : 1);
}

/// The shuffle without one of its vectors. Lanes that it gave are taken from the first instead.
ir::Node without_vector(const ir::Node& shuffle, const ir::Node& unwanted) {
  ir::Nodes vectors = shuffle[0].operands();
  const auto found = std::ranges::find(vectors, unwanted);
  if (found == vectors.end() || vectors.size() == 1) {
    return shuffle;
  }
  int64_t first = 0;
  std::for_each(vectors.begin(), found,
                [&](const ir::Node& vector) { first += vector.type().lanes; });
  vectors.erase(found);
  ir::Nodes indices = shuffle[1].operands();
  for (ir::Node& index : indices) {
    if (const int64_t lane = ir::as_integer(index).value_or(-1); lane >= first) {
      const int64_t moved = lane - unwanted.type().lanes;
      index = ir::constant(index.type(), moved < first ? 0 : moved);
    }
  }
  return ir::shuffle(std::move(vectors), std::move(indices));
}

ir::Nodes simpler_literals(const ir::Node& literal) {
  const ir::Type type = literal.type();
  if (literal.is(Op::FloatConst)) {
    const double value = literal.real();
    ir::Nodes simpler = {ir::real_constant(type, 1)};
    if (std::abs(value) > 2 && std::isfinite(value)) {
      simpler.push_back(ir::real_constant(type, std::copysign(2, value)));
    }
    return simpler;
  }
  // Most literals do not matter at all.
  ir::Nodes simpler = {ir::constant(type, 1)};
  for (const int64_t value : simpler_numbers(literal.integer())) {
    simpler.push_back(ir::constant(type, value));
  }
  return simpler;
}

} // namespace

Edits fold_constants(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (site.is_evaluated && !is_literal(site.node) && !site.node.type().is_vector() &&
        is_closed(site.node)) {
      if (const ir::Node value = reference::evaluate(site.node, subject.semantics)) {
        edits.push_back(replace_at(site, 0, value));
      }
    }
  }
  return edits;
}

Edits simplify_expressions(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    const ir::Node& node = site.node;
    // A block whose axes are not its loops' variables can no longer be scheduled.
    if (!site.is_evaluated || is_plain_constant(node) ||
        (site.owner.is(Op::Axis) && node.is(Op::Var))) {
      continue;
    }
    // Below an operator with one varying operand, a constant does the same once it is folded.
    const bool is_link = varying_operands(site.owner).size() == 1 &&
                         ir::is_expression(site.owner.op()) && !site.owner.is(Op::Load) &&
                         !is_closed(site.owner);
    if (!is_link) {
      edits.push_back(replace_at(site, 0, constant_for(subject, site)));
    }
    if (node.is(Op::Ramp) && is_position(site)) {
      continue; // A broadcast index is shorter, but stranger.
    }
    uint64_t variant = 0;
    for (const ir::Node& replacement : replacements_from_within(node)) {
      edits.push_back(replace_at(
          site, ir::mix_hash(++variant, static_cast<uint64_t>(replacement.op())), replacement));
    }
  }
  return edits;
}

Edits drop_shuffled_vectors(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (!site.node.is(Op::Shuffle) || site.node[0].operands().size() == 1) {
      continue;
    }
    for (const ir::Node& vector : site.node[0].operands()) {
      edits.push_back(change_at(site, vector.hash(), [vector](const ir::Node& node) {
        return without_vector(node, vector);
      }));
    }
  }
  return edits;
}

Edits respell_operators(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (site.node.is_verbatim()) {
      edits.push_back(
          change_at(site, 0, [](const ir::Node& node) { return node.with_payload({}); }));
    }
    if (is_out_of_order(site.node)) {
      edits.push_back(change_at(
          site, 1, [](const ir::Node& node) { return node.with_operands({node[1], node[0]}); }));
    }
  }
  return edits;
}

/// An extent is often written in a shape, a loop and an axis, which can only shrink together.
Edits shrink_equal_constants(const Subject& subject) {
  std::set<int64_t, std::greater<>> once;
  std::set<int64_t, std::greater<>> repeated;
  for (const Site& site : subject.sites) {
    const bool is_shape = site.owner.is(Op::Buffer) && subject.test_case.recipe.schedule.empty();
    if (const int64_t value = ir::as_integer(site.node).value_or(0);
        value > 2 && !is_shape && !once.insert(value).second) {
      repeated.insert(value);
    }
  }
  Edits edits;
  for (const int64_t value : repeated) {
    for (const int64_t smaller : simpler_numbers(value)) {
      edits.push_back(change_everywhere(ir::mix_hash(value, smaller), [=](const ir::Node& node) {
        return ir::is_constant(node, value) ? ir::constant(node.type(), smaller) : node;
      }));
    }
  }
  return edits;
}

Edits shrink_constants(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    const bool is_extent =
        site.owner.is(Op::Buffer) || site.owner.is(Op::Range) ||
        (site.owner.is(Op::For) && is_literal(ir::Loop::of(site.owner).extent()));
    if (!site.is_evaluated || !is_literal(site.node) || is_extent) {
      continue;
    }
    for (const ir::Node& simpler : is_position(site) ? ir::Nodes{ir::constant(site.node.type(), 0)}
                                                     : simpler_literals(site.node)) {
      edits.push_back(replace_at(site, simpler.hash(), simpler));
    }
  }
  return edits;
}

} // namespace tirade::minimizer
