#pragma once

#include "compiler/ir/error.h"

#include <string>
#include <string_view>

namespace tirade::corpus {

inline constexpr size_t kMaxScriptBytes = size_t{64} << 20;

/// Throws `ir::InputError` if the file cannot be read or is larger than `kMaxScriptBytes`.
std::string read_file(const std::string& path);

/// Creates the folders above it, and replaces the file at once or not at all.
void write_file(const std::string& path, std::string_view content);

/// `file:line:column`, as far as the span is known.
std::string locate(const std::string& path, ir::Span span);

} // namespace tirade::corpus
