#include "compiler/passes/blocks.h"

#include "compiler/passes/conditions.h"
#include "compiler/passes/indices.h"
#include "compiler/passes/statements.h"

#include <algorithm>

namespace tirade::passes {
namespace {

Node guarded(const Node& condition, const Node& body) {
  return is_constant(condition, 1) ? body : if_statement(condition, body);
}

/// The buffers that `kAlignment` counts in: those declared as written, else those stored to.
std::vector<Name> written_buffers(const Block& block) {
  std::vector<Name> names;
  walk_statements(block.writes ? block.writes : block.body, [&](const Node& node) {
    const bool writes = node.is(block.writes ? Op::Region : Op::Store);
    if (writes && std::ranges::find(names, node[0].name()) == names.end()) {
      names.push_back(node[0].name());
    }
  });
  return names;
}

std::unordered_map<Name, Nodes> alignments_in(const Node& function) {
  std::unordered_map<Name, Nodes> alignments;
  walk_statements(function, [&](const Node& node) {
    const Node entries = node.is(Op::Block) ? find_attr(Block::of(node).attrs, kAlignment) : Node();
    if (!entries) {
      return;
    }
    const std::vector<Name> written = written_buffers(Block::of(node));
    for (const Node& entry : entries.operands()) {
      const int64_t position = is_empty(entry) ? -1 : as_integer(entry[0]).value_or(-1);
      if (position >= 0 && position < std::ssize(written)) {
        alignments[written[position]].push_back(entry);
      }
    }
  });
  return alignments;
}

class AxisRemover {
public:
  explicit AxisRemover(const Node& function) : names_(function) {}

  Node visit(const Node& node) {
    if (node.is(Op::Var)) {
      const auto found = values_.find(node.name());
      return found == values_.end() ? node : found->second;
    }
    if (!node.is(Op::Block) || Block::of(node).axes.empty()) {
      return descend(node);
    }
    Block block = without_init(Block::of(node));
    Prelude prelude(names_);
    for (const Node& definition : std::exchange(block.axes, {})) {
      const Axis axis = Axis::of(definition);
      const Node value = converted(axis.variable.type(), visit(axis.value));
      if (can_repeat(value)) {
        values_.emplace(axis.variable.name(), value);
      } else {
        prelude.add(axis.variable, value);
      }
    }
    if (prelude.empty()) {
      return descend(block.node());
    }
    // The predicate also guards the axes' values.
    const Node predicate = visit(std::exchange(block.predicate, {}));
    return guarded(predicate, prelude.then(descend(block.node())));
  }

private:
  Node descend(const Node& node) {
    return map_operands(node, [&](const Node& operand) { return visit(operand); });
  }

  FreshNames names_;
  Substitution values_;
};

Node as_statements(const Block& block) {
  Nodes statements;
  for (const Node& buffer : block.allocations) {
    statements.push_back(allocate(Buffer::of(buffer)));
  }
  Node body = block.body;
  for (const Node& hint : block.attrs) {
    if (hint.name().text().starts_with("pragma_")) {
      body = Annotation{hint.name(), int32(0), hint[0], body}.node();
    }
  }
  statements.push_back(body);
  return guarded(block.predicate, seq(statements));
}

} // namespace

bool is_block_owned(const Node& statement) {
  return statement.is(Op::Allocate) && find_attr(Buffer::of(statement).attrs, kBlockOwned);
}

bool has_blocks(const Node& function) {
  return any_statement(function,
                       [](const Node& node) { return node.is(Op::Block) || is_block_owned(node); });
}

Block without_init(Block block) {
  if (!block.init) {
    return block;
  }
  Nodes at_start;
  for (const Node& definition : block.axes) {
    const Axis axis = Axis::of(definition);
    if (axis.kind == AxisKind::Reduce) {
      const Node start = converted(axis.variable.type(), Range::of(axis.domain).start);
      at_start.push_back(eq(axis.variable, start));
    }
  }
  block.body = seq({guarded(conjunction(at_start), std::exchange(block.init, {})), block.body});
  return block;
}

Node forget_regions(const Node& function) {
  const std::unordered_map<Name, Nodes> alignments = alignments_in(function);
  const auto forget = [&](const Node& node) {
    if (node.is(Op::Block)) {
      Block block = Block::of(node);
      block.reads = block.writes = {};
      block.attrs = without_attr(block.attrs, kAlignment);
      return block.node();
    }
    if (!node.is(Op::Buffer) || !alignments.contains(defined_name(node))) {
      return node;
    }
    Buffer buffer = Buffer::of(node);
    buffer.attrs.push_back(attr(kAlignment, list(alignments.at(buffer.name()))));
    return buffer.node();
  };
  return map_body(function, [&](const Node& body) { return rewrite_statements(body, forget); });
}

Node lower_init_blocks(const Node& function) {
  return rewrite_statements(function, [](const Node& node) {
    return node.is(Op::Block) && Block::of(node).init ? without_init(Block::of(node)).node() : node;
  });
}

Node make_blocks_opaque(const Node& function) {
  const Node lowered = lower_init_blocks(function);
  return has_statement(lowered, Op::Axis) ? AxisRemover(lowered).visit(lowered) : lowered;
}

Node lower_blocks(const Node& function) {
  if (!has_blocks(function)) {
    return function;
  }
  const Node opaque = lower_match_buffers(make_blocks_opaque(keep_allocations_in_place(function)));
  return rewrite_statements(forget_regions(opaque), [](const Node& node) {
    if (is_block_owned(node)) {
      Buffer buffer = Buffer::of(node);
      buffer.attrs = without_attr(buffer.attrs, kBlockOwned);
      return allocate(buffer);
    }
    return node.is(Op::Block) ? as_statements(Block::of(node)) : node;
  });
}

} // namespace tirade::passes
