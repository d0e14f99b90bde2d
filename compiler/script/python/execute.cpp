#include "compiler/script/python/interpreter.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::script {

Value Interpreter::execute_body(const Syntax& body, Scope& scope) {
  const Setting outer(returned_, Value());
  execute(body, scope);
  return returned_;
}

Interpreter::Flow Interpreter::execute(const Syntax& syntax, Scope& scope) {
  const Descent descent(*this, syntax.span);
  switch (syntax.form) {
  case Form::Block:
    for (const Syntax& statement : syntax.parts) {
      if (const Flow flow = execute(statement, scope); flow != Flow::Next) {
        return flow;
      }
    }
    return Flow::Next;
  case Form::If: return execute_if(syntax, scope);
  default: return execute_form(syntax, scope);
  }
}

Interpreter::Flow Interpreter::execute_form(const Syntax& syntax, Scope& scope) {
  switch (syntax.form) {
  case Form::For: return execute_for(syntax, scope);
  case Form::While: return execute_while(syntax, scope);
  case Form::With: return execute_with(syntax, scope);
  case Form::Try: {
    Flow flow = execute(syntax[0], scope);
    flow = flow == Flow::Next ? execute(syntax[1], scope) : flow;
    return std::max(flow, execute(syntax[2], scope));
  }
  case Form::Break: return Flow::Break;
  case Form::Continue: return Flow::Continue;
  case Form::Return: returned_ = evaluate(syntax[0], scope); return Flow::Return;
  case Form::Assign: {
    const Value value = evaluate(syntax[0], scope);
    for (const Syntax& target : std::span(syntax.parts).subspan(1)) {
      assign(target, value, scope);
    }
    break;
  }
  case Form::Annotated:
    if (syntax[2]) {
      assign(syntax[0], evaluate(syntax[2], scope), scope);
    }
    break;
  case Form::Update: execute_update(syntax, scope); break;
  case Form::Global:
    for (const Syntax& name :
         syntax[0].is(Form::Tuple) ? std::span(syntax[0].parts) : std::span(&syntax[0], 1)) {
      scope.shared.push_back(name.name);
    }
    break;
  case Form::Import: execute_import(syntax, scope); break;
  case Form::Def:
  case Form::Class: execute_definition(syntax, scope); break;
  case Form::Assert: call(Path{"<assert>"}, {evaluate(syntax[0], scope)}, syntax.span); break;
  // A script that raises is reporting a failure; what follows still shows what it meant to do.
  case Form::Raise:
  case Form::Pass: break;
  default: evaluate(syntax, scope);
  }
  return Flow::Next;
}

Value Interpreter::decide(const Syntax& condition, Scope& scope) {
  return call(Path{"bool"}, {evaluate(condition, scope)}, condition.span);
}

void Interpreter::execute_in_doubt(const Syntax& block, Scope& scope, const Unknown& cause) {
  const Setting doubt(doubt_, &cause);
  if (execute(block, scope) == Flow::Return && !is_none(returned_)) {
    returned_ = give_up(cause.error());
  }
}

Interpreter::Flow Interpreter::execute_if(const Syntax& syntax, Scope& scope) {
  const Value condition = decide(syntax[0], scope);
  if (const Unknown* unknown = as<Unknown>(condition)) {
    execute_in_doubt(syntax[1], scope, *unknown);
    execute_in_doubt(syntax[2], scope, *unknown);
    return Flow::Next;
  }
  return execute(syntax[std::get<bool>(condition) ? 1 : 2], scope);
}

Interpreter::Flow Interpreter::execute_for(const Syntax& syntax, Scope& scope) {
  const Value source = call(Path{"list"}, {evaluate(syntax[1], scope)}, syntax[1].span);
  if (const Unknown* unknown = as<Unknown>(source)) {
    assign(syntax[0], source, scope);
    execute_in_doubt(syntax[2], scope, *unknown);
    return Flow::Next;
  }
  for (const Value& value : as<Sequence>(source)->values) {
    assign(syntax[0], value, scope);
    const Flow flow = execute(syntax[2], scope);
    if (flow == Flow::Break || flow == Flow::Return) {
      return flow == Flow::Break ? Flow::Next : flow;
    }
  }
  return execute(syntax[3], scope);
}

Interpreter::Flow Interpreter::execute_while(const Syntax& syntax, Scope& scope) {
  for (;;) {
    const Value condition = decide(syntax[0], scope);
    if (const Unknown* unknown = as<Unknown>(condition)) {
      execute_in_doubt(syntax[1], scope, *unknown);
      return Flow::Next;
    }
    if (!std::get<bool>(condition)) {
      return execute(syntax[2], scope);
    }
    const Flow flow = execute(syntax[1], scope);
    if (flow == Flow::Break || flow == Flow::Return) {
      return flow == Flow::Break ? Flow::Next : flow;
    }
  }
}

