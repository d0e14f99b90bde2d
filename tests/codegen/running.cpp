#include "tests/codegen/running.h"

#include <cstring>
#include <deque>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tirade::codegen::testing {
namespace {

class GuardedCopy {
public:
  explicit GuardedCopy(std::span<std::byte> original) : original_(original) {
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t usable = (original.size() / page + 1) * page;
    size_ = usable + page;
    mapping_ = static_cast<std::byte*>(
        mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ir::ensure(mprotect(mapping_ + usable, page, PROT_NONE) == 0, "test-guard-page");
    data_ = mapping_ + usable - original.size();
    std::ranges::copy(original, data_);
  }
  ~GuardedCopy() {
    std::copy_n(data_, original_.size(), original_.begin());
    munmap(mapping_, size_);
  }
  GuardedCopy(const GuardedCopy&) = delete;
  GuardedCopy& operator=(const GuardedCopy&) = delete;

  void* data() const { return data_; }

private:
  std::span<std::byte> original_;
  std::byte* mapping_;
  std::byte* data_;
  size_t size_;
};

} // namespace

std::vector<ir::Recipe> every_setting() {
  return {{.llvm_opt_level = 0},
          {.llvm_opt_level = 3},
          {.llvm_opt_level = 0, .mcpu = "native"},
          {.llvm_opt_level = 3, .mcpu = "native"}};
}

std::string describe(const ir::Recipe& recipe) {
  return fmt::format("level {}, CPU '{}'", recipe.llvm_opt_level.value_or(3), recipe.mcpu);
}

std::optional<std::string> run_guarded(const Kernel& kernel, ir::Arguments& arguments) {
  std::deque<GuardedCopy> copies;
  std::vector<Argument> passed;
  for (ir::Tensor& tensor : arguments) {
    passed.push_back({copies.emplace_back(tensor.bytes()).data(), tensor.type(), tensor.shape()});
  }
  return kernel.run(passed);
}

ir::Node elementwise(const std::vector<ir::Type>& inputs, int64_t count, int lanes,
                     const std::function<ir::Node(const ir::Nodes&)>& compute) {
  const ir::Node i = ir::variable("i");
  const ir::Node index = lanes == 1 ? i : ir::ramp(i * lanes, ir::int32(1), lanes);
  ir::Function function;
  const auto add_buffer = [&](const std::string& name, ir::Type type) {
    ir::Node buffer = ir::buffer_ref(name, type);
    function.params.push_back(ir::Buffer{buffer, {ir::int32(count)}}.node());
    return buffer;
  };
  ir::Nodes operands;
  for (const ir::Type type : inputs) {
    operands.push_back(ir::load(add_buffer(fmt::format("In{}", operands.size()), type), {index}));
  }
  const ir::Node result = compute(operands);
  const ir::Node body = ir::store(add_buffer("Out", result.type().element()), {index}, result);
  function.body = ir::Loop{.variable = i, .stop = ir::int32(count / lanes), .body = body}.node();
  return function.node();
}

} // namespace tirade::codegen::testing
