#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace tirade::ir {

/// An interned string. Order and hash depend on the text alone, never on an address.
class Name {
public:
  Name() = default;
  Name(std::string_view text);
  Name(const char* text) : Name(std::string_view(text)) {}
  Name(const std::string& text) : Name(std::string_view(text)) {}

  std::string_view text() const { return entry_ ? entry_->text : std::string_view(); }
  std::string string() const { return std::string(text()); }
  uint64_t hash() const { return entry_ ? entry_->hash : 0; }
  bool empty() const { return entry_ == nullptr; }

  bool operator==(const Name&) const = default;
  std::strong_ordering operator<=>(const Name& other) const { return text() <=> other.text(); }

private:
  struct Entry {
    std::string text;
    uint64_t hash;
  };
  const Entry* entry_ = nullptr;
};

} // namespace tirade::ir

template <> struct std::hash<tirade::ir::Name> {
  size_t operator()(tirade::ir::Name name) const noexcept { return name.hash(); }
};
