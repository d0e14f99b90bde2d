#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tirade::ir {

enum class TypeKind : uint8_t { Void, Bool, Int, UInt, Float, BFloat, Handle };

/// A scalar or vector type. Statements, and the parts that they are made of, are `Void`.
struct Type {
  TypeKind kind = TypeKind::Void;
  uint8_t bits = 0;
  uint16_t lanes = 1;

  constexpr bool is_void() const { return kind == TypeKind::Void; }
  constexpr bool is_bool() const { return kind == TypeKind::Bool; }
  constexpr bool is_signed() const { return kind == TypeKind::Int; }
  constexpr bool is_unsigned() const { return kind == TypeKind::UInt; }
  /// Signed or unsigned; bool is not an integer.
  constexpr bool is_integer() const { return is_signed() || is_unsigned(); }
  constexpr bool is_float() const { return kind == TypeKind::Float || kind == TypeKind::BFloat; }
  constexpr bool is_number() const { return is_bool() || is_integer() || is_float(); }
  constexpr bool is_vector() const { return lanes > 1; }

  constexpr Type with_lanes(int64_t count) const {
    return {kind, bits, static_cast<uint16_t>(count)};
  }
  constexpr Type element() const { return with_lanes(1); }
  /// Bytes in memory, over all lanes. A bool takes one.
  constexpr int64_t bytes() const { return int64_t{(bits + 7) / 8} * lanes; }

  constexpr bool operator==(const Type&) const = default;
};

inline constexpr int64_t kMaxLanes = 32767;

inline constexpr Type kVoid{};
inline constexpr Type kHandle{TypeKind::Handle, 64};
inline constexpr Type kBool{TypeKind::Bool, 1};
inline constexpr Type kInt8{TypeKind::Int, 8};
inline constexpr Type kInt16{TypeKind::Int, 16};
inline constexpr Type kInt32{TypeKind::Int, 32};
inline constexpr Type kInt64{TypeKind::Int, 64};
inline constexpr Type kUInt8{TypeKind::UInt, 8};
inline constexpr Type kUInt16{TypeKind::UInt, 16};
inline constexpr Type kUInt32{TypeKind::UInt, 32};
inline constexpr Type kUInt64{TypeKind::UInt, 64};
inline constexpr Type kFloat16{TypeKind::Float, 16};
inline constexpr Type kBFloat16{TypeKind::BFloat, 16};
inline constexpr Type kFloat32{TypeKind::Float, 32};
inline constexpr Type kFloat64{TypeKind::Float, 64};

/// TVM's spelling, such as `int32` or `float16x4`.
std::string to_string(Type type);
std::optional<Type> parse_type(std::string_view text);

} // namespace tirade::ir
