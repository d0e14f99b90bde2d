#pragma once

#include "compiler/script/python/containers.h"
#include "compiler/script/python/syntax.h"

#include <deque>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>

namespace tirade::script {

using Handler = Value (*)(const Call& call);

/// What we know of some modules. Each family of calls (TVMScript, NumPy, schedules) has one.
struct Library {
  /// By canonical path. `a.*` takes every call in `a` that has no entry of its own.
  std::unordered_map<ir::Name, Handler> callees = {};
  std::unordered_map<ir::Name, Value> constants = {};
  /// Other paths to the same thing, each with the canonical one. An alias without a dot is also a
  /// name that needs no import.
  std::unordered_map<ir::Name, ir::Name> aliases = {};
};

/// The functions of Python itself.
const Library& builtin_library();

struct Scope {
  Scope* outer = nullptr;
  std::unordered_map<ir::Name, Value> names = {};
  /// Declared `global` or `nonlocal`.
  std::vector<ir::Name> shared = {};

  const Value* find(ir::Name name) const;
};

/// A `def` or a `lambda`.
class UserFunction : public Object {
public:
  UserFunction(const Syntax& definition, Scope& outer) : syntax(definition), closure(outer) {}
  std::string describe() const override { return "a function"; }
  Value call(const Call& call) override;
  /// A new scope with the parameters bound.
  Scope& bind(const Call& call) const;
  const std::vector<Syntax>& parameters() const { return syntax[0].parts; }
  const Syntax& body() const { return syntax[1]; }

  const Syntax& syntax;
  Scope& closure;
  bool was_called = false;
  /// The values that `pytest.mark.parametrize` gives first.
  std::vector<std::pair<ir::Name, Value>> presets;
};

class UserClass : public Object {
public:
  std::string describe() const override { return "a class"; }
  Value attribute(const Site& site, ir::Name name) override;

  std::vector<std::pair<ir::Name, Value>> members;
};

/// A function with its first arguments given, such as a decorator with its options.
Value partial(const Call& call);

/// Follows a script as Python would, but only through the calls that its libraries know: nothing
/// is executed. Work, memory and depth are bounded; past a bound it throws `ir::InputError`.
class Interpreter {
public:
  explicit Interpreter(std::vector<const Library*> libraries);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  /// Follows a module, and returns its scope.
  Scope& run(std::string_view text, uint32_t first_line = 1, Scope* outer = nullptr);
  /// Calls the `test_*` and `main` functions that the module defines and never calls.
  void run_tests(Scope& module);

  Value evaluate(const Syntax& syntax, Scope& scope);
  Value evaluate(std::string_view text, Scope& scope, ir::Span span);
  Value call(const Value& callee, Call& call);
  Value call(const Value& callee, Values arguments, ir::Span span);
  Value attribute(const Site& site, const Value& object, ir::Name name);
  Value item(const Site& site, const Value& object, const Value& index);
  /// Follows a function's body, and gives what it returns.
  Value execute_body(const Syntax& body, Scope& scope);
  /// The values for the parts of a `Tuple` or `List` target.
  Values unpack(const Syntax& target, const Value& value);

  Scope& new_scope(Scope* outer) { return scopes_.emplace_back(outer); }
  const Syntax& keep(Syntax syntax) { return sources_.emplace_back(std::move(syntax)); }
  Object* adopt(std::unique_ptr<Object> object);
  /// Charges for work; one unit is about one evaluated node.
  void spend(uint64_t units, ir::Span span);
  /// Tells an object, or those in a list, that unknown code had it.
  void escape(const Site& site, const Value& value, const Unknown& cause);

  /// What a library remembers during one script; made on first use.
  template <class State> State& state() {
    std::shared_ptr<void>& slot = states_[typeid(State)];
    if (!slot) {
      slot = std::make_shared<State>();
    }
    return *static_cast<State*>(slot.get());
  }

