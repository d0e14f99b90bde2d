#pragma once

#include "compiler/codegen/expressions.h"

namespace tirade::codegen {

/// Emits the body of one function, which returns null or the message of a failure.
class StatementEmitter {
public:
  StatementEmitter(Module& module, Value function, Tuning tuning);

  Builder& builder() { return builder_; }
  void define(ir::Name name, Definition definition) { names_.define(name, definition); }
  /// Buffers may overlap only if they have one `alias_class`.
  void define_buffer(ir::Name name, Value storage, ir::Name alias_class, int alignment);
  /// Emits the statements, and ends the function.
  void emit_function(const ir::Node& body);

private:
  /// Where control goes on a failure: it frees one allocation, if any, and goes on outward.
  struct Exit {
    Value allocation = nullptr;
    BasicBlock block = nullptr; ///< Made when first needed.
    Value message = nullptr;    ///< Its phi.
  };

  void emit(const ir::Node& statement);
  void emit_sequence(const ir::Nodes& statements);
  void emit_store(const ir::Access& store);
  void emit_if(const ir::Branch& branch);
  void emit_while(const ir::WhileLoop& loop);
  void emit_loop(const ir::Loop& loop);
  void emit_iterations(const ir::Loop& loop, Value begin, Value end, Value start = nullptr,
                       Value step = nullptr);
  void emit_parallel(const ir::Loop& loop, Value start, Value step, Value count);
  void emit_allocation(const ir::Buffer& buffer);
  Value allocate_on_heap(const ir::Buffer& buffer);
  void free_allocation(Value allocation);
  Value message(const std::string& text);
  void fail_unless(Value condition, Value message);
  BasicBlock exit_from(BasicBlock source, Value message, size_t depth);

  Builder builder_;
  Environment names_;
  ExpressionEmitter expressions_;
  Tuning tuning_;
  std::vector<Exit> exits_ = {Exit{}};
  int64_t frame_bytes_ = 0;
};

} // namespace tirade::codegen
