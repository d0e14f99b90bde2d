#include "compiler/script/python/parser.h"
#include "compiler/script/python/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace tirade::script {
namespace {

[[noreturn]] void too_deep(ir::Span span) {
  throw ir::InputError(fmt::format("the code nests more than {} levels deep", kMaxDepth), span);
}

} // namespace

Parser::Descent::Descent(Parser& parser) : parser_(parser) {
  if (++parser.depth_ > kMaxDepth) {
    too_deep(parser.token_.span);
  }
}

Token Parser::take() { return std::exchange(token_, lexer_.next()); }

bool Parser::accept(std::string_view text) {
  const bool found = at(text);
  if (found) {
    take();
  }
  return found;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) {
    unexpected(fmt::format("'{}'", text));
  }
}

void Parser::unexpected(std::string_view wanted) const {
  const std::string found = at(TokenKind::Newline)  ? "the end of the line"
                            : at(TokenKind::End)    ? "the end of the file"
                            : at(TokenKind::Indent) ? "more indentation"
                            : at(TokenKind::Dedent) ? "less indentation"
                            : at(TokenKind::String) ? "a string"
                                                    : quote(token_.text.substr(0, 40));
  throw ir::InputError(fmt::format("expected {}, found {}", wanted, found), token_.span);
}

ir::Name Parser::identifier() {
  if (!at(TokenKind::Word) || is_keyword(token_.text)) {
    unexpected("a name");
  }
  return take().text;
}

void Parser::add(Syntax& parent, Syntax&& part) {
  parent.depth = std::max(parent.depth, part.depth + 1);
  if (parent.depth > kMaxDepth) {
    too_deep(parent.span);
  }
  parent.parts.push_back(std::move(part));
}

void Parser::wrap(Syntax& node, Form form, ir::Span span, ir::Name name) {
  Syntax parent{form, 1, span, name};
  parent.parts.reserve(2);
  add(parent, std::move(node));
  node = std::move(parent);
}

Syntax Parser::module() {
  Syntax block = begin(Form::Block);
  while (!at(TokenKind::End)) {
    statement(block);
  }
  return block;
}

Syntax Parser::lone_expression() {
  Syntax result = expressions();
  if (at(TokenKind::Newline)) {
    take();
  }
  if (!at(TokenKind::End)) {
    unexpected("the end of the expression");
  }
  return result;
}

void Parser::statement(Syntax& block) {
  accept("async");
  if (at("if")) {
    add(block, conditional());
  } else if (at("for") || at("while")) {
    add(block, loop());
  } else if (at("with")) {
    add(block, with());
  } else if (at("try")) {
    add(block, attempt());
  } else if (at("@") || at("def") || at("class")) {
    add(block, definition());
  } else {
    simple_statements(block);
  }
}

void Parser::simple_statements(Syntax& block) {
  do {
    add(block, simple_statement());
  } while (accept(";") && !at(TokenKind::Newline));
  if (!at(TokenKind::Newline)) {
    unexpected("the end of the line");
  }
  take();
}

Syntax Parser::simple_statement() {
  if (at("import") || at("from")) {
    return imports();
  }
  constexpr std::pair<std::string_view, Form> kKeywords[] = {
      {"return", Form::Return},     {"assert", Form::Assert}, {"raise", Form::Raise},
      {"break", Form::Break},       {"pass", Form::Pass},     {"del", Form::Pass},
      {"continue", Form::Continue}, {"global", Form::Global}, {"nonlocal", Form::Global}};
  const auto* found = std::ranges::find(kKeywords, token_.text, [](auto row) { return row.first; });
  if (found == std::end(kKeywords)) {
    return assignment();
  }
  Syntax result = begin(found->second, token_.text);
  take();
  if (result.is(Form::Assert)) {
    add(result, expression());
    add(result, accept(",") ? expression() : Syntax());
    return result;
  }
  add(result, at_expression() ? expressions() : Syntax());
  if (result.is(Form::Raise) && accept("from")) {
    expression();
  }
  return result;
}

Syntax Parser::assignment() {
  const ir::Span span = token_.span;
  Syntax result = expressions();
  if (accept(":")) {
    wrap(result, Form::Annotated, span);
    add(result, expression());
    add(result, accept("=") ? expressions() : Syntax());
  } else if (at("=")) {
    wrap(result, Form::Assign, span);
    while (accept("=")) {
      add(result, expressions());
    }
    std::rotate(result.parts.begin(), result.parts.end() - 1, result.parts.end());
  } else if (at(TokenKind::Symbol) && token_.text.ends_with('=')) {
    wrap(result, Form::Update, span, token_.text.substr(0, token_.text.size() - 1));
    take();
    add(result, expressions());
  }
  return result;
}

