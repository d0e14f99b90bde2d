#include "compiler/passes/buffer_uses.h"

#include "compiler/arith/context.h"
#include "compiler/passes/buffers.h"

#include <algorithm>

namespace tirade::passes {

class BufferUses::Collector {
public:
  Collector(BufferUses& result, const Node& function, const NameSet& chosen)
      : result_(result), chosen_(chosen), aliases_(function) {}

  void visit(const Node& node, const Enclosure* place) {
    using enum Enclosure::Kind;
    switch (node.op()) {
    case Op::For: return visit_loop(node, place);
    case Op::While: return visit_operands(node, enter(While, node[0], place));
    case Op::If:
    case Op::IfThenElse: {
      const Branch branch = Branch::of(node);
      visit(branch.condition, place);
      visit(branch.when_true, enter(Guard, branch.condition, place));
      return visit(branch.when_false, enter(Guard, logical_not(branch.condition), place));
    }
    case Op::Block: {
      const Node predicate = Block::of(node).predicate;
      visit(predicate, place);
      return visit_operands(node,
                            is_constant(predicate, 1) ? place : enter(Guard, predicate, place), 1);
    }
    case Op::Buffer: return visit_definition(Buffer::of(node), place);
    case Op::Load:
    case Op::Store: record(node[0].name(), node, place); return visit_operands(node, place, 1);
    case Op::BufferRef: return record(node.name(), node, place);
    // A declared region is no use, but a match of one is.
    case Op::Region: return;
    case Op::Match: visit_operands(Match::of(node).region, place); [[fallthrough]];
    default: return visit_operands(node, place);
    }
  }

private:
  void visit_operands(const Node& node, const Enclosure* place, size_t first = 0) {
    for (size_t index = first; index < node.operands().size(); ++index) {
      visit(node[index], place);
    }
  }

  const Enclosure* enter(Enclosure::Kind kind, const Node& node, const Enclosure* outer) {
    return &result_.enclosures_.emplace_back(kind, node, outer, outer->depth + 1);
  }

  void visit_loop(const Node& node, const Enclosure* place) {
    const Loop loop = Loop::of(node);
    visit(list({loop.start, loop.stop, loop.step, list(loop.attrs)}), place);
    const arith::Analyzer::Scope scope(analyzer_);
    arith::enter_loop(analyzer_, loop);
    visit(loop.body, enter(Enclosure::Kind::Loop, node, place));
  }

  void visit_definition(const Buffer& buffer, const Enclosure* place) {
    visit(list({list(buffer.shape), list(buffer.strides), buffer.offset}), place);
    if (chosen_.contains(buffer.name())) {
      positions_.emplace(buffer.name(), result_.lives_.size());
      result_.lives_.push_back({buffer, place});
    }
  }

  void record(Name buffer, const Node& use, const Enclosure* place) {
    const auto found = positions_.find(aliases_.owner(buffer));
    if (found != positions_.end()) {
      result_.lives_[found->second].uses.push_back({is_access(use) ? simplified(use) : use, place});
    }
  }

  Node simplified(const Node& node) {
    Access access = Access::of(node);
    for (Node& index : access.indices) {
      const bool divides = any_node(index, [](const Node& part) { return is_division(part.op()); });
      index = divides ? analyzer_.simplify(index) : index;
    }
    return access.node();
  }

  BufferUses& result_;
  const NameSet& chosen_;
  Aliases aliases_;
  arith::Analyzer analyzer_;
  std::unordered_map<Name, size_t> positions_;
};

BufferUses::BufferUses(const Node& function, const NameSet& chosen) {
  Collector(*this, function, chosen).visit(function, &enclosures_.emplace_back());
}

Enclosures path_between(const Enclosure* outer, const Enclosure* inner) {
  Enclosures path;
  for (; inner != outer; inner = inner->outer) {
    path.push_back(inner);
  }
  std::ranges::reverse(path);
  return path;
}

const Enclosure* BufferLife::common_place() const {
  const Enclosure* common = uses.empty() ? home : uses.front().place;
  for (const BufferUse& use : uses) {
    for (const Enclosure* other = use.place; other != common;) {
      const Enclosure*& deeper = other->depth > common->depth ? other : common;
      deeper = deeper->outer;
    }
  }
  return common;
}

} // namespace tirade::passes
