#include "compiler/codegen/unrolling.h"

#include "compiler/ir/walk.h"

#include <algorithm>
#include <llvm-c/DebugInfo.h>

namespace tirade::codegen {
namespace {

/// Sizes count operations on data, one for each 256 bits.
constexpr int64_t kMaxUnrolledSize = 96;
/// Below this, a loop's own counting and branching take a good share of its time.
constexpr int64_t kLeastBodySize = 48;
constexpr int64_t kMaxCopies = 4;
constexpr int64_t kLongSequenceSize = 16;

/// Mathematical functions, and conversions of 16-bit floats.
bool is_long_sequence(const ir::Node& node) {
  const auto is_half = [](ir::Type type) { return type.is_float() && type.bits == 16; };
  return (node.op() >= ir::Op::Exp && node.op() <= ir::Op::Erf) || node.is(ir::Op::Pow) ||
         (node.is(ir::Op::Cast) && (is_half(node.type()) || is_half(node[0].type())));
}

struct Work {
  int64_t size = 0; ///< Past `kMaxUnrolledSize`, only a lower bound.
  bool has_vectors = false;
  bool has_loops = false; ///< Any that stay loops.
};

std::optional<int64_t> unrolled_size(const ir::Loop& loop, const Work& body) {
  const int64_t trips = ir::as_integer(loop.extent()).value_or(kMaxUnrolledSize + 1);
  if (body.has_loops || trips > kMaxUnrolledSize || loop.kind != ir::LoopKind::Serial) {
    return std::nullopt;
  }
  const int64_t size = std::max<int64_t>(trips, 0) * body.size;
  return size <= kMaxUnrolledSize ? std::optional(size) : std::nullopt;
}

/// Scalar integers are left out: they are mostly indices, which unrolling makes constant.
Work work_in(const ir::Node& body) {
  Work work;
  ir::walk(body, [&](const ir::Node& node) {
    if (work.has_loops || node.is(ir::Op::While)) {
      work.has_loops = true;
      return false;
    }
    if (node.is(ir::Op::For)) {
      const ir::Loop loop = ir::Loop::of(node);
      const Work inner = work_in(loop.body);
      const std::optional<int64_t> size = unrolled_size(loop, inner);
      work = {work.size + size.value_or(0), work.has_vectors || inner.has_vectors, !size};
      return false;
    }
    const bool is_access = node.is(ir::Op::Load) || node.is(ir::Op::Store);
    const ir::Type type = node.is(ir::Op::Store) ? ir::Access::of(node).value.type() : node.type();
    const bool computes = !node.operands().empty() && !node.is(ir::Op::Ramp) &&
                          !node.is(ir::Op::Broadcast) &&
                          (type.is_float() || type.is_vector() || ir::is_division(node.op()));
    if (is_access || computes) {
      work.size += (type.bytes() + 31) / 32 * (is_long_sequence(node) ? kLongSequenceSize : 1);
      work.has_vectors |= type.is_vector();
    }
    return true;
  });
  return work;
}

void attach_hint(Module& module, Value back_edge, std::string_view name, int64_t count = 0) {
  LLVMContextRef context = module.context();
  LLVMMetadataRef hint[] = {LLVMMDStringInContext2(context, name.data(), name.size()),
                            LLVMValueAsMetadata(integer_constant(module.type(ir::kInt32), count))};
  // A loop's metadata starts with a reference to itself, which makes it distinct.
  LLVMMetadataRef self = LLVMTemporaryMDNode(context, nullptr, 0);
  LLVMMetadataRef parts[] = {self, LLVMMDNodeInContext2(context, hint, count > 0 ? 2 : 1)};
  LLVMMetadataRef identity = LLVMMDNodeInContext2(context, parts, 2);
  LLVMMetadataReplaceAllUsesWith(self, identity);
  LLVMSetMetadata(back_edge, LLVMGetMDKindIDInContext(context, "llvm.loop", 9),
                  LLVMMetadataAsValue(context, identity));
}

} // namespace

void advise_unrolling(Module& module, Value back_edge, const ir::Loop& loop) {
  const Work body = work_in(loop.body);
  if (unrolled_size(loop, body)) {
    return;
  }
  // What remains of scalar code is for the loop vectorizer, which any hint would restrain.
  if (!body.has_loops && !body.has_vectors) {
    return;
  }
  const int64_t copies = body.has_loops ? 1 : kLeastBodySize / std::max<int64_t>(body.size, 1);
  if (copies < 2) {
    attach_hint(module, back_edge, "llvm.loop.unroll.disable");
  } else {
    attach_hint(module, back_edge, "llvm.loop.unroll.count", copies >= kMaxCopies ? kMaxCopies : 2);
  }
}

} // namespace tirade::codegen
