#include "compiler/script/python/parser.h"
#include "compiler/script/python/text.h"

#include <bit>
#include <charconv>
#include <cstdlib>
#include <utility>

namespace tirade::script {

Precedence precedence_of(std::string_view symbol) {
  using enum Precedence;
  constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"+", Sum},         {"*", Product},     {"-", Sum},         {"//", Product},
      {"%", Product},     {"/", Product},     {"@", Product},     {"<", Comparison},
      {"<=", Comparison}, {">", Comparison},  {">=", Comparison}, {"==", Comparison},
      {"!=", Comparison}, {"in", Comparison}, {"is", Comparison}, {"not", Comparison},
      {"and", And},       {"or", Or},         {"|", BitOr},       {"^", BitXor},
      {"&", BitAnd},      {"<<", Shift},      {">>", Shift},      {"**", Power}};
  for (const auto& [text, level] : kOperators) {
    if (text == symbol) {
      return level;
    }
  }
  return Lowest;
}

bool Parser::at_expression() const {
  if (at(TokenKind::Word)) {
    return !is_keyword(token_.text) || at("not") || at("lambda") || at("None") || at("True") ||
           at("False") || at("await") || at("yield");
  }
  return at(TokenKind::Number) || at(TokenKind::String) || at("(") || at("[") || at("{") ||
         at("-") || at("+") || at("~") || at("*") || at("...");
}

/// One expression, or a tuple without parentheses.
Syntax Parser::expressions(Precedence lowest) {
  const auto next = [&] {
    return lowest == Precedence::Lowest || at("*") ? item() : operation(lowest);
  };
  Syntax result = next();
  if (at(",")) {
    wrap(result, Form::Tuple, result.span);
    while (accept(",") && at_expression()) {
      add(result, next());
    }
  }
  return result;
}

Syntax Parser::item() {
  if (!at("*") && !at("**")) {
    return expression();
  }
  Syntax starred = begin(at("*") ? Form::Star : Form::DoubleStar);
  take();
  add(starred, operation(Precedence::BitOr));
  return starred;
}

Syntax Parser::expression() {
  Syntax result = operation(Precedence::Or);
  if (at("if")) {
    const Descent descent(*this);
    wrap(result, Form::Conditional, take().span);
    add(result, operation(Precedence::Or));
    expect("else");
    add(result, expression());
    std::swap(result.parts[0], result.parts[1]);
  } else if (at(":=")) {
    const Descent descent(*this);
    wrap(result, Form::Alias, take().span);
    add(result, expression());
    std::swap(result.parts[0], result.parts[1]);
  }
  return result;
}

Syntax Parser::operation(Precedence lowest) {
  const Descent descent(*this);
  Syntax result = prefixed();
  for (Precedence level{}; (level = precedence_of(token_.text)) >= lowest;) {
    if (level == Precedence::Comparison) {
      comparisons(result);
      continue;
    }
    wrap(result, level <= Precedence::And ? Form::Logical : Form::Binary, token_.span, token_.text);
    take();
    add(result, operation(level == Precedence::Power ? Precedence::Sign : tighter(level)));
  }
  return result;
}

void Parser::comparisons(Syntax& first) {
  wrap(first, Form::Comparison, token_.span);
  while (precedence_of(token_.text) == Precedence::Comparison) {
    Syntax link = begin(Form::Unary, token_.text);
    const std::string_view symbol = take().text;
    if (symbol == "not") {
      expect("in");
      link.name = "not in";
    } else if (symbol == "is" && accept("not")) {
      link.name = "is not";
    }
    add(link, operation(Precedence::BitOr));
    add(first, std::move(link));
  }
}

Syntax Parser::prefixed() {
  const bool is_sign = at("-") || at("+") || at("~");
  const bool is_prefix = is_sign || at("not");
  Syntax result = is_prefix ? begin(Form::Unary, token_.text) : atom();
  if (is_prefix) {
    take();
    add(result, operation(is_sign ? Precedence::Sign : Precedence::Not));
  } else {
    trailers(result);
  }
  return result;
}

Syntax Parser::atom() {
  if (!at_expression() || at("*")) {
    unexpected("an expression");
  }
  switch (token_.kind) {
  case TokenKind::Number: return number();
  case TokenKind::String: return strings();
  default: return at(TokenKind::Word) || at("...") ? word() : collection();
  }
}

Syntax Parser::word() {
  if (at("lambda")) {
    return lambda();
  }
  Syntax result = begin(Form::Identifier, token_.text);
  const std::string_view text = take().text;
  if (text == "None" || text == "True" || text == "False") {
    result.form = text == "None" ? Form::None : text == "True" ? Form::True : Form::False;
  } else if (text == "...") {
    result.form = Form::Unread;
  } else if (text == "await" || text == "yield") {
    result.form = Form::Unread;
    if (accept("from") || at_expression()) {
      expressions();
    }
  }
  return result;
}

Syntax Parser::number() {
  Syntax result = begin(Form::Integer);
  std::string digits(token_.text);
  std::erase(digits, '_');
  const char radix = digits.size() > 2 && digits[0] == '0' ? digits[1] | 0x20 : '\0';
  const int base = radix == 'x' ? 16 : radix == 'o' ? 8 : radix == 'b' ? 2 : 10;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(&digits[base == 10 ? 0 : 2], end, result.number, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    // An integer past 64 bits is of use only as a float.
    char* stop = nullptr;
    result.form = Form::Real;
    result.number = std::bit_cast<uint64_t>(std::strtod(digits.c_str(), &stop));
    if (stop + 1 == end && (*stop | 0x20) == 'j') {
      result = begin(Form::Unread, "a complex number");
    } else if (stop != end) {
      unexpected("a number");
    }
  }
  take();
  return result;
}

