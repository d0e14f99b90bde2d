#pragma once

#include "compiler/ir/node.h"

#include <optional>

// The values that a script handles while it is read.
namespace tirade::script {

class Interpreter;
class Object;
class Unknown;
struct Call;
struct Site;

/// Wide enough for both int64 and uint64.
using Integer = __int128;

/// A module, or something in one, under its canonical dotted name: `T.axis.remap`, `np.float32`.
struct Path {
  ir::Name name;
  bool operator==(const Path&) const = default;
};

/// `None`, a bool, an int, a float, a str, a path, a TIR expression, or an object.
using Value =
    std::variant<std::monostate, bool, Integer, double, ir::Name, Path, ir::Node, Object*>;
using Values = std::vector<Value>;

/// Anything else. The interpreter owns all objects, so they may refer to each other freely. By
/// default, each operation is declined.
class Object {
public:
  virtual ~Object() = default;
  /// For messages, such as "a list".
  virtual std::string describe() const = 0;
  /// By default, a bound method.
  virtual Value attribute(const Site& site, ir::Name name);
  /// The method's name is `call.callee`.
  virtual Value method(const Call& call);
  virtual Value call(const Call& call);
  virtual Value item(const Site& site, const Value& index);
  virtual void set_item(const Site& site, const Value& index, const Value& value);
  /// What iteration gives.
  virtual Values items(const Site& site);
  /// What `a, b = object` gives, which an object of unknown length can tell from the count.
  virtual Values unpack(const Site& site, size_t count);
  /// An operator of which this is an operand; `right` is null for a unary one.
  virtual Value operate(const Site& site, std::string_view symbol, const Value& left,
                        const Value* right);
  virtual bool truth(const Site&) { return true; }
  /// The TIR expression that the object stands for, or null.
  virtual ir::Node expression(const Site&) { return {}; }
  virtual void enter(const Site&) {}
  virtual void leave(const Site&) {}
  /// Code that we do not know got hold of the object, and may have changed it.
  virtual void escape(const Site&, const Unknown&) {}
};

/// The object, if the value is one of that class.
template <class T> T* as(const Value& value) {
  Object* const* object = std::get_if<Object*>(&value);
  return object ? dynamic_cast<T*>(*object) : nullptr;
}

inline bool is_none(const Value& value) { return value.index() == 0; }
/// An int, or a bool.
std::optional<Integer> as_integer(const Value& value);
/// A float, an int or a bool.
std::optional<double> as_real(const Value& value);
/// The text of a str or of a path; else empty.
std::string_view text_of(const Value& value);
std::string describe(const Value& value);

/// The result of code that we cannot follow. It spreads to whatever is computed from it, and is an
/// error only where the program, its inputs or its recipe need it.
class Unknown : public Object {
public:
  Unknown(std::string why, ir::Span where, bool missing = false)
      : reason(std::move(why)), span(where), is_undefined_name(missing) {}
  std::string describe() const override { return "an unknown value"; }
  Value attribute(const Site&, ir::Name) override { return this; }
  Value item(const Site&, const Value&) override { return this; }
  void set_item(const Site&, const Value&, const Value&) override {}
  Values unpack(const Site&, size_t count) override { return {count, this}; }
  ir::Unsupported error() const { return ir::Unsupported(reason, span); }

  std::string reason;
  ir::Span span;
  bool is_undefined_name;
};

/// A place in the script where a value is used. Each conversion fails on a value of another kind.
struct Site {
  Interpreter& interpreter;
  ir::Span span;

  /// In TVMScript, which we know in full, a located `ir::InputError`; elsewhere like `decline`.
  [[noreturn]] void fail(const std::string& message) const;
  /// Throws `ir::Unsupported`. Outside TVMScript, the expression becomes `Unknown`.
  [[noreturn]] void decline(const std::string& what) const;
  [[noreturn]] void mismatch(std::string_view wanted, const Value& found) const;

  /// These two also take TIR literals.
  int64_t integer(const Value& value) const;
  double real(const Value& value) const;
  ir::Name text(const Value& value) const;
  bool truth(const Value& value) const;
  Values items(const Value& value) const;
  /// The items of a list or tuple, or else the value alone.
  Values one_or_many(const Value& value) const;

  template <class T> T& object(const Value& value, std::string_view wanted) const {
    T* found = as<T>(value);
    return found ? *found : (mismatch(wanted, value), *found);
  }

  template <class T, class... Arguments> T* make(Arguments&&... arguments) const {
    return static_cast<T*>(adopt(std::make_unique<T>(std::forward<Arguments>(arguments)...)));
  }
  Value list(Values items) const;
  Value tuple(Values items) const;

private:
  Object* adopt(std::unique_ptr<Object> object) const;
};

struct Call : Site {
  /// The path of a function, or the name of a method.
  ir::Name callee = {};
  Values positional = {};
  std::vector<std::pair<ir::Name, Value>> keywords = {};

  /// For an argument that can only be given by keyword.
  static constexpr size_t kByKeyword = ~size_t{0};

  /// Null if the argument is left out or `None`.
  const Value* find(size_t position, std::string_view keyword) const;
  const Value& get(size_t position, std::string_view keyword = {}) const;
  /// Declines the call if it has another keyword than these, which spaces separate.
  void allow_keywords(std::string_view allowed) const;
  /// The last part of the callee's path.
  std::string_view last_name() const;
};

/// Whether `word` is one of `words`, which spaces separate.
bool among(std::string_view word, std::string_view words);

} // namespace tirade::script
