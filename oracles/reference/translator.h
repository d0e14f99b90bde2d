#pragma once

#include "compiler/ir/views.h"
#include "oracles/reference/code.h"

#include <unordered_map>

namespace tirade::reference {

/// The workings of `translate`, which has a file each for expressions, statements and buffers.
class Translator {
public:
  explicit Translator(const Options& options) : options_(options) {}
  Code function(const ir::Node& node);

private:
  /// Makes a node the one that instructions come from, while it lives.
  class At {
  public:
    At(Translator& translator, const ir::Node& node);
    ~At() { translator_.site_ = outer_; }

  private:
    Translator& translator_;
    uint32_t outer_;
  };

  /// A name stands for a register or a buffer.
  struct Definition {
    ir::Name name;
    uint32_t meaning;
    uint32_t hidden; ///< The earlier definition of the name.
  };

  struct DeclaredRegion {
    uint32_t buffer;
    bool is_write;
    ir::Nodes ranges;
    std::vector<Register> bounds; ///< Start and stop for each range.
  };

  struct OpenBlock {
    uint32_t index;
    ir::Block block;
    uint32_t first_own_buffer;
    std::vector<DeclaredRegion> regions = {};
    uint32_t skip = kAbsent; ///< The instruction that passes over the bounds, while none is needed.
    bool in_body = false;
  };

  struct OpenLoop {
    uint32_t instruction;
    size_t blocks_outside;
  };

  /// Which lanes of vectors of that width are evaluated, in an arm of a vector `IfThenElse`.
  struct Mask {
    Register first = 0;
    uint32_t lanes = 0;
  };

  // Names, registers and instructions.
  void define(ir::Name name, uint32_t meaning);
  uint32_t find(ir::Name name) const;
  void close_scope(size_t size);
  Register reserve(uint32_t lanes = 1);
  Register constant(const Value& value);
  uint32_t emit(Instruction instruction);
  void emit_lane(uint32_t lane, uint32_t lanes, const Instruction& instruction);
  uint32_t position() const { return code_.instructions.size(); }
  [[noreturn]] void stop(Status status, std::string kind, std::string detail) const;

  // Expressions.
  Register expression(const ir::Node& node);
  Register compute(const ir::Node& node);
  Register literal(const ir::Node& node);
  Register lane_wise(const ir::Node& node);
  Register choice(const ir::Branch& branch);
  Register masked(const ir::Node& arm, Register condition, bool when);
  Register unmasked(const ir::Node& node);
  Register vector(const ir::Node& node);
  Register shuffle(const ir::Node& node);
  Register multiply_shift(const ir::Node& node);
  Register reinterpret(const ir::Node& node);
  template <class First, class Second> void branch(Register condition, First first, Second second) {
    const uint32_t start = emit({.kind = Kind::Branch, .a = condition});
    first();
    code_.instructions[start].b = position();
    second();
    code_.instructions[start].end = position();
  }

  // Statements.
  void statement(const ir::Node& node);
  void loop(const ir::Node& node);
  void while_loop(const ir::WhileLoop& loop);
  void block(const ir::Block& block);
  void block_instance(const ir::Block& block);

  // Buffers.
  void parameters(const ir::Nodes& params);
  uint32_t storage(const ir::Buffer& buffer, bool is_block_owned);
  void buffer(BufferKind kind, const ir::Buffer& buffer, uint32_t storage,
              uint32_t source = kAbsent);
  void match(const ir::Node& node);
  void define_symbols(const ir::Buffer& buffer);
  Quantity quantity(const ir::Node& node);
  Register access(const ir::Node& node);
  void note_use(uint32_t storage);
  bool continues_reduction(const ir::Access& store) const;
  void declare_regions(OpenBlock& open);
  void cover(OpenBlock& open, const ir::Access& access, uint32_t first, uint32_t count);

  const Options& options_;
  Code code_;
  uint32_t site_ = 0;
  Mask mask_;
  std::vector<Definition> definitions_;
  std::unordered_map<ir::Name, uint32_t> visible_;
  std::vector<Register> unbound_symbols_;
  std::vector<OpenBlock> open_blocks_;
  std::vector<OpenLoop> parallel_loops_;
  /// For each block-owned storage, the parallel loops around all its uses so far, if it has any.
  std::unordered_map<uint32_t, std::optional<std::vector<uint32_t>>> enclosing_loops_;
};

} // namespace tirade::reference