  /// Whether the script reached something by this alias.
  bool used_alias(ir::Name alias) const { return used_aliases_.contains(alias); }
  /// The text of the script, which must outlive the interpreter.
  std::string_view source() const { return source_; }
  /// The line on which a string of several lines was written; 1 if it was computed.
  uint32_t line_of(ir::Name string) const;
  /// The calls into modules that no library knew, in order.
  const std::vector<std::pair<ir::Name, ir::Span>>& missed_calls() const { return missed_calls_; }
  /// Set while following code that may or may not run, to the condition that we could not decide.
  const Unknown* doubt() const { return doubt_; }

  /// Counts recursion while it lives. `weight` is about the stack that a level takes.
  class Descent {
  public:
    Descent(Interpreter& interpreter, ir::Span span, uint32_t weight = 1);
    ~Descent() { interpreter_.depth_ -= weight_; }

  private:
    Interpreter& interpreter_;
    uint32_t weight_;
  };

  /// Inside TVMScript nothing may be unknown: what is declined ends the reading of the function.
  bool strict = false;

private:
  enum class Flow : uint8_t { Next, Break, Continue, Return };

  // In evaluate.cpp.
  Value evaluate_form(const Syntax& syntax, Scope& scope);
  Value evaluate_name(const Syntax& syntax, const Scope& scope);
  Value evaluate_call(const Syntax& syntax, Scope& scope);
  Value evaluate_operator(const Syntax& syntax, Scope& scope);
  Value evaluate_logical(const Syntax& syntax, Scope& scope);
  Value evaluate_comparison(const Syntax& syntax, Scope& scope);
  Value evaluate_conditional(const Syntax& syntax, Scope& scope);
  Value evaluate_part(const Syntax& syntax, Scope& scope);
  Value evaluate_collection(const Syntax& syntax, Scope& scope);
  Value evaluate_template(const Syntax& syntax, Scope& scope);
  void append_item(const Syntax& syntax, Scope& scope, Values& values);
  void comprehend(const Syntax& syntax, size_t clause, Scope& scope, Values& values);

  // In interpreter.cpp.
  Value resolve(ir::Name path);
  Value dispatch(const Value& callee, Call& call);
  Unknown* give_up(const ir::Unsupported& error);

  // In execute.cpp.
  Flow execute(const Syntax& syntax, Scope& scope);
  Flow execute_form(const Syntax& syntax, Scope& scope);
  void execute_in_doubt(const Syntax& block, Scope& scope, const Unknown& cause);
  Flow execute_if(const Syntax& syntax, Scope& scope);
  Flow execute_for(const Syntax& syntax, Scope& scope);
  Flow execute_while(const Syntax& syntax, Scope& scope);
  Flow execute_with(const Syntax& syntax, Scope& scope);
  void execute_update(const Syntax& syntax, Scope& scope);
  void execute_import(const Syntax& syntax, Scope& scope);
  void execute_definition(const Syntax& syntax, Scope& scope);
  void assign(const Syntax& target, const Value& value, Scope& scope);
  /// A bool, or `Unknown`.
  Value decide(const Syntax& condition, Scope& scope);

  std::vector<const Library*> libraries_;
  std::deque<Syntax> sources_;
  std::deque<Scope> scopes_;
  std::vector<std::unique_ptr<Object>> objects_;
  std::unordered_map<std::type_index, std::shared_ptr<void>> states_;
  std::unordered_set<ir::Name> used_aliases_;
  std::unordered_map<ir::Name, uint32_t> string_lines_;
  std::vector<std::pair<ir::Name, ir::Span>> missed_calls_;
  std::string_view source_;
  uint64_t fuel_;
  uint32_t depth_ = 0;
  const Unknown* doubt_ = nullptr;
  Value returned_;
};

/// Sets a variable until the end of a C++ scope.
template <class T> class Setting {
public:
  Setting(T& variable, std::type_identity_t<T> value) : variable_(variable), before_(variable) {
    variable = std::move(value);
  }
  ~Setting() { variable_ = before_; }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

private:
  T& variable_;
  T before_;
};

/// A Python operator on any values; `right` is null for a unary one.
Value operate(const Site& site, std::string_view symbol, const Value& left, const Value* right);

} // namespace tirade::script
