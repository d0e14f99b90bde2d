#pragma once

#include <cstdint>
#include <string_view>

namespace tirade::oracles {

enum class Verdict : uint8_t {
  Pass,
  Miscompile,
  Crash,
  Hang,
  Invalid,
  Unsupported,
  Disputed,
  Inconclusive
};

inline constexpr std::string_view kVerdictNames[] = {
    "pass", "miscompile", "crash", "hang", "invalid", "unsupported", "disputed", "inconclusive"};

constexpr std::string_view to_string(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}

constexpr bool is_finding(Verdict verdict) {
  return verdict == Verdict::Miscompile || verdict == Verdict::Crash || verdict == Verdict::Hang;
}

} // namespace tirade::oracles
