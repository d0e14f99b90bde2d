#pragma once

#include "compiler/ir/error.h"

#include <vector>

namespace tirade::script {

enum class TokenKind : uint8_t { Word, Number, String, Symbol, Newline, Indent, Dedent, End };

struct Token {
  TokenKind kind = TokenKind::End;
  /// As written; a string has its prefix and its quotes.
  std::string_view text = {};
  ir::Span span = {};
};

/// Python's tokens, one at a time. The first line's indentation counts as none, since pasted code
/// is often indented as a whole.
class Lexer {
public:
  Lexer(std::string_view text, uint32_t first_line);
  Token next();

private:
  char at(size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  bool at_end() const { return position_ >= text_.size(); }
  bool at_line_end() const { return at() == '\n' || at() == '\r'; }
  ir::Span here() const { return {line_, column_}; }
  void advance();
  void skip_blanks();
  void begin_line();
  TokenKind scan();
  void scan_number();
  void scan_string();
  void scan_symbol();

  std::string_view text_;
  size_t position_ = 0;
  uint32_t line_;
  uint32_t column_ = 1;
  size_t tokens_ = 0;
  bool at_line_start_ = true;
  std::vector<size_t> indents_;
  int pending_indents_ = 0; ///< Negative for dedents.
  std::vector<Token> brackets_;
};

} // namespace tirade::script
