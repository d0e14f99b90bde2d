#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

namespace tirade::fuzz {

/// Where a generator gets its decisions: a seeded stream, or a fuzzer's bytes. Bytes that have run
/// out give zeros, so zero must always be the simplest choice.
class Choices {
public:
  explicit Choices(uint64_t seed) : state_(seed) {}
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes), from_bytes_(true) {}

  /// From 0 to `count - 1`.
  uint64_t below(uint64_t count);
  /// From `first` to `last`, both included.
  int64_t between(int64_t first, int64_t last);
  /// True with that chance; zero gives false.
  bool percent(int chance) { return static_cast<int>(below(100)) >= 100 - chance; }
  /// A position, with chances in proportion to the weights; zero gives the first that has any.
  size_t weighted(std::span<const int> weights);
  size_t weighted(std::initializer_list<int> weights) { return weighted(std::span(weights)); }

  template <class Items> auto pick(const Items& items) { return items[below(std::size(items))]; }
  template <class T> T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

private:
  uint64_t state_ = 0;
  std::span<const uint8_t> bytes_;
  bool from_bytes_ = false;
};

} // namespace tirade::fuzz
