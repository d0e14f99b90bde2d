#include "compiler/runtime/parallel.h"
#include "tests/codegen/running.h"

#include <gmock/gmock.h>
#include <malloc.h>

namespace tirade::codegen::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

ir::Node doubling(int lanes = 1) {
  return elementwise({ir::kInt32}, 16, lanes, [](const ir::Nodes& in) { return in[0] * 2; });
}

ir::Tensor integers(const std::vector<int64_t>& values, ir::Type type = ir::kInt32) {
  ir::Tensor tensor(type, {std::ssize(values)});
  for (size_t index = 0; index < values.size(); ++index) {
    tensor.set_integer(index, values[index]);
  }
  return tensor;
}

std::optional<std::string> run_on(const Kernel& kernel, ir::Arguments arguments) {
  return run_guarded(kernel, arguments);
}

size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Kernel, ChecksItsArguments) {
  const ir::Node n = ir::variable("n", ir::kInt8);
  const auto buffer = [](const char* name, ir::Type type, ir::Nodes shape) {
    return ir::Buffer{ir::buffer_ref(name, type), std::move(shape)}.node();
  };
  const ir::Nodes params = {buffer("Half", ir::kInt32, {ir::floordiv(n, 2)}),
                            buffer("Square", ir::kInt32.with_lanes(4), {n, n})};
  const Kernel kernel(ir::Function{.params = params}.node(), {.llvm_opt_level = 0});
  const ir::Tensor half(ir::kInt32, {2});
  const auto square = [](const std::vector<int64_t>& shape) {
    return ir::Tensor(ir::kInt32, shape);
  };

  EXPECT_EQ(run_on(kernel, {half, square({5, 5, 4})}), std::nullopt);
  EXPECT_EQ(run_on(kernel, {half}), "expected 2 arguments, got 1");
  EXPECT_EQ(run_on(kernel, {ir::Tensor(ir::kUInt32, {2}), square({5, 5, 4})}),
            "Half: expected int32, got uint32");
  EXPECT_EQ(run_on(kernel, {half, square({5, 5})}), "Square: expected 3 dimensions, got 2");
  EXPECT_EQ(run_on(kernel, {half, square({5, 4, 4})}),
            "Square: expected extent 5 in dimension 1, got 4");
  EXPECT_EQ(run_on(kernel, {half, square({5, 5, 2})}),
            "Square: expected extent 4 in dimension 2, got 2");
  EXPECT_EQ(run_on(kernel, {half, square({6, 6, 4})}),
            "Half: expected extent 3 in dimension 0, got 2");
  EXPECT_EQ(run_on(kernel, {half, square({128, 128, 4})}), "n: the extent 128 does not fit int8");
}

/// Allocates `Sizes[0]` and `Sizes[1]` bytes, and then asserts that they differ.
ir::Node allocating() {
  const ir::Node sizes = ir::buffer_ref("Sizes", ir::kInt64);
  const auto size = [&](int index) { return ir::load(sizes, {ir::int32(index)}); };
  const ir::Node body = ir::seq({ir::allocate({ir::buffer_ref("First", ir::kInt8), {size(0)}}),
                                 ir::allocate({ir::buffer_ref("Second", ir::kInt8), {size(1)}}),
                                 ir::assertion(ir::ne(size(0), size(1)), "100% \"equal\"")});
  return ir::Function{.params = {ir::Buffer{sizes, {ir::int32(2)}}.node()}, .body = body}.node();
}

TEST(Kernel, AFailureFreesWhatWasAllocated) {
  const Kernel kernel(allocating(), {.llvm_opt_level = 0});
  constexpr int64_t kLarge = 1 << 20;
  const size_t before = heap_in_use();
  EXPECT_EQ(run_on(kernel, {integers({kLarge, 0}, ir::kInt64)}), std::nullopt);
  EXPECT_EQ(run_on(kernel, {integers({kLarge, kLarge}, ir::kInt64)}), "100% \"equal\"");
  EXPECT_EQ(run_on(kernel, {integers({kLarge, -1}, ir::kInt64)}), "cannot allocate Second");
  EXPECT_LT(heap_in_use(), before + kLarge);
}

