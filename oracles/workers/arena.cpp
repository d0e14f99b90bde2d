#include "oracles/workers/arena.h"

#include <algorithm>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace tirade::oracles {
namespace {

constexpr size_t kAlignment = 64;
constexpr std::byte kCanary{0xa5};

size_t page_bytes() { return getpagesize(); }

size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

size_t page_start(size_t offset) { return offset - offset % page_bytes(); }

} // namespace

Mapping::Mapping(int file, size_t bytes)
    : data_(static_cast<std::byte*>(
          mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0))),
      bytes_(bytes) {
  if (data_ == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map shared memory");
  }
}

Mapping::~Mapping() { munmap(data_, bytes_); }

ArenaLayout::ArenaLayout() : bytes_(page_bytes()), guards_{0} {}

size_t ArenaLayout::place(const ir::Tensor& tensor) {
  const size_t padded = round_up(tensor.bytes().size(), kAlignment);
  const size_t guard = bytes_ + round_up(padded, page_bytes());
  guards_.push_back(guard);
  bytes_ = guard + page_bytes();
  return guard - padded;
}

void write_argument(std::byte* arena, size_t offset, const ir::Tensor& tensor) {
  std::fill(arena + page_start(offset), arena + offset, kCanary);
  std::byte* end = std::ranges::copy(tensor.bytes(), arena + offset).out;
  std::fill(end, arena + offset + round_up(tensor.bytes().size(), kAlignment), kCanary);
}

bool read_argument(const std::byte* arena, size_t offset, ir::Tensor& tensor) {
  const size_t size = tensor.bytes().size();
  const std::byte* start = arena + offset;
  std::copy_n(start, size, tensor.bytes().begin());
  const auto is_canary = [](std::byte value) { return value == kCanary; };
  return std::all_of(arena + page_start(offset), start, is_canary) &&
         std::all_of(start + size, start + round_up(size, kAlignment), is_canary);
}

} // namespace tirade::oracles
