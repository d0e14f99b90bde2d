#include "compiler/script/python/interpreter.h"
#include "compiler/script/tir/expressions.h"

#include <bit>

namespace tirade::script {
namespace {

void check_limits(const Value& value, ir::Span span) {
  if (const ir::Node* node = std::get_if<ir::Node>(&value)) {
    check_size(*node, span);
  }
}

} // namespace

Value Interpreter::evaluate(const Syntax& syntax, Scope& scope) {
  const Descent descent(*this, syntax.span);
  try {
    Value value = evaluate_form(syntax, scope);
    check_limits(value, syntax.span);
    return value;
  } catch (const ir::Unsupported& error) {
    if (strict) {
      throw;
    }
    return give_up(error);
  }
}

Value Interpreter::evaluate(std::string_view text, Scope& scope, ir::Span span) {
  spend(text.size(), span);
  return evaluate(keep(parse_expression(text, span.line)), scope);
}

Value Interpreter::evaluate_form(const Syntax& syntax, Scope& scope) {
  switch (syntax.form) {
  case Form::Absent:
  case Form::None: return {};
  case Form::True: return true;
  case Form::False: return false;
  case Form::Integer: return Integer{syntax.number};
  case Form::Real: return std::bit_cast<double>(syntax.number);
  case Form::String:
    if (syntax.name.text().substr(0, 200).contains('\n')) {
      string_lines_.emplace(syntax.name, syntax.span.line);
    }
    return syntax.name;
  case Form::Template: return evaluate_template(syntax, scope);
  case Form::Identifier: return evaluate_name(syntax, scope);
  case Form::Attribute:
  case Form::Subscript: return evaluate_part(syntax, scope);
  case Form::Call: return evaluate_call(syntax, scope);
  case Form::Unary:
  case Form::Binary: return evaluate_operator(syntax, scope);
  case Form::Logical: return evaluate_logical(syntax, scope);
  case Form::Comparison: return evaluate_comparison(syntax, scope);
  case Form::Conditional: return evaluate_conditional(syntax, scope);
  default: return evaluate_collection(syntax, scope);
  }
}

Value Interpreter::evaluate_part(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  const Value object = evaluate(syntax[0], scope);
  return syntax.is(Form::Attribute) ? attribute(site, object, syntax.name)
                                    : item(site, object, evaluate(syntax[1], scope));
}

Value Interpreter::evaluate_operator(const Syntax& syntax, Scope& scope) {
  const Value left = evaluate(syntax[0], scope);
  const bool is_binary = syntax.is(Form::Binary);
  const Value right = is_binary ? evaluate(syntax[1], scope) : Value();
  return operate({*this, syntax.span}, syntax.name.text(), left, is_binary ? &right : nullptr);
}

Value Interpreter::evaluate_logical(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  Value left = evaluate(syntax[0], scope);
  const bool is_symbolic = is_expression(site, left);
  if (!is_symbolic && site.truth(left) == (syntax.name.text() == "or")) {
    return left;
  }
  Value right = evaluate(syntax[1], scope);
  return is_symbolic || is_expression(site, right)
             ? operate_on_expressions(site, syntax.name.text(), left, &right)
             : right;
}

Value Interpreter::evaluate_comparison(const Syntax& syntax, Scope& scope) {
  Value left = evaluate(syntax[0], scope);
  Value result;
  for (const Syntax& link : std::span(syntax.parts).subspan(1)) {
    const Site site{*this, link.span};
    const Value right = evaluate(link[0], scope);
    const Value holds = operate(site, link.name.text(), left, &right);
    if (is_none(result)) {
      result = holds;
    } else if (is_expression(site, result) || is_expression(site, holds)) {
      result = operate_on_expressions(site, "and", result, &holds);
      check_limits(result, link.span);
    } else {
      result = site.truth(result) && site.truth(holds);
    }
    left = right;
  }
  return result;
}

Value Interpreter::evaluate_conditional(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  const Value condition = evaluate(syntax[0], scope);
  if (!is_expression(site, condition)) {
    return evaluate(syntax[site.truth(condition) ? 1 : 2], scope);
  }
  return call(Path{"T.if_then_else"},
              {condition, evaluate(syntax[1], scope), evaluate(syntax[2], scope)}, syntax.span);
}

void Interpreter::append_item(const Syntax& syntax, Scope& scope, Values& values) {
  if (!syntax.is(Form::Star)) {
    values.push_back(evaluate(syntax, scope));
    return;
  }
  const Value source = evaluate(syntax[0], scope);
  const Site site{*this, syntax.span};
  const Values items = as<Unknown>(source) ? Values{source} : site.items(source);
  values.insert(values.end(), items.begin(), items.end());
}

Value Interpreter::evaluate_call(const Syntax& syntax, Scope& scope) {
  const Value callee = evaluate(syntax[0], scope);
  Call request{{*this, syntax.span}};
  for (const Syntax& argument : std::span(syntax.parts).subspan(1)) {
    if (argument.is(Form::Keyword)) {
      request.keywords.emplace_back(argument.name, evaluate(argument[0], scope));
    } else if (argument.is(Form::DoubleStar)) {
      const auto& more = request.object<Dictionary>(evaluate(argument[0], scope), "a dictionary");
      spend(more.entries.size(), argument.span);
      for (const auto& [key, value] : more.entries) {
        request.keywords.emplace_back(request.text(key), value);
      }
    } else {
      append_item(argument, scope, request.positional);
    }
  }
  return call(callee, request);
}

void Interpreter::comprehend(const Syntax& syntax, size_t clause, Scope& scope, Values& values) {
  const Descent descent(*this, syntax.span);
  const Site site{*this, syntax.span};
  if (clause == syntax.parts.size()) {
    values.push_back(evaluate(syntax[0], scope));
  } else if (syntax[clause].is(Form::For)) {
    for (const Value& value : site.items(evaluate(syntax[clause][1], scope))) {
      assign(syntax[clause][0], value, scope);
      comprehend(syntax, clause + 1, scope, values);
    }
  } else if (site.truth(evaluate(syntax[clause], scope))) {
    comprehend(syntax, clause + 1, scope, values);
  }
}

Value Interpreter::evaluate_collection(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  Values values;
  switch (syntax.form) {
  case Form::Lambda: return site.make<UserFunction>(syntax, scope);
  case Form::Alias:
    values = {evaluate(syntax[0], scope)};
    assign(syntax[1], values.front(), scope);
    return values.front();
  case Form::Comprehension: comprehend(syntax, 1, new_scope(&scope), values); break;
  case Form::Slice:
  case Form::Tuple:
  case Form::List:
  case Form::Dictionary:
    values.reserve(syntax.parts.size());
    for (const Syntax& part : syntax.parts) {
      append_item(part.is(Form::DoubleStar) ? part[0] : part, scope, values);
    }
    break;
  case Form::Unread: site.decline(syntax.name.string());
  default: site.fail("this cannot stand here");
  }
  if (syntax.is(Form::Slice) && values.size() == 3) {
    return site.make<Slice>(values[0], values[1], values[2]);
  }
  const Value sequence = site.make<Sequence>(std::move(values), syntax.is(Form::Tuple));
  return syntax.is(Form::Dictionary) || syntax.name.text() == "dict"
             ? call(Path{"dict"}, {sequence}, syntax.span)
             : sequence;
}

Value Interpreter::evaluate_template(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  const std::string_view text = syntax.name.text();
  spend(text.size() / 8, syntax.span);
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '{' || text.substr(at).starts_with("{{")) {
      result += text[at];
      at += among(text.substr(at, 2), "{{ }}") ? 1 : 0;
      continue;
    }
    const size_t end = text.find_first_of("{}:!=", at + 1);
    if (end == std::string_view::npos || text[end] != '}') {
      site.decline("this f-string");
    }
    result += to_text(site, evaluate(text.substr(at + 1, end - at - 1), scope, syntax.span));
    at = end;
  }
  string_lines_.emplace(result, syntax.span.line);
  return ir::Name(result);
}

} // namespace tirade::script
