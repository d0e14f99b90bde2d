#pragma once

#include <string>
#include <string_view>
#include <vector>

// Python's spelling of strings, names and numbers. Whatever goes in comes out as text, never code.
namespace tirade::script {

/// A string literal, in ASCII, that is also one in TOML and can stand inside `'''` quotes.
std::string quote(std::string_view text);

/// The value of the text between a string literal's quotes.
std::string unescape(std::string_view body, bool raw);

/// The text as `#` lines.
std::string comment_lines(std::string_view text);

bool is_keyword(std::string_view word);

/// The nearest valid identifier: the text itself if it is one, and not a keyword.
std::string to_identifier(std::string_view text);

/// The shortest float literal that reads back as this finite value.
std::string real_literal(double value);

/// The lines, one level deeper.
std::string indented(std::string_view lines);

std::string join(const std::vector<std::string>& items, std::string_view separator = ", ");

/// `(a, b)`, `(a,)` or `()`.
std::string tuple_literal(const std::vector<std::string>& items);

} // namespace tirade::script