Syntax Parser::strings() {
  Syntax result = begin(Form::String);
  std::string value;
  while (at(TokenKind::String)) {
    const std::string_view text = take().text;
    const std::string_view prefix = text.substr(0, text.find_first_of("'\""));
    const std::string_view quoted = text.substr(prefix.size());
    const size_t marks = quoted.size() >= 6 && quoted[1] == quoted[0] ? 3 : 1;
    value += unescape(quoted.substr(marks, quoted.size() - 2 * marks),
                      prefix.contains('r') || prefix.contains('R'));
    if (prefix.contains('f') || prefix.contains('F')) {
      result.form = Form::Template;
    }
  }
  result.name = value;
  return result;
}

Syntax Parser::lambda() {
  Syntax result = begin(Form::Lambda, "lambda");
  take();
  add(result, parameters(":"));
  add(result, expression());
  return result;
}

/// Whatever stands in parentheses, brackets or braces. A set is read as a list.
Syntax Parser::collection() {
  const std::string_view closing = at("(") ? ")" : at("[") ? "]" : "}";
  Syntax result = begin(closing == ")"   ? Form::Tuple
                        : closing == "]" ? Form::List
                                         : Form::Dictionary);
  take();
  bool has_comma = false;
  while (!accept(closing)) {
    Syntax element = entry();
    const bool is_entry = element.is(Form::DoubleStar) || element.name == ir::Name(":");
    if (result.is(Form::Dictionary) && !(is_entry && !element.parts.empty())) {
      result.form = Form::List;
    }
    if (at("for")) {
      comprehension(element);
      element.name = result.is(Form::Dictionary) ? "dict" : "list";
      expect(closing);
      return element;
    }
    add(result, std::move(element));
    if (!at(closing)) {
      expect(",");
      has_comma = true;
    }
  }
  if (result.is(Form::Tuple) && result.parts.size() == 1 && !has_comma) {
    return std::move(result.parts.front());
  }
  return result;
}

/// An item, `key: value`, or the `value as target` of a `with` statement.
Syntax Parser::entry() {
  Syntax result = item();
  if (at(":") || at("as")) {
    wrap(result, at(":") ? Form::Tuple : Form::Alias, result.span, token_.text);
    take();
    add(result, expression());
  }
  return result;
}

void Parser::comprehension(Syntax& element) {
  wrap(element, Form::Comprehension, element.span);
  while (at("for") || at("if")) {
    // Each clause is evaluated inside those before it.
    ++element.depth;
    if (accept("if")) {
      add(element, operation(Precedence::Or));
      continue;
    }
    Syntax clause = begin(Form::For);
    take();
    add(clause, expressions(Precedence::BitOr));
    expect("in");
    add(clause, operation(Precedence::Or));
    add(element, std::move(clause));
  }
}

void Parser::trailers(Syntax& primary) {
  for (;;) {
    if (accept(".")) {
      wrap(primary, Form::Attribute, primary.span, identifier());
    } else if (accept("(")) {
      wrap(primary, Form::Call, primary.span);
      while (!accept(")")) {
        add(primary, argument());
        if (!at(")")) {
          expect(",");
        }
      }
    } else if (accept("[")) {
      wrap(primary, Form::Subscript, primary.span);
      Syntax index = subscript();
      if (at(",") || index.is(Form::Star)) {
        wrap(index, Form::Tuple, index.span);
      }
      while (accept(",") && !at("]")) {
        add(index, subscript());
      }
      expect("]");
      add(primary, std::move(index));
    } else {
      return;
    }
  }
}

Syntax Parser::argument() {
  Syntax result = item();
  if (result.is(Form::Identifier) && accept("=")) {
    result.form = Form::Keyword;
    add(result, expression());
  } else if (at("for")) {
    comprehension(result);
  }
  return result;
}

Syntax Parser::subscript() {
  Syntax result = at(":") ? begin(Form::Absent) : item();
  if (at(":")) {
    wrap(result, Form::Slice, result.span);
    for (int part = 0; part < 2; ++part) {
      add(result, accept(":") && at_expression() ? expression() : Syntax());
    }
  }
  return result;
}

Syntax Parser::parameters(std::string_view closing) {
  Syntax result = begin(Form::List);
  while (!accept(closing)) {
    const Form star = accept("*") ? Form::Star : accept("**") ? Form::DoubleStar : Form::Absent;
    if (!accept("/") && !(star == Form::Star && at(","))) {
      Syntax parameter = begin(Form::Parameter);
      parameter.name = identifier();
      add(parameter, closing != ":" && accept(":") ? expression() : Syntax());
      add(parameter, accept("=") ? expression() : Syntax());
      if (star != Form::Absent) {
        wrap(parameter, star, parameter.span, parameter.name);
      }
      add(result, std::move(parameter));
    }
    if (!at(closing)) {
      expect(",");
    }
  }
  return result;
}

} // namespace tirade::script
