#include "compiler/script/python/interpreter.h"
#include "compiler/script/tir/expressions.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::script {
namespace {

template <class Number>
std::optional<bool> compare_numbers(std::string_view symbol, Number a, Number b) {
  return symbol == "<"    ? a < b
         : symbol == "<=" ? a <= b
         : symbol == ">"  ? a > b
         : symbol == ">=" ? a >= b
                          : std::optional<bool>();
}

/// Operands stay below 2^126 in magnitude, so only products can overflow the type.
Integer bounded(const Site& site, Integer value, bool overflowed = false) {
  constexpr Integer kLimit = Integer{1} << 126;
  if (overflowed || value >= kLimit || value <= -kLimit) {
    site.decline("an integer of more than 126 bits");
  }
  return value;
}

Integer product(const Site& site, Integer a, Integer b) {
  const bool overflows = std::abs(static_cast<double>(a) * static_cast<double>(b)) > 0x1p126;
  return bounded(site, overflows ? 0 : a * b, overflows);
}

Integer power(const Site& site, Integer base, Integer exponent) {
  Integer result = 1;
  for (; exponent > 0; exponent /= 2) {
    result = exponent % 2 == 1 ? product(site, result, base) : result;
    base = exponent > 1 ? product(site, base, base) : base;
  }
  return result;
}

Value operate_on_reals(const Site& site, std::string_view symbol, double a, double b) {
  if (const std::optional<bool> holds = compare_numbers(symbol, a, b)) {
    return *holds;
  }
  if (among(symbol, "+ - * **")) {
    return symbol == "+" ? a + b : symbol == "-" ? a - b : symbol == "*" ? a * b : std::pow(a, b);
  }
  if (!among(symbol, "/ // %")) {
    site.fail(fmt::format("{} does not apply to these numbers", symbol));
  }
  if (b == 0) {
    site.fail("division by zero");
  }
  double rest = std::fmod(a, b);
  rest += rest != 0 && (rest < 0) != (b < 0) ? b : 0;
  return symbol == "/" ? a / b : symbol == "%" ? rest : std::round((a - rest) / b);
}

Value operate_on_integers(const Site& site, std::string_view symbol, Integer a, Integer b) {
  if (const std::optional<bool> holds = compare_numbers(symbol, a, b)) {
    return *holds;
  }
  if (among(symbol, "+ - *")) {
    return symbol == "*" ? product(site, a, b) : bounded(site, symbol == "+" ? a + b : a - b);
  }
  if (among(symbol, "& | ^")) {
    return symbol == "&" ? a & b : symbol == "|" ? a | b : a ^ b;
  }
  if (among(symbol, "// %") && b != 0) {
    const Integer quotient = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    return symbol == "//" ? quotient : a - quotient * b;
  }
  if (among(symbol, "** << >>") && b >= 0) {
    return symbol == "**"   ? power(site, a, b)
           : symbol == "<<" ? product(site, a, power(site, 2, b))
                            : a >> std::min<Integer>(b, 127);
  }
  return operate_on_reals(site, symbol, static_cast<double>(a), static_cast<double>(b));
}

Value operate_on_one(const Site& site, std::string_view symbol, const Value& operand) {
  if (const std::optional<Integer> integer = as_integer(operand)) {
    return symbol == "-" ? -*integer : symbol == "~" ? ~*integer : *integer;
  }
  if (symbol == "~") {
    site.mismatch("an integer", operand);
  }
  return symbol == "-" ? -site.real(operand) : site.real(operand);
}

/// `format % values`, with `%s` and `%d`.
std::string substitute(const Site& site, std::string_view format, const Values& values) {
  std::string text;
  size_t used = 0;
  for (size_t at = 0; at < format.size(); ++at) {
    const bool is_directive = format[at] == '%';
    at += is_directive ? 1 : 0;
    if (!is_directive || format.substr(at).starts_with('%')) {
      text += format[at];
    } else if (among(format.substr(at, 1), "s d") && used < values.size()) {
      text += to_text(site, values[used++]);
    } else {
      site.decline("this string format");
    }
  }
  return text;
}

Value operate_on_text(const Site& site, std::string_view symbol, ir::Name text,
                      const Value& right) {
  std::string result;
  if (symbol == "+") {
    result = text.string() + site.text(right).string();
  } else if (symbol == "%") {
    result = substitute(site, text.text(), site.one_or_many(right));
  } else {
    site.decline(fmt::format("{} on a string", symbol));
  }
  site.interpreter.spend(result.size() / 8, site.span);
  return ir::Name(result);
}

bool has_member(const Site& site, const Value& container, const Value& wanted) {
  if (const ir::Name* text = std::get_if<ir::Name>(&container)) {
    site.interpreter.spend(text->text().size(), site.span);
    return text->text().contains(site.text(wanted).text());
  }
  return std::ranges::any_of(site.items(container),
                             [&](const Value& item) { return equal(site, item, wanted); });
}

/// The operand that defines the operator: an array comes before a list.
Object* defining_object(const Value& left, const Value* right) {
  Object* second = right ? as<Object>(*right) : nullptr;
  return second && (!as<Object>(left) || as<Sequence>(left)) ? second : as<Object>(left);
}

} // namespace

Value operate(const Site& site, std::string_view symbol, const Value& left, const Value* right) {
  for (const Value* operand : {&left, right}) {
    if (operand && as<Unknown>(*operand)) {
      return *operand;
    }
  }
  if (symbol == "is" || symbol == "is not") {
    return (left == *right) == (symbol == "is");
  }
  if (symbol == "in" || symbol == "not in") {
    return has_member(site, *right, left) == (symbol == "in");
  }
  if (is_expression(site, left) || (right && is_expression(site, *right))) {
    return operate_on_expressions(site, symbol, left, right);
  }
  if (symbol == "not") {
    return !site.truth(left);
  }
  Object* object = defining_object(left, right);
  if (!right) {
    return object ? object->operate(site, symbol, left, right) : operate_on_one(site, symbol, left);
  }
  if ((symbol == "==" || symbol == "!=") && (!object || as<Sequence>(object))) {
    return equal(site, left, *right) == (symbol == "==");
  }
  if (const ir::Name* text = std::get_if<ir::Name>(&left)) {
    return operate_on_text(site, symbol, *text, *right);
  }
  if (object) {
    return object->operate(site, symbol, left, right);
  }
  if (!as_integer(left) || !as_integer(*right)) {
    return operate_on_reals(site, symbol, site.real(left), site.real(*right));
  }
  const Value result = operate_on_integers(site, symbol, *as_integer(left), *as_integer(*right));
  const bool on_bools = std::holds_alternative<bool>(left) && std::holds_alternative<bool>(*right);
  return on_bools && among(symbol, "& | ^") ? site.truth(result) : result;
}

} // namespace tirade::script
