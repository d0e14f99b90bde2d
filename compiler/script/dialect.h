#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tirade::script {

/// The TVM releases whose spelling of scripts we write. The reader takes all of them.
enum class Dialect : uint8_t { Tvm19, Tvm25, Tvm26, Tvm27 };

inline constexpr Dialect kDialects[] = {Dialect::Tvm19, Dialect::Tvm25, Dialect::Tvm26,
                                        Dialect::Tvm27};
inline constexpr Dialect kNewestDialect = Dialect::Tvm27;

/// Such as "0.27".
std::string_view release_name(Dialect dialect);

/// The dialect for a version such as "0.19" or "0.27.0.post1": the newest that is no newer, and
/// the oldest for anything before it. Empty if the text is not a version.
std::optional<Dialect> dialect_for(std::string_view version);

} // namespace tirade::script
