#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tirade::ir {

/// A place in a script, counted from 1. Line 0 marks a node that no text gave.
struct Span {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// The input is at fault: it is malformed or ill-formed.
class InputError : public std::runtime_error {
public:
  explicit InputError(const std::string& message, Span where = {})
      : std::runtime_error(message), span(where) {}
  Span span;
};

/// The input may be fine, but the construct that the message names is declined.
class Unsupported : public std::runtime_error {
public:
  explicit Unsupported(const std::string& message, Span where = {})
      : std::runtime_error(message), span(where) {}
  Span span;
};

/// An invariant of ours is broken. `check` is a stable identifier, so it can serve as a signature.
class InternalError : public std::logic_error {
public:
  explicit InternalError(std::string_view id, const std::string& detail = {})
      : std::logic_error(std::string(id) + (detail.empty() ? "" : ": " + detail)), check(id) {}
  std::string check;
};

/// An assertion that stays on in release builds.
inline void ensure(bool condition, std::string_view check) {
  if (!condition) [[unlikely]] {
    throw InternalError(check);
  }
}

} // namespace tirade::ir
