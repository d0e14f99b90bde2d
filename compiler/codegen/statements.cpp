#include "compiler/codegen/statements.h"

#include "compiler/codegen/loader.h"
#include "compiler/codegen/slicing.h"
#include "compiler/codegen/unrolling.h"
#include "compiler/ir/build.h"
#include "compiler/ir/scopes.h"

namespace tirade::codegen {
namespace {

/// A cache line, and the widest vector.
constexpr int kAllocationAlignment = 64;
/// Small enough for any thread's stack.
constexpr int64_t kMaxStackAllocation = int64_t{32} << 10;
constexpr int64_t kMaxFrameBytes = int64_t{256} << 10;

/// The size of a buffer that is small enough for the stack.
std::optional<int64_t> stack_bytes(const ir::Buffer& buffer) {
  int64_t bytes = buffer.element_type().bytes();
  for (const ir::Node& extent : buffer.shape) {
    const int64_t count = ir::as_integer(extent).value_or(-1);
    if (count < 0 || __builtin_mul_overflow(bytes, count, &bytes)) {
      return std::nullopt;
    }
  }
  return bytes <= kMaxStackAllocation ? std::optional(bytes) : std::nullopt;
}

/// Stores the values in a record in the caller's frame, which it returns, and replaces them by
/// their copies in the callee. Constants stay as they are, for the optimizer to see.
Value pass_in_record(Builder& caller, Values& values, Builder& callee, Value received) {
  std::vector<LLVMTypeRef> types;
  for (Value value : values) {
    types.push_back(LLVMTypeOf(value));
  }
  LLVMTypeRef layout =
      LLVMStructTypeInContext(caller.module().context(), types.data(), types.size(), false);
  Value record = caller.stack_slot(layout);
  for (unsigned field = 0; field < values.size(); ++field) {
    if (!LLVMIsConstant(values[field])) {
      LLVMBuildStore(caller.get(), values[field],
                     LLVMBuildStructGEP2(caller.get(), layout, record, field, ""));
      values[field] =
          LLVMBuildLoad2(callee.get(), types[field],
                         LLVMBuildStructGEP2(callee.get(), layout, received, field, ""), "");
    }
  }
  return record;
}

bool is_constant_true(Value condition) {
  return LLVMIsAConstantInt(condition) && LLVMConstIntGetZExtValue(condition) != 0;
}

} // namespace

StatementEmitter::StatementEmitter(Module& module, Value function, Tuning tuning)
    : builder_(module, function), expressions_(builder_, names_, tuning), tuning_(tuning) {}

void StatementEmitter::define_buffer(ir::Name name, Value storage, ir::Name alias_class,
                                     int alignment) {
  Definition buffer{storage};
  if (tuning_.optimizes) {
    buffer.alias_class = alias_class_named(builder_.module(), alias_class);
    buffer.alignment = alignment;
  }
  define(name, buffer);
}

void StatementEmitter::emit_function(const ir::Node& body) {
  emit(body);
  LLVMBuildRet(builder_.get(), LLVMConstNull(builder_.module().pointer_type()));
}

void StatementEmitter::emit(const ir::Node& statement) {
  switch (statement.op()) {
  case ir::Op::Seq: return emit_sequence(statement.operands());
  case ir::Op::Store: return emit_store(ir::Access::of(statement));
  case ir::Op::For: return emit_loop(ir::Loop::of(statement));
  case ir::Op::While: return emit_while(ir::WhileLoop::of(statement));
  case ir::Op::If: return emit_if(ir::Branch::of(statement));
  case ir::Op::Bind: {
    const ir::Binding binding = ir::Binding::of(statement);
    return define(binding.variable.name(), expressions_.emit_definition(binding.value));
  }
  case ir::Op::Allocate: return emit_allocation(ir::Buffer::of(statement));
  case ir::Op::View:
    return define(ir::Buffer::of(statement).name(),
                  names_.find(ir::View::of(statement).source.name()));
  case ir::Op::Assert:
    return fail_unless(expressions_.emit(statement[0]), message(statement.name().string()));
  case ir::Op::Evaluate:
    // A value has no effect, but a call that we do not know may have one, and must be declined.
    expressions_.emit(statement[0]);
    return;
  case ir::Op::Annotate: return emit(ir::Annotation::of(statement).body);
  case ir::Op::Assume: return;
  default:
    throw ir::InternalError("codegen-statement-not-lowered",
                            std::string(info(statement.op()).name));
  }
}

void StatementEmitter::emit_sequence(const ir::Nodes& statements) {
  const Environment::Scope scope(names_);
  const size_t outer_exits = exits_.size();
  for (const ir::Node& statement : statements) {
    emit(statement);
  }
  for (; exits_.size() > outer_exits; exits_.pop_back()) {
    free_allocation(exits_.back().allocation);
  }
}

void StatementEmitter::emit_store(const ir::Access& store) {
  std::vector<std::pair<Place, Value>> computed;
  for (const ir::Access& part : slice_store(store, tuning_.optimizes)) {
    Value value = expressions_.emit(part.value);
    computed.emplace_back(expressions_.locate(part), value);
  }
  for (const auto& [place, value] : computed) {
    store_to(builder_, place, value);
  }
}

void StatementEmitter::emit_if(const ir::Branch& branch) {
  Value condition = expressions_.emit(branch.condition);
  const bool has_else = !branch.when_false.operands().empty();
  BasicBlock if_true = builder_.new_block();
  BasicBlock if_false = has_else ? builder_.new_block() : nullptr;
  BasicBlock join = builder_.new_block();
  builder_.branch(condition, if_true, has_else ? if_false : join);
  builder_.move_to(if_true);
  emit(branch.when_true);
  builder_.jump(join);
  if (has_else) {
    builder_.move_to(if_false);
    emit(branch.when_false);
    builder_.jump(join);
  }
  builder_.move_to(join);
}

void StatementEmitter::emit_while(const ir::WhileLoop& loop) {
  BasicBlock test = builder_.new_block();
  BasicBlock body = builder_.new_block();
  BasicBlock done = builder_.new_block();
  builder_.jump(test);
  builder_.move_to(test);
  builder_.branch(expressions_.emit(loop.condition), body, done);
  builder_.move_to(body);
  emit(loop.body);
  builder_.jump(test);
  builder_.move_to(done);
}

void StatementEmitter::emit_loop(const ir::Loop& loop) {
  ir::ensure(loop.kind == ir::LoopKind::Serial || loop.kind == ir::LoopKind::Parallel,
             "codegen-loop-not-lowered");
  Value start = expressions_.emit_int64(loop.start);
  Value stop = expressions_.emit_int64(loop.stop);
  const bool is_signed = loop.variable.type() != ir::kUInt64;
  if (loop.kind == ir::LoopKind::Serial && ir::is_constant(loop.step, 1) && is_signed) {
    return emit_iterations(loop, start, stop);
  }
  // Counting the iterations avoids the last step, which may pass the end of the variable's type.
  Value step = expressions_.emit_int64(loop.step);
  Value last = builder_.binary(LLVMSub, builder_.binary(LLVMSub, stop, start), 1);
  Value count = builder_.binary(LLVMAdd, builder_.binary(LLVMUDiv, last, step), 1);
  Value is_empty = builder_.compare(is_signed ? LLVMIntSGE : LLVMIntUGE, start, stop);
  count = builder_.select(is_empty, 0, count);
  if (loop.kind == ir::LoopKind::Parallel) {
    emit_parallel(loop, start, step, count);
  } else {
    emit_iterations(loop, builder_.int64(0), count, start, step);
  }
}

/// Runs the body for each number in `[begin, end)`; the variable is that number, or, if they are
/// given, `start + number * step`. All are int64. The test comes last, as LLVM would have it.
void StatementEmitter::emit_iterations(const ir::Loop& loop, Value begin, Value end, Value start,
                                       Value step) {
  BasicBlock head = builder_.new_block();
  BasicBlock done = builder_.new_block();
  BasicBlock before = builder_.current_block();
  Value runs = builder_.compare(LLVMIntSLT, begin, end);
  if (is_constant_true(runs)) {
    builder_.jump(head);
  } else {
    builder_.branch(runs, head, done);
  }
  builder_.move_to(head);
  Value number = builder_.phi(LLVMTypeOf(begin));
  add_incoming(number, begin, before);
  Value wide =
      start ? builder_.binary(LLVMAdd, start, builder_.binary(LLVMMul, number, step)) : number;
  const Environment::Scope scope(names_);
  define(loop.variable.name(),
         {.value = builder_.resize(wide, true, loop.variable.type()), .wide = wide});
  emit(loop.body);

  Value next = LLVMBuildNSWAdd(builder_.get(), number, builder_.int64(1), "");
  BasicBlock last = builder_.current_block();
  add_incoming(number, next, last);
  builder_.branch(builder_.compare(LLVMIntSLT, next, end), head, done);
  if (tuning_.optimizes) {
    advise_unrolling(builder_.module(), LLVMGetLastInstruction(last), loop);
  }
  LLVMMoveBasicBlockAfter(done, last);
  builder_.move_to(done);
}

/// Outlines the loop as a `runtime::LoopBody`, which finds the values that it uses in one record.
void StatementEmitter::emit_parallel(const ir::Loop& loop, Value start, Value step, Value count) {
  Module& module = builder_.module();
  LLVMTypeRef pointer = module.pointer_type();
  LLVMTypeRef word = module.type(ir::kInt64);
  LLVMTypeRef body_parameters[] = {pointer, word, word};
  Value body =
      module.local_function("parallel_loop", LLVMFunctionType(pointer, body_parameters, 3, false));
  StatementEmitter inner(module, body, tuning_);

  const ir::Nodes used = ir::free_names(loop.node());
  Values values = {start, step};
  for (const ir::Node& name : used) {
    values.push_back(names_.find(name.name()).value);
  }
  Value record = pass_in_record(builder_, values, inner.builder_, LLVMGetParam(body, 0));
  for (size_t index = 0; index < used.size(); ++index) {
    const ir::Name name = used[index].name();
    const Definition& outer = names_.find(name);
    inner.define(name, {.value = inner.builder_.aligned(values[index + 2], outer.alignment),
                        .alias_class = outer.alias_class});
  }
  inner.emit_iterations(loop, LLVMGetParam(body, 1), LLVMGetParam(body, 2), values[0], values[1]);
  inner.emit_function(ir::seq({}));

  Value parallel_for = module.function(kParallelForSymbol, pointer, {pointer, pointer, word});
  Value failure = builder_.call(parallel_for, {body, record, count});
  fail_unless(LLVMBuildIsNull(builder_.get(), failure, ""), failure);
}

void StatementEmitter::emit_allocation(const ir::Buffer& buffer) {
  ir::ensure(buffer.strides.empty() && ir::is_constant(buffer.offset, 0),
             "codegen-allocation-not-dense");
  Module& module = builder_.module();
  const std::optional<int64_t> bytes = stack_bytes(buffer);
  Value storage = nullptr;
  if (bytes && frame_bytes_ + *bytes <= kMaxFrameBytes) {
    frame_bytes_ += *bytes + kAllocationAlignment;
    storage = builder_.stack_slot(LLVMArrayType2(module.type(ir::kUInt8), *bytes));
    LLVMSetAlignment(storage, kAllocationAlignment);
  } else {
    storage = allocate_on_heap(buffer);
  }
  define_buffer(buffer.name(), storage, buffer.name(), kAllocationAlignment);
}

Value StatementEmitter::allocate_on_heap(const ir::Buffer& buffer) {
  Module& module = builder_.module();
  // A size that overflows, as that of a negative extent does, stays at a limit that no heap meets.
  constexpr int64_t kImpossibleSize = int64_t{1} << 62;
  Value bytes = builder_.int64(buffer.element_type().bytes());
  for (const ir::Node& extent : buffer.shape) {
    bytes = builder_.intrinsic("llvm.umul.fix.sat",
                               {bytes, expressions_.emit_int64(extent), builder_.int32(0)});
  }
  bytes = builder_.intrinsic("llvm.umin", {bytes, builder_.int64(kImpossibleSize)});
  // `aligned_alloc` wants a multiple of the alignment, and may return null for zero.
  bytes = builder_.binary(LLVMAdd, builder_.binary(LLVMOr, bytes, kAllocationAlignment - 1), 1);

  LLVMTypeRef word = module.type(ir::kInt64);
  Value storage =
      builder_.call(module.function("aligned_alloc", module.pointer_type(), {word, word}),
                    {builder_.int64(kAllocationAlignment), bytes});
  fail_unless(LLVMBuildIsNotNull(builder_.get(), storage, ""),
              message("cannot allocate " + buffer.name().string()));
  exits_.push_back({storage});
  return storage;
}

void StatementEmitter::free_allocation(Value allocation) {
  Module& module = builder_.module();
  builder_.call(
      module.function("free", LLVMVoidTypeInContext(module.context()), {module.pointer_type()}),
      {allocation});
}

Value StatementEmitter::message(const std::string& text) {
  return LLVMBuildGlobalStringPtr(builder_.get(), text.c_str(), "message");
}

void StatementEmitter::fail_unless(Value condition, Value message) {
  BasicBlock here = builder_.current_block();
  BasicBlock failed = exit_from(here, message, exits_.size() - 1);
  BasicBlock held = builder_.new_block();
  builder_.move_to(here);
  builder_.branch(condition, held, failed);
  builder_.move_to(held);
}

/// The exit at that depth, which `source` is about to enter with this message. Moves the builder.
BasicBlock StatementEmitter::exit_from(BasicBlock source, Value message, size_t depth) {
  Exit& exit = exits_[depth];
  if (!exit.block) {
    exit.block = builder_.new_block();
    builder_.move_to(exit.block);
    exit.message = builder_.phi(builder_.module().pointer_type());
    if (depth == 0) {
      LLVMBuildRet(builder_.get(), exit.message);
    } else {
      free_allocation(exit.allocation);
      BasicBlock outer = exit_from(exit.block, exit.message, depth - 1);
      builder_.move_to(exit.block);
      builder_.jump(outer);
    }
  }
  add_incoming(exit.message, message, source);
  return exit.block;
}

} // namespace tirade::codegen
