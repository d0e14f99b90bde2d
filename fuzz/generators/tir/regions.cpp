// The regions that a block declares.
#include "compiler/ir/walk.h"
#include "fuzz/generators/tir/program.h"

#include <algorithm>

namespace tirade::fuzz::tir_case {
namespace {

using ir::Node;
using ir::Op;

/// The operands from which TVM works out the region of an access, here or further in.
std::span<const Node> region_sources(const Node& node) {
  const std::span<const Node> operands = node.operands();
  switch (node.op()) {
  case Op::Load:
  case Op::Region: return operands.subspan(1);
  case Op::Store: return operands.subspan(2);
  case Op::For: return operands.first(2);
  case Op::If:
  case Op::IfThenElse:
  case Op::Block: return operands.first(1);
  default: return {};
  }
}

/// Whether the regions that TVM's parser infers might name something that is defined within the
/// block, for which it would then refuse the script.
bool inference_leaks(const Node& block, const ir::Nodes& outer_names) {
  const auto is_inner_buffer = [&](const Node& node) {
    return node.is(Op::BufferRef) && std::ranges::find(outer_names, node) == outer_names.end();
  };
  return ir::any_node(block, [&](const Node& node) {
    return node.is(Op::Let) || node.is(Op::Bind) || node.is(Op::Allocate) || node.is(Op::View) ||
           std::ranges::any_of(region_sources(node), [&](const Node& source) {
             return ir::any_node(source, is_inner_buffer);
           });
  });
}

Node whole_region(const ir::Buffer& buffer) {
  ir::Region region{buffer.ref};
  for (const Node& extent : buffer.shape) {
    region.ranges.push_back(ir::Range{ir::constant(extent.type(), 0), extent}.node());
  }
  return region.node();
}

bool may_write(const Node& block, const Node& buffer) {
  return ir::any_node(block, [&](const Node& node) {
    return (node.is(Op::Store) && node[0] == buffer) ||
           (node.is(Op::Match) && node[0][0] == buffer);
  });
}

} // namespace

void declare_exact_regions(ir::Block& block) {
  const auto is_irregular = [](const Node& node) {
    return node.is(Op::Let) || node.is(Op::IfThenElse) || node.type().is_vector();
  };
  if (!block.body.is(Op::Store) || ir::any_node(block.body, is_irregular)) {
    return;
  }
  const ir::Access store = ir::Access::of(block.body);
  ir::Nodes reads;
  ir::walk(block.body, [&](const Node& node) {
    if (node.is(Op::Load)) {
      const ir::Access access = ir::Access::of(node);
      reads.push_back(ir::Region{access.buffer, access.indices}.node());
    }
  });
  block.reads = ir::list(std::move(reads));
  block.writes = ir::list({ir::Region{store.buffer, store.indices}.node()});
}

Node with_needed_regions(const Node& function) {
  if (!ir::contains(function, Op::Block)) {
    return function;
  }
  const std::unordered_map<ir::Name, ir::Buffer> buffers = ir::buffers_in(function);
  return ir::rewrite(function, [&](const Node& node) {
    if (!node.is(Op::Block) || ir::Block::of(node).reads) {
      return node;
    }
    const ir::Nodes outer_names = ir::free_names(node);
    if (!inference_leaks(node, outer_names)) {
      return node;
    }
    ir::Nodes reads, writes;
    for (const Node& name : outer_names) {
      if (name.is(Op::BufferRef)) {
        reads.push_back(whole_region(buffers.at(name.name())));
        if (may_write(node, name)) {
          writes.push_back(reads.back());
        }
      }
    }
    ir::Block block = ir::Block::of(node);
    block.reads = ir::list(std::move(reads));
    block.writes = ir::list(std::move(writes));
    return block.node();
  });
}

} // namespace tirade::fuzz::tir_case
