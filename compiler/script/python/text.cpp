#include "compiler/script/python/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace tirade::script {
namespace {

/// Removes the first character. A byte that starts no valid UTF-8 counts as U+FFFD.
char32_t take_character(std::string_view& text) {
  const auto first = static_cast<uint8_t>(text.front());
  const size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC2 ? 2 : 1;
  char32_t code = length == 1 ? first : first & (0x7F >> length);
  bool valid = first < 0x80 || (length > 1 && length <= text.size() && first < 0xF5);
  for (size_t index = 1; valid && index < length; ++index) {
    valid = (text[index] & 0xC0) == 0x80;
    code = code << 6 | (text[index] & 0x3F);
  }
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  valid = valid && code >= kLeast[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  text.remove_prefix(valid ? length : 1);
  return valid ? code : 0xFFFD;
}

void append_character(std::string& text, char32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xFF80 >> more) | code >> (6 * more));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

/// Beyond ASCII, the common alphabets whose letters Python's normalization leaves alone.
bool is_letter(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kLetters[] = {
      {'A', 'Z'},       {'a', 'z'},       {'_', '_'},      {0xC0, 0xD6},   {0xD8, 0xF6},
      {0xF8, 0x131},    {0x391, 0x3A1},   {0x3A3, 0x3CE},  {0x400, 0x481}, {0x3041, 0x3096},
      {0x30A1, 0x30FA}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}};
  return std::ranges::any_of(
      kLetters, [code](const auto& range) { return code >= range.first && code <= range.second; });
}

/// Removes the escape that follows a backslash, and appends its value.
void take_escape(std::string_view& body, std::string& value) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"";
  constexpr std::string_view kValues = "\a\b\f\n\r\t\v\\'\"";
  const char letter = body.front();
  if (const size_t found = kLetters.find(letter); found != std::string_view::npos) {
    value += kValues[found];
    body.remove_prefix(1);
    return;
  }
  if (letter == '\n' || letter == '\r') {
    body.remove_prefix(body.starts_with("\r\n") ? 2 : 1);
    return;
  }
  const size_t hex_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  const std::string_view digits = hex_digits > 0 ? body.substr(1, hex_digits) : body.substr(0, 3);
  uint32_t code = 0;
  const auto parsed =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, hex_digits > 0 ? 16 : 8);
  if (parsed.ec != std::errc() || code > 0x10FFFF) {
    value += '\\';
    return;
  }
  append_character(value, code);
  body.remove_prefix(parsed.ptr - body.data());
}

} // namespace

std::string quote(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    const auto code = static_cast<uint32_t>(take_character(text));
    if (code == '"' || code == '\\') {
      literal += {'\\', static_cast<char>(code)};
    } else if (code == '\n') {
      literal += "\\n";
    } else if (code >= ' ' && code < 127 && !(code == '\'' && literal.ends_with('\''))) {
      literal += static_cast<char>(code);
    } else {
      literal += code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return literal + '"';
}

std::string unescape(std::string_view body, bool raw) {
  std::string value;
  while (!body.empty()) {
    const char next = body.front();
    body.remove_prefix(1);
    if (next == '\\' && !raw && !body.empty()) {
      take_escape(body, value);
    } else if (next != '\r' || !body.starts_with('\n')) {
      value += next;
    }
  }
  // Only valid text can be printed so that it reads back the same.
  std::string valid;
  for (std::string_view rest = value; !rest.empty();) {
    append_character(valid, take_character(rest));
  }
  return valid;
}

std::string comment_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    std::string line;
    while (!text.empty()) {
      const char32_t code = take_character(text);
      if (code == '\n') {
        break;
      }
      append_character(line, code < ' ' || code == 127 ? ' ' : code);
    }
    // Python would obey `coding: x`, and `///` would open a PEP 723 block.
    for (const std::string_view marker : {"coding:", "coding=", "///"}) {
      for (size_t at = line.find(marker); at != std::string::npos; at = line.find(marker, at)) {
        line.insert(at + marker.size() - 1, " ");
      }
    }
    lines += line.empty() ? "#\n" : "# " + line + "\n";
  }
  return lines;
}

bool is_keyword(std::string_view word) {
  constexpr std::string_view kKeywords[] = {
      "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
      "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
      "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
      "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
  return std::ranges::binary_search(kKeywords, word);
}

std::string to_identifier(std::string_view text) {
  std::string identifier;
  while (!text.empty()) {
    const char32_t code = take_character(text);
    const bool digit = code >= '0' && code <= '9';
    identifier += digit && identifier.empty() ? "_" : "";
    append_character(identifier, digit || is_letter(code) ? code : '_');
  }
  const bool reserved = identifier.empty() || is_keyword(identifier) || identifier == "__debug__";
  return reserved ? identifier + '_' : identifier;
}

std::string real_literal(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string indented(std::string_view lines) {
  std::string text;
  for (const char next : lines) {
    text += (text.empty() || text.back() == '\n') && next != '\n' ? "    " : "";
    text += next;
  }
  return text;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    text += &item == items.data() ? "" : separator;
    text += item;
  }
  return text;
}

std::string tuple_literal(const std::vector<std::string>& items) {
  return "(" + join(items) + (items.size() == 1 ? ",)" : ")");
}

} // namespace tirade::script
