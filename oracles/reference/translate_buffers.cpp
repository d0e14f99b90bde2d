#include "compiler/ir/walk.h"
#include "oracles/reference/translator.h"

namespace tirade::reference {
namespace {

using ir::Op;

/// A declared region is never evaluated by compiled code, so it may hold what would fault.
bool is_safe_to_evaluate(const ir::Node& range) {
  return !ir::any_node(range, [](const ir::Node& node) {
    const bool is_partial = ir::is_division(node.op()) || node.is(Op::Shl) || node.is(Op::Shr);
    return node.is(Op::Load) || node.is(Op::Opaque) || node.type().is_float() ||
           (is_partial && ir::as_integer(node[1]).value_or(0) == 0);
  });
}

bool stores_to(const ir::Node& body, const ir::Node& buffer) {
  return ir::any_node(body, [&](const ir::Node& node) {
    return node.is(Op::Store) && ir::Access::of(node).buffer == buffer;
  });
}

} // namespace

void Translator::parameters(const ir::Nodes& params) {
  for (const ir::Node& param : params) {
    if (param.is(Op::Buffer)) {
      code_.parameters.push_back({ir::defined_name(param), ir::Buffer::of(param).element_type()});
      continue;
    }
    if (!param.type().is_number()) {
      stop(Status::Unknown, "unknown operation",
           "the parameter " + param.name().string() + " is neither a buffer nor a number");
    }
    code_.parameters.push_back({param.name(), param.type(), kAbsent, reserve(param.type().lanes)});
    define(param.name(), code_.parameters.back().scalar);
  }
  for (const ir::Node& param : params) {
    if (param.is(Op::Buffer)) {
      define_symbols(ir::Buffer::of(param));
    }
  }
  for (size_t index = 0; index < params.size(); ++index) {
    if (params[index].is(Op::Buffer)) {
      const At at(*this, params[index]);
      const ir::Buffer owner = ir::Buffer::of(params[index]);
      code_.parameters[index].buffer = code_.buffers.size();
      buffer(BufferKind::Parameter, owner, storage(owner, false));
    }
  }
}

void Translator::define_symbols(const ir::Buffer& buffer) {
  const auto define_symbol = [&](const ir::Node& node) {
    if (node.is(Op::Var) && find(node.name()) == kAbsent) {
      unbound_symbols_.push_back(reserve());
      define(node.name(), unbound_symbols_.back());
    }
  };
  std::ranges::for_each(buffer.shape, define_symbol);
  std::ranges::for_each(buffer.strides, define_symbol);
  define_symbol(buffer.offset);
}

Quantity Translator::quantity(const ir::Node& node) {
  const Register value = node.is(Op::Var) ? find(node.name()) : expression(node);
  return {value, std::erase(unbound_symbols_, value) > 0};
}

uint32_t Translator::storage(const ir::Buffer& buffer, bool is_block_owned) {
  const ir::Type type = buffer.element_type().element();
  const uint32_t index = code_.storages.size();
  code_.storages.push_back({.type = type, .unit = type.bytes(), .is_block_owned = is_block_owned});
  if (is_block_owned) {
    enclosing_loops_[index] = std::nullopt;
  }
  return index;
}

void Translator::buffer(BufferKind kind, const ir::Buffer& buffer, uint32_t storage,
                        uint32_t source) {
  BufferCode entry{kind, buffer.name(), buffer.element_type(), storage};
  entry.rank = buffer.shape.size();
  // A match has made its entries already, one for each dimension of its source.
  if (source == kAbsent) {
    code_.dimensions.resize(code_.dimensions.size() + entry.rank);
  } else {
    entry.source = source;
    entry.dropped = code_.buffers[source].rank - entry.rank;
  }
  entry.first_dimension = code_.dimensions.size() - entry.rank;
  for (size_t axis = 0; axis < entry.rank; ++axis) {
    code_.dimensions[entry.first_dimension + axis].extent = quantity(buffer.shape[axis]);
  }
  for (size_t axis = 0; axis < buffer.strides.size(); ++axis) {
    code_.dimensions[entry.first_dimension + axis].stride = quantity(buffer.strides[axis]);
  }
  entry.offset = quantity(buffer.offset);

  StorageCode& memory = code_.storages[storage];
  memory.is_punned = memory.is_punned || entry.type.element() != memory.type;
  memory.unit = std::min(memory.unit, entry.type.element().bytes());
  const uint32_t index = code_.buffers.size();
  code_.buffers.push_back(entry);
  define(entry.name, index);
  emit({.kind = Kind::Define, .a = index});
}

void Translator::match(const ir::Node& node) {
  const At at(*this, node);
  const ir::Region region = ir::Region::of(ir::Match::of(node).region);
  for (const ir::Node& part : region.ranges) {
    const ir::Range range = ir::Range::of(part);
    code_.dimensions.push_back({.start = expression(range.start), .stop = expression(range.stop)});
  }
  const uint32_t source = find(region.buffer.name());
  const ir::Buffer matched = ir::Buffer::of(node);
  define_symbols(matched);
  buffer(BufferKind::Match, matched, code_.buffers[source].storage, source);
}

Register Translator::access(const ir::Node& node) {
  const ir::Access access = ir::Access::of(node);
  const bool is_store = node.is(Op::Store);
  const Register value = is_store ? expression(access.value) : reserve(node.type().lanes);
  std::vector<Register> indices;
  indices.reserve(access.indices.size());
  for (const ir::Node& index : access.indices) {
    indices.push_back(expression(index));
  }
  const uint32_t buffer = find(access.buffer.name());
  const uint32_t storage = code_.buffers[buffer].storage;
  code_.storages[storage].is_written |= is_store;
  note_use(storage);

  const ir::Type type = access.buffer.type();
  const uint32_t block = open_blocks_.empty() ? 0 : open_blocks_.back().index;
  const bool continues = is_store && continues_reduction(access);
  const uint32_t elements = indices.empty() ? 1 : access.indices.back().type().lanes;
  const bool lanes_differ =
      elements == 1 || (access.indices.back().is(Op::Ramp) &&
                        ir::as_integer(access.indices.back()[1]).value_or(0) != 0);
  const uint32_t first = code_.accesses.size();
  for (uint32_t element = 0; element < elements; ++element) {
    const uint32_t listed = code_.lists.size();
    code_.lists.insert(code_.lists.end(), indices.begin(), indices.end());
    if (element > 0) {
      code_.lists.back() += element;
    }
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      const Register place = value + element * type.lanes + lane;
      emit_lane(element * type.lanes + lane, elements * type.lanes,
                {.kind = is_store ? Kind::Store : Kind::Load,
                 .type = type.element(),
                 .result = is_store ? 0 : place,
                 .a = static_cast<uint32_t>(code_.accesses.size()),
                 .b = place,
                 .c = lanes_differ ? 0 : element});
      code_.accesses.push_back({buffer, listed, lane, block, continues});
    }
  }
  for (OpenBlock& open : open_blocks_) {
    cover(open, access, first, code_.accesses.size() - first);
  }
  return value;
}

