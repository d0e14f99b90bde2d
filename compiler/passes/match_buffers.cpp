#include "compiler/arith/effects.h"
#include "compiler/passes/blocks.h"
#include "compiler/passes/buffers.h"
#include "compiler/passes/indices.h"

namespace tirade::passes {
namespace {

/// Where a matched buffer lies in one that is not matched. It covers the last dimensions.
struct Window {
  Node source;
  Nodes origin;

  Nodes locate(const Nodes& indices) const {
    Nodes located = origin;
    const size_t dropped = origin.size() - indices.size();
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      located[dropped + axis] = plus(origin[dropped + axis], indices[axis]);
    }
    return located;
  }
};

class MatchLowerer {
public:
  explicit MatchLowerer(const Node& function) : names_(function) {}

  Node visit(const Node& node) {
    if (node.is(Op::Var)) {
      defined_.insert(node.name());
    } else if (node.is(Op::BufferRef) && windows_.contains(node.name())) {
      return windows_.at(node.name()).source;
    } else if (is_access(node) && windows_.contains(node[0].name())) {
      Access access = Access::of(descend(node));
      access.indices = windows_.at(node[0].name()).locate(access.indices);
      return access.node();
    } else if (node.is(Op::Block) && !Block::of(node).matches.empty()) {
      return visit_block(without_init(Block::of(node)));
    } else if (node.is(Op::Buffer)) {
      const Node definition = descend(node);
      buffers_.emplace(defined_name(node), Buffer::of(definition));
      return definition;
    }
    return descend(node);
  }

private:
  Node descend(const Node& node) {
    return map_operands(node, [&](const Node& operand) { return visit(operand); });
  }

  Node visit_block(Block block) {
    const Nodes matches = std::exchange(block.matches, {});
    const Node body = std::exchange(block.body, {});
    // The matches' symbols move into the body, out of the attributes' sight.
    std::erase_if(block.attrs, [](const Node& hint) { return any_node(hint, is_name); });
    block = Block::of(descend(block.node()));
    Prelude prelude(names_);
    for (const Node& match : matches) {
      open_window(Region::of(Match::of(match).region), Buffer::of(match), prelude);
    }
    block.body = prelude.then(visit(body));
    return block.node();
  }

  void open_window(const Region& region, const Buffer& matched, Prelude& prelude) {
    Window window{region.buffer, {}};
    for (const Node& range : region.ranges) {
      window.origin.push_back(visit(Range::of(range).start));
    }
    if (const auto outer = windows_.find(region.buffer.name()); outer != windows_.end()) {
      window = {outer->second.source, outer->second.locate(window.origin)};
    }
    for (Node& start : window.origin) {
      start = prelude.pin(start, "origin");
    }
    const size_t dropped = region.ranges.size() - matched.shape.size();
    for (size_t axis = 0; axis < matched.shape.size(); ++axis) {
      if (is_new_symbol(matched.shape[axis])) {
        define(matched.shape[axis], visit(Range::of(region.ranges[dropped + axis]).extent()),
               prelude);
      }
    }
    define_layout(matched, window, prelude);
    windows_.emplace(matched.name(), std::move(window));
  }

  void define_layout(const Buffer& matched, const Window& window, Prelude& prelude) {
    const Buffer& source = buffers_.at(window.source.name());
    const Nodes strides = strides_of(source);
    const auto define_from_source = [&](const Node& symbol, const Node& value) {
      // Memory may have changed since the source was defined.
      if (arith::reads_memory(value)) {
        throw Unsupported("match_buffer of a buffer whose layout is read from memory",
                          matched.span);
      }
      define(symbol, value, prelude);
    };
    const size_t dropped = strides.size() - matched.strides.size();
    for (size_t axis = 0; axis < matched.strides.size(); ++axis) {
      if (is_new_symbol(matched.strides[axis])) {
        define_from_source(matched.strides[axis], strides[dropped + axis]);
      }
    }
    if (is_new_symbol(matched.offset)) {
      define_from_source(matched.offset,
                         element_offset(kInt64, source.offset, strides, window.origin));
    }
  }

  bool is_new_symbol(const Node& node) const {
    return node.is(Op::Var) && !defined_.contains(node.name());
  }

  void define(const Node& symbol, const Node& value, Prelude& prelude) {
    defined_.insert(symbol.name());
    prelude.add(symbol, converted(symbol.type(), value));
  }

  FreshNames names_;
  NameSet defined_;
  std::unordered_map<Name, Buffer> buffers_;
  std::unordered_map<Name, Window> windows_;
};

} // namespace

Node lower_match_buffers(const Node& function) {
  return has_statement(function, Op::Match) ? MatchLowerer(function).visit(forget_regions(function))
                                            : function;
}

} // namespace tirade::passes