Interpreter::Flow Interpreter::execute_with(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  std::vector<Object*> entered;
  for (const Syntax& context : syntax[0].parts) {
    if (Object* object = as<Object>(evaluate(context, scope))) {
      object->enter(site);
      entered.push_back(object);
    }
  }
  const Flow flow = execute(syntax[1], scope);
  for (; !entered.empty(); entered.pop_back()) {
    entered.back()->leave(site);
  }
  return flow;
}

void Interpreter::execute_update(const Syntax& syntax, Scope& scope) {
  const Value before = evaluate(syntax[0], scope);
  const Value after =
      call(Path{"<update>"}, {syntax.name, before, evaluate(syntax[1], scope)}, syntax.span);
  Object* object = as<Object>(before);
  Sequence* list = as<Sequence>(before);
  if (list && !list->is_tuple && as<Sequence>(after)) {
    list->values = as<Sequence>(after)->values;
  } else if (object && !list && !as<Unknown>(before) && syntax[0].is(Form::Identifier)) {
    // An array changes in place, so it keeps its type, and its other names see the change.
    const Site site{*this, syntax.span};
    call(Path{"<setitem>"}, {before, site.tuple({}), after}, syntax.span);
  } else {
    assign(syntax[0], after, scope);
  }
}

void Interpreter::execute_import(const Syntax& syntax, Scope& scope) {
  const std::string_view path = syntax.name.text();
  size_t dot = path.find('.');
  Value value = resolve(path.substr(0, dot));
  while (dot != std::string_view::npos && std::holds_alternative<Path>(value)) {
    const size_t start = dot + 1;
    dot = path.find('.', start);
    value = attribute({*this, syntax.span}, value, path.substr(start, dot - start));
  }
  scope.names[syntax[0].name] = value;
}

void Interpreter::execute_definition(const Syntax& syntax, Scope& scope) {
  const Site site{*this, syntax.span};
  Value value;
  if (syntax.is(Form::Def)) {
    value = site.make<UserFunction>(syntax, scope);
  } else {
    Scope& inner = new_scope(&scope);
    // TVMScript lets the functions of a module name each other through the class.
    inner.names[syntax.name] = Path{"<module>"};
    execute_body(syntax[0], inner);
    UserClass* made = site.make<UserClass>();
    for (const Syntax& member : syntax[0].parts) {
      const ir::Name name = member.is(Form::Assign) ? member[1].name : member.name;
      if (inner.names.contains(name)) {
        made->members.emplace_back(name, inner.names[name]);
      }
    }
    value = made;
  }
  const std::vector<Syntax>& decorators = syntax[syntax.parts.size() - 2].parts;
  for (size_t index = decorators.size(); index-- > 0;) {
    const Value decorator = evaluate(decorators[index], scope);
    const Value decorated = call(decorator, {value}, decorators[index].span);
    // Tests carry marks that say only where they run.
    value = as<Unknown>(decorated) && syntax.name.text().starts_with("test") ? value : decorated;
  }
  scope.names[syntax.name] = value;
}

Values Interpreter::unpack(const Syntax& target, const Value& value) {
  const Site site{*this, target.span};
  const size_t count = target.parts.size();
  const auto star = std::ranges::find(target.parts, Form::Star, &Syntax::form);
  Object& source = site.object<Object>(value, "a list");
  const bool has_star = star != target.parts.end() && !as<Unknown>(value);
  Values values = has_star ? source.items(site) : source.unpack(site, count);
  if (has_star && values.size() + 1 >= count) {
    const auto first = values.begin() + (star - target.parts.begin());
    const auto last = values.end() - (target.parts.end() - star - 1);
    const Value rest = site.list({first, last});
    values.insert(values.erase(first, last), rest);
  }
  if (values.size() != count) {
    site.fail(fmt::format("expected {} values to unpack, found {}", count, values.size()));
  }
  return values;
}

void Interpreter::assign(const Syntax& target, const Value& value, Scope& scope) {
  const Descent descent(*this, target.span);
  switch (target.form) {
  case Form::Identifier: {
    spend(scope.shared.size(), target.span);
    Scope* home = &scope;
    if (std::ranges::count(scope.shared, target.name) != 0) {
      for (; home->outer && !home->names.contains(target.name); home = home->outer) {
      }
    }
    const auto [entry, is_new] = home->names.try_emplace(target.name, value);
    const bool is_unsure = doubt_ && !is_new && entry->second != value;
    entry->second = is_unsure ? give_up(doubt_->error()) : value;
    return;
  }
  case Form::Star: return assign(target[0], value, scope);
  case Form::Subscript:
    call(Path{"<setitem>"}, {evaluate(target[0], scope), evaluate(target[1], scope), value},
         target.span);
    return;
  case Form::Attribute: call(Path{"<setattr>"}, {evaluate(target[0], scope)}, target.span); return;
  case Form::Tuple:
  case Form::List: break;
  default: throw ir::InputError("this cannot be assigned to", target.span);
  }
  Values values;
  try {
    values = unpack(target, value);
  } catch (const ir::Unsupported& error) {
    values.assign(target.parts.size(), give_up(error));
  }
  for (size_t index = 0; index < values.size(); ++index) {
    assign(target[index], values[index], scope);
  }
}

} // namespace tirade::script
