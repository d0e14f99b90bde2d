#include "fuzz/generators/choices.h"

#include "compiler/ir/error.h"
#include "compiler/ir/hash.h"

#include <numeric>

namespace tirade::fuzz {

uint64_t Choices::below(uint64_t count) {
  ir::ensure(count > 0, "choices-empty");
  if (!from_bytes_) {
    state_ += 0x9e3779b97f4a7c15;
    return ir::mix_hash(0, state_) % count;
  }
  // Taking no more bytes than the choice needs keeps a mutation of one byte local.
  uint64_t value = 0;
  for (uint64_t rest = count - 1; rest > 0 && !bytes_.empty(); rest >>= 8) {
    value = (value << 8) | bytes_.front();
    bytes_ = bytes_.subspan(1);
  }
  return value % count;
}

int64_t Choices::between(int64_t first, int64_t last) {
  const auto start = static_cast<uint64_t>(first);
  return static_cast<int64_t>(start + below(static_cast<uint64_t>(last) - start + 1));
}

size_t Choices::weighted(std::span<const int> weights) {
  auto rest = static_cast<int>(below(std::reduce(weights.begin(), weights.end())));
  size_t position = 0;
  for (; rest >= weights[position]; ++position) {
    rest -= weights[position];
  }
  return position;
}

} // namespace tirade::fuzz