std::string Parser::dotted_name() {
  std::string path = identifier().string();
  while (accept(".")) {
    path += "." + identifier().string();
  }
  return path;
}

/// A `Block` with an `Import` for each name.
Syntax Parser::imports() {
  Syntax block = begin(Form::Block);
  std::string package;
  if (accept("from")) {
    while (accept(".") || accept("...")) {
      package = "package.";
    }
    package += at("import") ? "" : dotted_name() + ".";
  }
  expect("import");
  const bool enclosed = accept("(");
  while (!accept("*") && !(enclosed && at(")"))) {
    Syntax entry = begin(Form::Import);
    Syntax target = begin(Form::Identifier);
    const std::string path = dotted_name();
    const bool renamed = accept("as");
    const std::string head = path.substr(0, path.find('.'));
    target.name = renamed ? identifier() : head;
    entry.name = package + (renamed ? path : head);
    add(entry, std::move(target));
    add(block, std::move(entry));
    if (!accept(",")) {
      break;
    }
  }
  if (enclosed) {
    expect(")");
  }
  return block;
}

Syntax Parser::suite() {
  expect(":");
  Syntax block = begin(Form::Block);
  if (!at(TokenKind::Newline)) {
    simple_statements(block);
    return block;
  }
  take();
  if (!at(TokenKind::Indent)) {
    unexpected("an indented block");
  }
  for (take(); !at(TokenKind::Dedent);) {
    statement(block);
  }
  take();
  return block;
}

Syntax Parser::optional_suite(std::string_view keyword) {
  return accept(keyword) ? suite() : begin(Form::Block);
}

Syntax Parser::conditional() {
  const Descent descent(*this);
  Syntax result = begin(Form::If);
  take();
  add(result, expression());
  add(result, suite());
  Syntax otherwise = at("elif") ? conditional() : optional_suite("else");
  if (otherwise.is(Form::If)) {
    wrap(otherwise, Form::Block, otherwise.span);
  }
  add(result, std::move(otherwise));
  return result;
}

Syntax Parser::loop() {
  Syntax result = begin(at("for") ? Form::For : Form::While);
  if (take().text == "for") {
    add(result, expressions(Precedence::BitOr));
    expect("in");
  }
  add(result, expressions());
  add(result, suite());
  add(result, optional_suite("else"));
  return result;
}

Syntax Parser::with() {
  Syntax result = begin(Form::With);
  Syntax items = begin(Form::Tuple);
  do {
    take();
    Syntax context = expression();
    if (accept("as")) {
      wrap(context, Form::Alias, context.span);
      add(context, operation(Precedence::BitOr));
    }
    add(items, std::move(context));
  } while (at(","));
  const bool enclosed = items.parts.size() == 1 && items[0].is(Form::Tuple);
  add(result, std::move(enclosed ? items.parts.front() : items));
  add(result, suite());
  return result;
}

Syntax Parser::attempt() {
  Syntax result = begin(Form::Try);
  take();
  add(result, suite());
  while (accept("except")) {
    if (accept("*") || at_expression()) {
      expressions();
    }
    if (accept("as")) {
      identifier();
    }
    suite();
  }
  add(result, optional_suite("else"));
  add(result, optional_suite("finally"));
  return result;
}

Syntax Parser::definition() {
  Syntax decorators = begin(Form::List);
  while (accept("@")) {
    add(decorators, expression());
    if (!at(TokenKind::Newline)) {
      unexpected("the end of the line");
    }
    take();
  }
  accept("async");
  Syntax result = begin(at("class") ? Form::Class : Form::Def);
  if (!accept("class")) {
    expect("def");
  }
  result.name = identifier();
  Syntax type_parameters = accept("[") ? parameters("]") : begin(Form::List);
  if (result.is(Form::Class)) {
    Syntax bases = begin(Form::Identifier);
    trailers(bases);
  } else {
    expect("(");
    add(result, parameters(")"));
    if (accept("->")) {
      expression();
    }
  }
  add(result, suite());
  add(result, std::move(decorators));
  add(result, std::move(type_parameters));
  return result;
}

Syntax parse_module(std::string_view text, uint32_t first_line) {
  return Parser(text, first_line).module();
}

Syntax parse_expression(std::string_view text, uint32_t first_line) {
  return Parser(text, first_line).lone_expression();
}

} // namespace tirade::script
