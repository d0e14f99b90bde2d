#pragma once

#include <cstdint>
#include <string_view>

// Hashes are stored in campaign folders and steer seeded runs, so they must not depend on the
// standard library in use.
namespace tirade::ir {

constexpr uint64_t mix_hash(uint64_t state, uint64_t value) {
  uint64_t mixed = (state ^ (value + 0x9e3779b97f4a7c15 + (state << 6))) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 29)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 32);
}

constexpr uint64_t hash_text(std::string_view text) {
  uint64_t state = text.size();
  for (const char letter : text) {
    state = mix_hash(state, static_cast<unsigned char>(letter));
  }
  return state;
}

} // namespace tirade::ir