TEST(Kernel, AParallelLoopReportsItsEarliestFailure) {
  const ir::Node i = ir::variable("i");
  const ir::Node body =
      ir::seq({ir::assertion(ir::ne(i, 400), "early"), ir::assertion(ir::lt(i, 500), "late")});
  const ir::Loop loop{
      .variable = i, .stop = ir::int32(1000), .kind = ir::LoopKind::Parallel, .body = body};
  const Kernel kernel(ir::Function{.body = loop.node()}.node(), {});
  for (const int threads : {1, 2, 0}) {
    runtime::set_thread_count(threads);
    EXPECT_EQ(kernel.run({}), "early");
  }
}

TEST(Kernel, LeavesNothingBehind) {
  const auto build_many = [](int first) {
    for (int number = first; number < first + 200; ++number) {
      ir::Function function = ir::Function::of(elementwise(
          {ir::kInt32}, 16, 1, [number](const ir::Nodes& in) { return in[0] * number; }));
      const Kernel kernel(function.node(), {.llvm_opt_level = number % 20 == 0 ? 3 : 0});
    }
  };
  build_many(0);
  // A table may grow in one round; a leak would show in all.
  int64_t least_growth = INT64_MAX;
  for (const int first : {200, 400, 600}) {
    const auto before = static_cast<int64_t>(heap_in_use());
    build_many(first);
    least_growth = std::min(least_growth, static_cast<int64_t>(heap_in_use()) - before);
  }
  EXPECT_LT(least_growth, 16384);
}

TEST(Kernel, RefusesWhatLlvmDoesNotKnow) {
  const auto building = [](const ir::Recipe& recipe) {
    return [=] { Kernel(doubling(), recipe); };
  };
  EXPECT_THAT(building({.mcpu = "haswel"}),
              ThrowsMessage<ir::InputError>(HasSubstr("unknown CPU 'haswel'")));
  EXPECT_THAT(building({.mattr = {"+avx2", "+avx3"}}),
              ThrowsMessage<ir::InputError>(HasSubstr("unknown CPU feature '+avx3'")));
  EXPECT_THAT(building({.mcpu = "i686"}), ThrowsMessage<ir::InputError>(HasSubstr("not x86-64")));
  EXPECT_THAT(building({.mattr = {"-sse"}}),
              ThrowsMessage<ir::InputError>(HasSubstr("not x86-64")));
}

TEST(Kernel, CompilesButDoesNotRunForFeaturesThatTheHostLacks) {
  // No CPU has both.
  const ir::Recipe foreign{.mattr = {"+xop", "+avx512f"}};
  EXPECT_FALSE(host_can_run(foreign));
  EXPECT_TRUE(host_can_run({}));
  EXPECT_TRUE(host_can_run({.mcpu = "native"}));
  const Kernel kernel(doubling(), foreign);
  EXPECT_THROW(kernel.run({}), ir::Unsupported);
}

TEST(Kernel, DeclinesAnUnknownCall) {
  const ir::Node call(ir::Op::Opaque, {}, ir::Name("tvm_storage_sync"), ir::kInt32);
  const ir::Node function = ir::Function{.body = ir::Node(ir::Op::Evaluate, {call})}.node();
  EXPECT_THAT([&] { Kernel(function, {}); },
              ThrowsMessage<ir::Unsupported>(HasSubstr("tvm_storage_sync")));
}

TEST(Emit, UsesTheVectorRegistersOfTheCpu) {
  const auto assembly = [](const char* cpu) {
    return emit(doubling(16), {.mcpu = cpu}, Artifact::Assembly);
  };
  EXPECT_THAT(assembly(""), HasSubstr("%xmm"));
  EXPECT_THAT(assembly("haswell"), HasSubstr("%ymm"));
  EXPECT_THAT(assembly("skylake-avx512"), HasSubstr("%zmm"));
  EXPECT_THAT(emit(doubling(16), {.llvm_opt_level = 0}, Artifact::LlvmIr),
              HasSubstr("load <16 x i32>"));
}

} // namespace
} // namespace tirade::codegen::testing
