#include "compiler/ir/scopes.h"
#include "minimizer/reductions.h"
#include "minimizer/refit.h"

#include <algorithm>

namespace tirade::minimizer {
namespace {

using ir::Op;

bool has_effect(const ir::Node& node) {
  return node.is(Op::Store) || node.is(Op::Assert) || node.is(Op::Assume) || node.is(Op::Evaluate);
}

/// Finds the statements that do nothing and the names that the rest use, from the last statement
/// backwards, so that a whole chain of unused definitions goes at once.
class Liveness {
public:
  explicit Liveness(const Subject& subject) : sites_(subject.sites) { visit(0); }

  Edits deletions;
  std::unordered_set<ir::Name> used;

private:
  bool visit(uint32_t position) {
    const ir::Node& node = sites_[position].node;
    const bool defines = node.is(Op::Bind) || node.is(Op::Allocate) || node.is(Op::View);
    bool is_live = has_effect(node) || (defines && used.contains(defined_by(node)));
    uint32_t end = position + node.size();
    for (auto operand = node.operands().rbegin(); operand != node.operands().rend(); ++operand) {
      end -= operand->size();
      is_live = (ir::is_statement(operand->op()) && visit(end)) || is_live;
    }
    if (node.is(Op::Seq) || node.is(Op::Function)) {
      return is_live;
    }
    if (is_live) {
      note_uses(node);
    } else {
      deletions.push_back(replace_at(sites_[position], 0, ir::seq({})));
    }
    return is_live;
  }

  static ir::Name defined_by(const ir::Node& node) {
    return ir::defined_name(node.is(Op::Bind) ? ir::Binding::of(node).variable : node);
  }

  void note_uses(const ir::Node& statement) {
    ir::walk(statement, [&](const ir::Node& node) {
      if (node.is(Op::Var) || node.is(Op::BufferRef)) {
        used.insert(node.name());
      }
      return !node.is(Op::Seq);
    });
  }

  const std::vector<Site>& sites_;
};

bool has_symbols(const ir::Node& param) { return ir::contains(param, Op::Var); }

ir::Node without_binding(const ir::Node& statements, const ir::Node& variable) {
  ir::Nodes kept;
  ir::Substitution value;
  for (const ir::Node& statement : statements.operands()) {
    if (value.empty() && statement.is(Op::Bind) &&
        ir::Binding::of(statement).variable == variable) {
      value[variable.name()] = ir::Binding::of(statement).value;
    } else {
      kept.push_back(ir::substitute(statement, value));
    }
  }
  return ir::seq(kept);
}

ir::Node as_type(ir::Type type, const ir::Node& value) {
  return value.type() == type ? value : ir::cast(type, value);
}

/// The same statements with no block around them.
ir::Node without_block(const ir::Node& node) {
  const ir::Block block = ir::Block::of(node);
  ir::Substitution values;
  ir::Node is_first;
  for (const ir::Node& part : block.axes) {
    const ir::Axis axis = ir::Axis::of(part);
    const ir::Type type = axis.variable.type();
    values[axis.variable.name()] = as_type(type, axis.value);
    if (axis.kind == ir::AxisKind::Reduce) {
      const ir::Node starts =
          ir::eq(axis.variable, as_type(type, ir::Range::of(axis.domain).start));
      is_first = is_first ? ir::logical_and(is_first, starts) : starts;
    }
  }
  ir::Nodes statements;
  for (const ir::Node& buffer : block.allocations) {
    statements.push_back(ir::allocate(ir::Buffer::of(buffer)));
  }
  statements.push_back(block.init && is_first ? ir::if_statement(is_first, block.init)
                                              : block.init);
  statements.push_back(block.body);
  const ir::Node body = ir::substitute(ir::seq(statements), values);
  return ir::is_constant(block.predicate, 1) ? body : ir::if_statement(block.predicate, body);
}

template <class View> NodeChange through_view(std::function<void(View&)> change) {
  return [change = std::move(change)](const ir::Node& node) {
    View view = View::of(node);
    change(view);
    return view.node();
  };
}

/// Takes the item out of a list that the view holds.
template <class View>
Edit drop_item(const Site& site, ir::Nodes View::* items, const ir::Node& item, uint64_t variant) {
  return change_at(site, variant + item.hash(),
                   through_view<View>([=](View& view) { std::erase(view.*items, item); }));
}

template <class View>
void drop_each(const Site& site, ir::Nodes View::* items, uint64_t variant, Edits& edits) {
  const View whole = View::of(site.node);
  for (const ir::Node& item : whole.*items) {
    edits.push_back(drop_item(site, items, item, variant));
  }
}

void drop_buffer_annotations(const Site& site, bool is_scheduled, Edits& edits) {
  const ir::Buffer buffer = ir::Buffer::of(site.node);
  for (const ir::Node& attr : buffer.attrs) {
    // Primitives expect every temporary to belong to a block.
    if (!is_scheduled || attr.name() != "block_owned") {
      edits.push_back(drop_item(site, &ir::Buffer::attrs, attr, 0));
    }
  }
  if (!buffer.strides.empty() || !ir::is_constant(buffer.offset, 0)) {
    edits.push_back(change_at(site, 1, through_view<ir::Buffer>([](ir::Buffer& view) {
                                view.strides.clear();
                                view.offset = {};
                              })));
  }
}

} // namespace

Edits delete_statements(const Subject& subject) {
  Edits edits;
  uint32_t taken_up_to = 0;
  for (const Site& site : subject.sites) {
    // To a schedule, an innermost block is one statement.
    const bool is_unit = site.node.is(Op::Block) && !subject.test_case.recipe.schedule.empty() &&
                         !ir::contains(ir::Block::of(site.node).body, Op::Block) &&
                         ir::Block::of(site.node).body.operands().size() == 1;
    if (site.position >= taken_up_to && (is_unit || has_effect(site.node))) {
      edits.push_back(replace_at(site, site.node.hash(), ir::seq({})));
      taken_up_to = site.position + site.node.size();
    }
  }
  // With the only statement goes the whole program, unless the failure is in dead code.
  if (edits.size() == 1 && delete_dead_code(subject).empty()) {
    return {};
  }
  // The last first: they depend on the earlier ones more than the other way round.
  std::ranges::reverse(edits);
  return edits;
}

Edits delete_dead_code(const Subject& subject) {
  Liveness liveness(subject);
  ir::Function function = ir::Function::of(subject.test_case.function);
  const ir::Nodes params = function.params;
  for (const ir::Node& param : params) {
    const ir::Name name = ir::defined_name(param);
    if (liveness.used.contains(name)) {
      continue;
    }
    if (has_symbols(param)) {
      // It may be all that defines a symbol.
      ir::Function without = function;
      std::erase(without.params, param);
      const auto is_needed = [&](const ir::Node& leaf) {
        return ir::mentions(param, leaf.name()) &&
               (liveness.used.contains(leaf.name()) ||
                ir::mentions(ir::list(without.params), leaf.name()));
      };
      if (std::ranges::any_of(ir::free_names(without.node()), is_needed)) {
        continue;
      }
    }
    std::erase(function.params, param);
    liveness.deletions.push_back(change_case(
        name.hash(), [name](corpus::Case& test_case) { erase_parameter(test_case, name); }));
  }
  return std::move(liveness.deletions);
}

Edits unwrap_branches(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (site.node.is(Op::If)) {
      const ir::Branch branch = ir::Branch::of(site.node);
      for (const bool arm : {true, false}) {
        if (const ir::Node& body = arm ? branch.when_true : branch.when_false; body.size() > 1) {
          edits.push_back(replace_at(site, branch.condition.hash() + (arm ? 1 : 0), body));
        }
      }
    } else if (site.node.is(Op::While)) {
      edits.push_back(replace_at(site, 0, ir::WhileLoop::of(site.node).body));
    }
  }
  return edits;
}

