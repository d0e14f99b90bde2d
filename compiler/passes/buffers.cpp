#include "compiler/passes/buffers.h"

namespace tirade::passes {

Aliases::Aliases(const Node& function) {
  walk_statements(function, [&](const Node& node) {
    if (node.is(Op::View) || node.is(Op::Match)) {
      const Node source =
          node.is(Op::View) ? View::of(node).source : Region::of(Match::of(node).region).buffer;
      const Name root = owner(source.name());
      owners_.emplace(Buffer::of(node).name(), root);
      shared_.insert(root);
    }
  });
}

Name Aliases::owner(Name buffer) const {
  const auto found = owners_.find(buffer);
  return found == owners_.end() ? buffer : found->second;
}

std::vector<Buffer> allocated_buffers(const Node& function) {
  std::vector<Buffer> buffers;
  walk_statements(function, [&](const Node& node) {
    if (node.is(Op::Allocate)) {
      buffers.push_back(Buffer::of(node));
    } else if (node.is(Op::Block)) {
      for (const Node& buffer : Block::of(node).allocations) {
        buffers.push_back(Buffer::of(buffer));
      }
    }
  });
  return buffers;
}

} // namespace tirade::passes