void Translator::note_use(uint32_t storage) {
  const auto found = enclosing_loops_.find(storage);
  if (found == enclosing_loops_.end()) {
    return;
  }
  std::vector<uint32_t> loops;
  for (const OpenLoop& loop : parallel_loops_) {
    if (open_blocks_.size() > loop.blocks_outside) {
      loops.push_back(loop.instruction);
    }
  }
  if (found->second) {
    loops.erase(std::ranges::mismatch(loops, *found->second).in1, loops.end());
  }
  code_.storages[storage].private_depth = loops.size();
  found->second = std::move(loops);
}

bool Translator::continues_reduction(const ir::Access& store) const {
  if (open_blocks_.empty() || !open_blocks_.back().in_body || !open_blocks_.back().block.init) {
    return false;
  }
  return std::ranges::any_of(open_blocks_.back().block.init.operands(), [&](const ir::Node& node) {
    if (!node.is(Op::Store)) {
      return false;
    }
    const ir::Access initial = ir::Access::of(node);
    return initial.buffer == store.buffer && initial.indices == store.indices;
  });
}

void Translator::declare_regions(OpenBlock& open) {
  if (options_.speculative || (!open.block.reads && !open.block.writes)) {
    return;
  }
  open.skip = emit({.kind = Kind::Skip});
  for (const bool is_write : {false, true}) {
    const ir::Node& regions = is_write ? open.block.writes : open.block.reads;
    for (size_t index = 0; regions && index < regions.operands().size(); ++index) {
      const At at(*this, regions[index]);
      const ir::Region region = ir::Region::of(regions[index]);
      DeclaredRegion declared{find(region.buffer.name()), is_write, region.ranges};
      for (const ir::Node& part : region.ranges) {
        const bool is_safe = is_safe_to_evaluate(part);
        const bool is_range = part.is(Op::Range);
        declared.bounds.push_back(is_safe ? expression(is_range ? part[0] : part) : kAbsent);
        declared.bounds.push_back(is_safe && is_range ? expression(part[1]) : kAbsent);
      }
      open.regions.push_back(std::move(declared));
    }
  }
  code_.instructions[open.skip].end = position();
}

void Translator::cover(OpenBlock& open, const ir::Access& access, uint32_t first, uint32_t count) {
  const uint32_t buffer = code_.accesses[first].buffer;
  const bool is_store = static_cast<bool>(access.value);
  const bool is_declared = static_cast<bool>(is_store ? open.block.writes : open.block.reads);
  if (open.skip == kAbsent || !is_declared || buffer >= open.first_own_buffer) {
    return;
  }
  // A reduction declares its accumulator as written only, so what is written may also be read.
  if (!is_store && !open.block.writes && stores_to(open.block.body, access.buffer)) {
    return;
  }
  std::vector<Register> boxes;
  uint32_t box_count = 0;
  for (const DeclaredRegion& region : open.regions) {
    const bool is_alias = region.buffer != buffer &&
                          code_.buffers[region.buffer].storage == code_.buffers[buffer].storage;
    if ((is_store && !region.is_write) || (region.buffer != buffer && !is_alias)) {
      continue;
    }
    if (is_alias || region.ranges == access.indices) {
      return;
    }
    boxes.insert(boxes.end(), region.bounds.begin(), region.bounds.end());
    ++box_count;
  }
  code_.instructions[open.skip].end = open.skip + 1;
  const uint32_t listed = code_.lists.size();
  code_.lists.insert(code_.lists.end(), boxes.begin(), boxes.end());
  for (uint32_t lane = 0; lane < count; ++lane) {
    emit_lane(lane, count, {.kind = Kind::Cover, .a = first + lane, .b = listed, .c = box_count});
  }
}

} // namespace tirade::reference