Edits inline_bindings(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (site.node.is(Op::Let)) {
      edits.push_back(change_at(site, 0, [](const ir::Node& node) {
        const ir::Binding let = ir::Binding::of(node);
        return ir::substitute(let.body, {{let.variable.name(), let.value}});
      }));
    }
    for (size_t index = 0; site.node.is(Op::Seq) && index < site.node.operands().size(); ++index) {
      if (site.node[index].is(Op::Bind)) {
        const ir::Node variable = ir::Binding::of(site.node[index]).variable;
        edits.push_back(change_at(site, variable.hash(), [variable](const ir::Node& node) {
          // Inlining a chain of bindings that are each used twice doubles the size at each link.
          constexpr uint32_t kMostGrowth = 64;
          const ir::Node inlined = without_binding(node, variable);
          return inlined.size() <= node.size() + kMostGrowth ? inlined : node;
        }));
      }
    }
  }
  return edits;
}

Edits unwrap_blocks(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (site.node.is(Op::Block) && subject.test_case.recipe.schedule.empty()) {
      edits.push_back(change_at(site, site.node.name().hash(), without_block));
    }
  }
  return edits;
}

Edits drop_block_parts(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    if (!site.node.is(Op::Block)) {
      continue;
    }
    const ir::Block block = ir::Block::of(site.node);
    const uint64_t key = block.name.hash();
    edits.push_back(
        change_at(site, key, through_view<ir::Block>([](ir::Block& view) { view.init = {}; })));
    drop_each(site, &ir::Block::allocations, key, edits);
    drop_each(site, &ir::Block::matches, key, edits);
    for (const ir::Node& part : block.axes) {
      // An axis goes if nothing uses it, or if it is bound to a constant.
      const ir::Axis axis = ir::Axis::of(part);
      ir::Block rest = block;
      std::erase(rest.axes, part);
      ir::Substitution value;
      if (is_literal(axis.value)) {
        value[axis.variable.name()] = as_type(axis.variable.type(), axis.value);
      }
      edits.push_back(replace_at(site, key + part.hash(), ir::substitute(rest.node(), value)));
    }
  }
  return edits;
}

Edits drop_annotations(const Subject& subject) {
  Edits edits;
  for (const Site& site : subject.sites) {
    switch (site.node.op()) {
    case Op::Function: drop_each(site, &ir::Function::attrs, 0, edits); break;
    case Op::For: drop_each(site, &ir::Loop::attrs, 0, edits); break;
    case Op::Buffer:
      drop_buffer_annotations(site, !subject.test_case.recipe.schedule.empty(), edits);
      break;
    case Op::Annotate:
      edits.push_back(
          change_at(site, 0, [](const ir::Node& node) { return ir::Annotation::of(node).body; }));
      break;
    case Op::Block:
      drop_each(site, &ir::Block::attrs, 0, edits);
      if (const ir::Block block = ir::Block::of(site.node); block.reads || block.writes) {
        edits.push_back(change_at(
            site, block.name.hash(),
            through_view<ir::Block>([](ir::Block& view) { view.reads = view.writes = {}; })));
      }
      break;
    default: break;
    }
  }
  return edits;
}

} // namespace tirade::minimizer
