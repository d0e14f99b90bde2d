#pragma once

#include "compiler/script/python/lexer.h"
#include "compiler/script/python/syntax.h"

namespace tirade::script {

/// How tightly Python's operators bind.
enum class Precedence : uint8_t {
  Lowest,
  Or,
  And,
  Not,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Sign,
  Power,
  Atom
};

/// `Lowest` if the symbol is no binary operator.
Precedence precedence_of(std::string_view symbol);

constexpr Precedence tighter(Precedence level) {
  return static_cast<Precedence>(static_cast<int>(level) + 1);
}

/// Recursive descent over Python's grammar, less `match`.
class Parser {
public:
  Parser(std::string_view text, uint32_t first_line)
      : lexer_(text, first_line), token_(lexer_.next()) {}

  Syntax module();
  Syntax lone_expression();

private:
  /// Counts the parser's own recursion while it lives.
  class Descent {
  public:
    explicit Descent(Parser& parser);
    ~Descent() { --parser_.depth_; }

  private:
    Parser& parser_;
  };

  bool at(std::string_view text) const { return token_.text == text; }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void unexpected(std::string_view wanted) const;
  ir::Name identifier();
  /// A node with no parts, at the current token.
  Syntax begin(Form form, ir::Name name = {}) const { return {form, 1, token_.span, name}; }
  static void add(Syntax& parent, Syntax&& part);
  /// Makes `node` the first part of a new node, which takes its place.
  static void wrap(Syntax& node, Form form, ir::Span span, ir::Name name = {});

  // In parse_expression.cpp.
  bool at_expression() const;
  Syntax expressions(Precedence lowest = Precedence::Lowest);
  Syntax expression();
  Syntax item();
  Syntax operation(Precedence lowest);
  void comparisons(Syntax& first);
  Syntax prefixed();
  Syntax atom();
  Syntax word();
  Syntax number();
  Syntax strings();
  Syntax lambda();
  Syntax collection();
  Syntax entry();
  void comprehension(Syntax& element);
  void trailers(Syntax& primary);
  Syntax argument();
  Syntax subscript();
  Syntax parameters(std::string_view closing);

  // In parse_statement.cpp.
  void statement(Syntax& block);
  void simple_statements(Syntax& block);
  Syntax simple_statement();
  Syntax assignment();
  Syntax imports();
  std::string dotted_name();
  Syntax suite();
  Syntax optional_suite(std::string_view keyword);
  Syntax conditional();
  Syntax loop();
  Syntax with();
  Syntax attempt();
  Syntax definition();

  Lexer lexer_;
  Token token_;
  uint32_t depth_ = 0;
};

} // namespace tirade::script
