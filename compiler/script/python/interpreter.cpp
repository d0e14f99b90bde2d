#include "compiler/script/python/interpreter.h"

#include "compiler/script/tir/expressions.h"

#include <algorithm>
#include <fmt/core.h>

namespace tirade::script {
namespace {

/// Enough for a second or so of loops. Each byte of the script adds to it, so that a long one
/// without loops is never refused.
constexpr uint64_t kBaseFuel = 4'000'000;
constexpr uint64_t kFuelPerByte = 4;
constexpr uint64_t kExceptionCost = 100;

class Partial : public Object {
public:
  Partial(Value callee, Call call) : callee_(std::move(callee)), given_(std::move(call)) {}
  std::string describe() const override { return script::describe(callee_); }
  Value call(const Call& rest) override {
    Call whole = given_;
    whole.span = rest.span;
    whole.positional.insert(whole.positional.end(), rest.positional.begin(), rest.positional.end());
    whole.keywords.insert(whole.keywords.end(), rest.keywords.begin(), rest.keywords.end());
    return rest.interpreter.call(callee_, whole);
  }

private:
  Value callee_;
  Call given_;
};

template <class Table>
const Table::mapped_type* look_up(const std::vector<const Library*>& libraries,
                                  Table Library::* table, ir::Name path) {
  for (const Library* library : libraries) {
    if (const auto found = (library->*table).find(path); found != (library->*table).end()) {
      return &found->second;
    }
  }
  return nullptr;
}

} // namespace

Value partial(const Call& call) { return call.make<Partial>(Path{call.callee}, call); }

const Value* Scope::find(ir::Name name) const {
  for (const Scope* scope = this; scope; scope = scope->outer) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

Scope& UserFunction::bind(const Call& call) const {
  Scope& scope = call.interpreter.new_scope(&closure);
  call.interpreter.spend(parameters().size() * (1 + call.keywords.size() + presets.size()),
                         call.span);
  scope.names.insert(call.keywords.begin(), call.keywords.end());
  auto next = call.positional.begin();
  for (const Syntax& parameter : parameters()) {
    const auto preset = std::ranges::find(presets, parameter.name, [](auto& p) { return p.first; });
    Value value;
    if (parameter.is(Form::Star)) {
      value = call.tuple({std::exchange(next, call.positional.end()), call.positional.end()});
    } else if (parameter.is(Form::Parameter) && next != call.positional.end()) {
      value = *next++;
    } else if (scope.names.contains(parameter.name)) {
      continue;
    } else if (preset != presets.end()) {
      value = preset->second;
    } else if (parameter.is(Form::Parameter) && parameter[1]) {
      value = call.interpreter.evaluate(parameter[1], closure);
    } else {
      value = call.make<Unknown>("the value of " + parameter.name.string(), parameter.span);
    }
    scope.names[parameter.name] = value;
  }
  return scope;
}

Value UserFunction::call(const Call& call) {
  const Interpreter::Descent descent(call.interpreter, call.span, 4);
  was_called = true;
  Scope& scope = bind(call);
  return syntax.is(Form::Lambda) ? call.interpreter.evaluate(body(), scope)
                                 : call.interpreter.execute_body(body(), scope);
}

Value UserClass::attribute(const Site& site, ir::Name name) {
  site.interpreter.spend(members.size() / 8, site.span);
  const auto found = std::ranges::find(members, name, [](auto& member) { return member.first; });
  return found == members.end() ? Object::attribute(site, name) : found->second;
}

Interpreter::Descent::Descent(Interpreter& interpreter, ir::Span span, uint32_t weight)
    : interpreter_(interpreter), weight_(weight) {
  interpreter.spend(1, span);
  if (interpreter.depth_ + weight > kMaxDepth) {
    throw ir::InputError(fmt::format("calls or data nest more than {} levels deep", kMaxDepth),
                         span);
  }
  interpreter.depth_ += weight;
}

Interpreter::Interpreter(std::vector<const Library*> libraries)
    : libraries_(std::move(libraries)), fuel_(kBaseFuel) {
  libraries_.push_back(&builtin_library());
}

Scope& Interpreter::run(std::string_view text, uint32_t first_line, Scope* outer) {
  const bool is_outermost = source_.empty();
  if (is_outermost) {
    source_ = text;
    fuel_ += text.size() * kFuelPerByte;
  } else {
    spend(text.size() / 2, {first_line, 1});
  }

  const Syntax& module = keep(parse_module(text, first_line));
  Scope& scope = new_scope(outer);
  scope.names["__name__"] = ir::Name("__main__");
  execute_body(module, scope);
  return scope;
}

void Interpreter::run_tests(Scope& module) {
  std::vector<UserFunction*> tests;
  for (const auto& [name, value] : module.names) {
    UserFunction* function = as<UserFunction>(value);
    if (function && (name.text().starts_with("test") || name.text() == "main")) {
      tests.push_back(function);
    }
  }
  std::ranges::sort(tests, {}, [](const UserFunction* test) {
    return std::pair(test->syntax.span.line, test->syntax.span.column);
  });
  for (UserFunction* test : tests) {
    if (!test->was_called) {
      call(test, {}, test->syntax.span);
    }
  }
}

Object* Interpreter::adopt(std::unique_ptr<Object> object) {
  return objects_.emplace_back(std::move(object)).get();
}

void Interpreter::spend(uint64_t units, ir::Span span) {
  if (units > fuel_) {
    throw ir::InputError("the script takes too many steps to follow", span);
  }
  fuel_ -= units;
}

uint32_t Interpreter::line_of(ir::Name string) const {
  const auto found = string_lines_.find(string);
  return found == string_lines_.end() ? 1 : found->second;
}

void Interpreter::escape(const Site& site, const Value& value, const Unknown& cause) {
  const Descent descent(*this, site.span);
  if (Object* object = as<Object>(value)) {
    object->escape(site, cause);
  }
}

Unknown* Interpreter::give_up(const ir::Unsupported& error) {
  spend(kExceptionCost, error.span);
  return Site{*this, error.span}.make<Unknown>(error.what(), error.span);
}

Value Interpreter::resolve(ir::Name path) {
  if (const ir::Name* canonical = look_up(libraries_, &Library::aliases, path)) {
    used_aliases_.insert(path);
    path = *canonical;
  }
  const Value* constant = look_up(libraries_, &Library::constants, path);
  return constant ? *constant : Path{path};
}

Value Interpreter::evaluate_name(const Syntax& syntax, const Scope& scope) {
  if (const Value* found = scope.find(syntax.name)) {
    const ir::Node* node = std::get_if<ir::Node>(found);
    return node ? node->with_span(syntax.span) : *found;
  }
  if (look_up(libraries_, &Library::aliases, syntax.name) ||
      look_up(libraries_, &Library::callees, syntax.name)) {
    return resolve(syntax.name);
  }
  return Site{*this, syntax.span}.make<Unknown>(syntax.name.string() + " is not defined",
                                                syntax.span, true);
}

Value Interpreter::attribute(const Site& site, const Value& object, ir::Name name) {
  if (const Path* path = std::get_if<Path>(&object)) {
    spend(path->name.text().size() / 32, site.span);
    return resolve(path->name.string() + "." + name.string());
  }
  if (const ir::Node* node = std::get_if<ir::Node>(&object)) {
    return expression_attribute(site, *node, name);
  }
  if (std::holds_alternative<ir::Name>(object)) {
    return partial({site, "str." + name.string(), {object}});
  }
  return site.object<Object>(object, "an object").attribute(site, name);
}

Value Interpreter::item(const Site& site, const Value& object, const Value& index) {
  if (const Path* path = std::get_if<Path>(&object)) {
    Call call{site, {}, site.one_or_many(index)};
    return dispatch(Path{path->name.string() + "[]"}, call);
  }
  return site.object<Object>(object, "a list or a buffer").item(site, index);
}

Value Interpreter::dispatch(const Value& callee, Call& call) {
  const Path* path = std::get_if<Path>(&callee);
  if (!path) {
    if (as<Unknown>(callee)) {
      call.mismatch("a function", callee);
    }
    return call.object<Object>(callee, "a function").call(call);
  }
  call.callee = path->name;
  const Handler* handler = look_up(libraries_, &Library::callees, call.callee);
  std::string_view package = call.callee.text();
  for (size_t dot = 0; !handler && (dot = package.rfind('.')) != std::string_view::npos;) {
    package = package.substr(0, dot);
    spend(package.size() / 32, call.span);
    handler = look_up(libraries_, &Library::callees, std::string(package) + ".*");
  }
  if (!handler) {
    missed_calls_.emplace_back(call.callee, call.span);
    call.decline("the call of " + call.callee.string());
  }
  return (*handler)(call);
}

Value Interpreter::call(const Value& callee, Call& call) {
  const Descent descent(*this, call.span);
  if (strict) {
    return dispatch(callee, call);
  }
  try {
    return dispatch(callee, call);
  } catch (const ir::Unsupported& error) {
    Unknown* result = give_up(error);
    for (const Value& argument : call.positional) {
      escape(call, argument, *result);
    }
    for (const auto& [name, argument] : call.keywords) {
      escape(call, argument, *result);
    }
    return result;
  }
}

Value Interpreter::call(const Value& callee, Values arguments, ir::Span span) {
  Call request{{*this, span}, {}, std::move(arguments)};
  return call(callee, request);
}

} // namespace tirade::script
