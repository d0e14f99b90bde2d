#pragma once

#include "compiler/ir/recipe.h"
#include "compiler/script/dialect.h"
#include "compiler/script/python/interpreter.h"

namespace tirade::script {

/// TVMScript: `T.*`, `I.ir_module`, `from_source` and `IRModule`.
const Library& tir_library();

/// A function of a script, with what has been done to it so far.
struct Member {
  /// Its name in the module, which may differ from its own.
  ir::Name key;
  /// Null if it was declined; `doubts` then starts with the reason.
  ir::Node function;
  ir::Recipe recipe = {};
  /// Unknown code that may have changed it.
  std::vector<ir::Unsupported> doubts = {};
  Dialect dialect = kNewestDialect;
  bool is_graph = false;
};

/// An `IRModule`, or a `PrimFunc` as a module of one function.
class Module : public Object {
public:
  explicit Module(std::vector<Member> functions) : members(std::move(functions)) {}
  std::string describe() const override { return "a TVM function or module"; }
  Value attribute(const Site& site, ir::Name name) override;
  Value method(const Call& call) override;
  Value call(const Call& call) override;
  Value item(const Site& site, const Value& key) override;
  void set_item(const Site& site, const Value& key, const Value& value) override;

  /// By key, or else by the function's own name; null if there is none.
  Member* find(ir::Name name);

  std::vector<Member> members;
  /// The schedule that it is a snapshot of, if any.
  const Object* origin = nullptr;
};

/// Charges for the copy of the members.
Module* make_module(const Site& site, std::vector<Member> members);

/// What a decorator such as `@T.prim_func` does: with only options it waits for its function, and
/// then has `read` make that a module of one member.
Value decorate(const Call& call, bool is_graph, ir::Node (*read)(const Call&, const UserFunction&));

/// Graphs call the other functions, so with any among them the members become one: a `Module` node.
std::vector<Member> linked(std::vector<Member> members);

/// Each function that the interpreter has read, in order, as it was defined.
std::vector<Member> defined_functions(Interpreter& interpreter);

/// Throws `ir::Unsupported` if the script uses Relay or tensor expressions, or builds Relax
/// by calls.
void decline_other_levels(const Interpreter& interpreter);

[[noreturn]] void report_no_function();

} // namespace tirade::script
