#include "compiler/ir/build.h"
#include "oracles/reference/translator.h"

namespace tirade::reference {

using ir::Op;

Code translate(const ir::Node& function, const Options& options) {
  return Translator(options).function(function);
}

Code Translator::function(const ir::Node& node) {
  const size_t expected = std::min(node.size(), 1024U);
  code_.instructions.reserve(expected / 2);
  code_.registers.reserve(expected);
  code_.sites.reserve(expected / 2);
  code_.sites.push_back({node, node.span()});
  code_.blocks.emplace_back();
  reserve(); // Operands that an instruction does not have are register 0.
  const ir::Function whole = ir::Function::of(node);
  parameters(whole.params);
  statement(whole.body);
  return std::move(code_);
}

Translator::At::At(Translator& translator, const ir::Node& node)
    : translator_(translator), outer_(translator.site_) {
  std::vector<Site>& sites = translator.code_.sites;
  translator.site_ = sites.size();
  sites.push_back({node, node.span().line != 0 ? node.span() : sites[outer_].span});
}

void Translator::define(ir::Name name, uint32_t meaning) {
  uint32_t& visible = visible_.try_emplace(name, kAbsent).first->second;
  definitions_.push_back({name, meaning, visible});
  visible = definitions_.size() - 1;
}

uint32_t Translator::find(ir::Name name) const {
  const auto found = visible_.find(name);
  return found == visible_.end() || found->second == kAbsent ? kAbsent
                                                             : definitions_[found->second].meaning;
}

void Translator::close_scope(size_t size) {
  for (; definitions_.size() > size; definitions_.pop_back()) {
    visible_[definitions_.back().name] = definitions_.back().hidden;
  }
}

Register Translator::reserve(uint32_t lanes) {
  constexpr size_t kMaxRegisters = size_t{1} << 23;
  const Register first = code_.registers.size();
  if (first > kMaxRegisters || code_.instructions.size() > kMaxRegisters) {
    stop(Status::OutOfFuel, "out of memory", "the function is too large to interpret");
  }
  code_.registers.resize(first + lanes);
  return first;
}

Register Translator::constant(const Value& value) {
  const Register place = reserve();
  code_.registers[place] = value;
  return place;
}

uint32_t Translator::emit(Instruction instruction) {
  instruction.site = site_;
  code_.instructions.push_back(instruction);
  return position() - 1;
}

void Translator::emit_lane(uint32_t lane, uint32_t lanes, const Instruction& instruction) {
  if (lanes == mask_.lanes) {
    branch(mask_.first + lane, [&] { emit(instruction); }, [] {});
  } else {
    emit(instruction);
  }
}

void Translator::stop(Status status, std::string kind, std::string detail) const {
  const Site& site = code_.sites[site_];
  throw Stop{status, {std::move(kind), std::move(detail), site.span}, site.node};
}

void Translator::statement(const ir::Node& node) {
  const At at(*this, node);
  switch (node.op()) {
  case Op::Seq: {
    const size_t outer = definitions_.size();
    for (const ir::Node& inner : node.operands()) {
      statement(inner);
    }
    return close_scope(outer);
  }
  case Op::Store: access(node); return;
  case Op::For: return loop(node);
  case Op::While: return while_loop(ir::WhileLoop::of(node));
  case Op::If: {
    const ir::Branch arms = ir::Branch::of(node);
    return branch(
        expression(arms.condition), [&] { statement(arms.when_true); },
        [&] { statement(arms.when_false); });
  }
  case Op::Bind: {
    const ir::Binding binding = ir::Binding::of(node);
    return define(binding.variable.name(), expression(binding.value));
  }
  case Op::Allocate: {
    const ir::Buffer owner = ir::Buffer::of(node);
    const bool is_block_owned = static_cast<bool>(ir::find_attr(owner.attrs, "block_owned"));
    return buffer(BufferKind::Allocation, owner, storage(owner, is_block_owned));
  }
  case Op::View: {
    const uint32_t source = find(ir::View::of(node).source.name());
    return buffer(BufferKind::View, ir::Buffer::of(node), code_.buffers[source].storage);
  }
  case Op::Assert: emit({.kind = Kind::Assert, .a = expression(node[0])}); return;
  case Op::Assume: emit({.kind = Kind::Assume, .a = expression(node[0])}); return;
  case Op::Evaluate: expression(node[0]); return;
  case Op::Annotate: return statement(ir::Annotation::of(node).body);
  case Op::Block: return block(ir::Block::of(node));
  default: throw ir::InternalError("reference-statement", std::string(ir::info(node.op()).name));
  }
}

void Translator::loop(const ir::Node& node) {
  const ir::Loop loop = ir::Loop::of(node);
  const bool is_parallel = loop.kind != ir::LoopKind::Serial && loop.kind != ir::LoopKind::Unrolled;
  const Register variable = reserve();
  const uint32_t start = emit({.kind = is_parallel ? Kind::Parallel : Kind::For,
                               .type = loop.variable.type(),
                               .result = variable,
                               .a = expression(loop.start),
                               .b = expression(loop.stop),
                               .c = expression(loop.step)});
  const size_t outer = definitions_.size();
  define(loop.variable.name(), variable);
  if (is_parallel) {
    parallel_loops_.push_back({start, open_blocks_.size()});
  }
  statement(loop.body);
  if (is_parallel) {
    parallel_loops_.pop_back();
  }
  close_scope(outer);
  code_.instructions[start].end = position();
}

void Translator::while_loop(const ir::WhileLoop& loop) {
  const uint32_t start = emit({.kind = Kind::While});
  const Register condition = expression(loop.condition);
  code_.instructions[start].a = condition;
  code_.instructions[start].b = position();
  statement(loop.body);
  code_.instructions[start].end = position();
}

void Translator::block(const ir::Block& block) {
  const size_t outer = definitions_.size();
  if (ir::is_constant(block.predicate, 1)) {
    block_instance(block);
  } else {
    branch(expression(block.predicate), [&] { block_instance(block); }, [] {});
  }
  close_scope(outer);
}

void Translator::block_instance(const ir::Block& block) {
  BlockCode entry{.parent = open_blocks_.empty() ? 0 : open_blocks_.back().index,
                  .first_axis = static_cast<uint32_t>(code_.axes.size()),
                  .axis_count = static_cast<uint32_t>(block.axes.size()),
                  .is_checked = !block.axes.empty() && !options_.speculative};
  for (const ir::Node& node : block.axes) {
    const At at(*this, node);
    const ir::Axis axis = ir::Axis::of(node);
    const ir::Range domain = ir::Range::of(axis.domain);
    code_.axes.push_back({axis.kind, axis.variable.type(), expression(axis.value),
                          expression(domain.start), expression(domain.stop), site_});
    define(axis.variable.name(), code_.axes.back().value);
    entry.is_checked = entry.is_checked && axis.kind != ir::AxisKind::Opaque;
  }
  const uint32_t index = code_.blocks.size();
  code_.blocks.push_back(entry);
  const Register is_first = reserve();
  emit({.kind = Kind::Enter, .result = is_first, .a = index});

  OpenBlock open{index, block, static_cast<uint32_t>(code_.buffers.size())};
  for (const ir::Node& node : block.allocations) {
    const At at(*this, node);
    const ir::Buffer owner = ir::Buffer::of(node);
    buffer(BufferKind::Allocation, owner, storage(owner, true));
  }
  for (const ir::Node& node : block.matches) {
    match(node);
  }
  declare_regions(open);
  open_blocks_.push_back(std::move(open));
  if (block.init) {
    branch(is_first, [&] { statement(block.init); }, [] {});
  }
  open_blocks_.back().in_body = true;
  statement(block.body);
  open_blocks_.pop_back();
}

} // namespace tirade::reference
