#include "compiler/script/python/lexer.h"

#include <fmt/core.h>

namespace tirade::script {
namespace {

constexpr size_t kMaxTokens = size_t{1} << 23;
constexpr size_t kMaxIndents = 256;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool continues_word(char c) {
  return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

bool is_quote(char c) { return c == '"' || c == '\''; }

} // namespace

Lexer::Lexer(std::string_view text, uint32_t first_line) : text_(text), line_(first_line) {
  if (text_.starts_with("\xEF\xBB\xBF")) {
    position_ = 3;
  }
}

void Lexer::advance() {
  if (at_line_end()) {
    position_ += at() == '\r' && at(1) == '\n' ? 2 : 1;
    ++line_;
    column_ = 1;
  } else if (!at_end()) {
    ++position_;
    // Columns count characters, not the bytes of their UTF-8.
    column_ += (at() & 0xC0) == 0x80 ? 0 : 1;
  }
}

void Lexer::skip_blanks() {
  while (!at_end()) {
    if (at() == '#') {
      while (!at_end() && !at_line_end()) {
        advance();
      }
    } else if (at() == '\\' && (at(1) == '\n' || at(1) == '\r')) {
      advance();
      advance();
    } else if (at() == ' ' || at() == '\t' || at() == '\f' ||
               (at_line_end() && !brackets_.empty())) {
      advance();
    } else {
      return;
    }
  }
}

void Lexer::begin_line() {
  size_t width = 0;
  do {
    if (at_line_end()) {
      advance();
    }
    for (width = 0; at() == ' ' || at() == '\t'; advance()) {
      width = at() == ' ' ? width + 1 : width / 8 * 8 + 8;
    }
    skip_blanks();
  } while (at_line_end());
  if (indents_.empty()) {
    indents_.push_back(width);
  }
  width = at_end() ? indents_.front() : width;
  if (width > indents_.back()) {
    indents_.push_back(width);
    pending_indents_ = 1;
  }
  for (; width < indents_.back() && indents_.size() > 1; indents_.pop_back()) {
    --pending_indents_;
  }
  if (width != indents_.back()) {
    throw ir::InputError("the indentation matches no outer level", here());
  }
  if (indents_.size() > kMaxIndents) {
    throw ir::InputError(fmt::format("more than {} levels of indentation", kMaxIndents), here());
  }
}

Token Lexer::next() {
  if (at_line_start_) {
    begin_line();
    at_line_start_ = at_end();
  }
  if (pending_indents_ != 0) {
    const bool deeper = pending_indents_ > 0;
    pending_indents_ += deeper ? -1 : 1;
    return {deeper ? TokenKind::Indent : TokenKind::Dedent, {}, here()};
  }
  if (at_line_start_) {
    return {TokenKind::End, {}, here()};
  }
  if (++tokens_ > kMaxTokens) {
    throw ir::InputError(fmt::format("the script has more than {} tokens", kMaxTokens), here());
  }
  skip_blanks();
  const ir::Span span = here();
  const size_t start = position_;
  const TokenKind kind = scan();
  return {kind, text_.substr(start, position_ - start), span};
}

TokenKind Lexer::scan() {
  if (at_end() && !brackets_.empty()) {
    throw ir::InputError(fmt::format("'{}' is never closed", brackets_.back().text),
                         brackets_.back().span);
  }
  if (at_end() || at_line_end()) {
    at_line_start_ = true;
    return TokenKind::Newline;
  }
  if (is_digit(at()) || (at() == '.' && is_digit(at(1)))) {
    scan_number();
    return TokenKind::Number;
  }
  const size_t start = position_;
  while (continues_word(at())) {
    advance();
  }
  const std::string_view word = text_.substr(start, position_ - start);
  if (is_quote(at()) && word.size() <= 2 &&
      word.find_first_not_of("rRbBuUfF") == std::string_view::npos) {
    scan_string();
    return TokenKind::String;
  }
  if (word.empty()) {
    scan_symbol();
    return TokenKind::Symbol;
  }
  return TokenKind::Word;
}

void Lexer::scan_number() {
  const bool hexadecimal = at() == '0' && (at(1) | 0x20) == 'x';
  for (bool has_point = false; continues_word(at()) || (at() == '.' && !has_point); advance()) {
    has_point = has_point || at() == '.';
    if (!hexadecimal && (at() | 0x20) == 'e' && (at(1) == '+' || at(1) == '-')) {
      advance();
    }
  }
}

void Lexer::scan_string() {
  const ir::Span start = here();
  const size_t marks = at(1) == at() && at(2) == at() ? 3 : 1;
  const std::string_view quotes = text_.substr(position_, marks);
  const auto skip_quotes = [&] {
    for (size_t mark = 0; mark < marks; ++mark) {
      advance();
    }
  };
  for (skip_quotes(); !text_.substr(position_).starts_with(quotes); advance()) {
    if (at_end() || (marks == 1 && at_line_end())) {
      throw ir::InputError("the string is never closed", start);
    }
    if (at() == '\\') {
      advance();
    }
  }
  skip_quotes();
}

void Lexer::scan_symbol() {
  const char first = at();
  const auto among = [first](std::string_view symbols) { return symbols.contains(first); };
  size_t length = 1;
  if (among("([{")) {
    brackets_.push_back({TokenKind::Symbol, text_.substr(position_, 1), here()});
  } else if (among(")]}")) {
    if (brackets_.empty()) {
      throw ir::InputError(fmt::format("'{}' closes nothing", first), here());
    }
    brackets_.pop_back();
  } else if (first == '.') {
    length = at(1) == '.' && at(2) == '.' ? 3 : 1;
  } else if (first == '-' && at(1) == '>') {
    length = 2;
  } else if (among("+-*/%&|^<>=!@:")) {
    length = among("*/<>") && at(1) == first ? 2 : 1;
    length += at(length) == '=' ? 1 : 0;
  } else if (!among(",;~")) {
    throw ir::InputError(first > ' ' && first < 127
                             ? fmt::format("unexpected character '{}'", first)
                             : fmt::format("unexpected byte 0x{:02x}", static_cast<int>(first)),
                         here());
  }
  position_ += length;
  column_ += length;
}

} // namespace tirade::script
