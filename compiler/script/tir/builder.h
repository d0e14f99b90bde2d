#pragma once

#include "compiler/ir/build.h"
#include "compiler/script/python/interpreter.h"

#include <functional>

namespace tirade::script {

/// The function being read. TVMScript's calls add to it as they are evaluated.
class Builder {
public:
  /// Fails outside a function.
  static Builder& current(const Site& site);

  /// Starts a `Seq`, or with `block` the body of that block.
  void open(ir::Block* block = nullptr);
  ir::Node close();
  void emit(ir::Node statement);
  /// Makes the rest of the open `Seq` the body of this statement, whose last operand that is.
  void enclose_rest(ir::Node statement);
  /// The innermost open block, or null.
  ir::Block* block() const;
  ir::Block& block(const Site& site) const;

  /// The IR's name for a new definition: the script's own, unless that would hide another. Python
  /// values may still refer to what is hidden, and in the IR only a name can.
  ir::Name claim(ir::Name wanted, bool for_block = false);
  void release(ir::Name name) { visible_.erase(name); }

  ir::Function function;
  /// The buffers of the implicit root block.
  ir::Nodes root_allocations;
  /// The open loops, without their bodies.
  std::vector<ir::Loop> loops;
  /// Variables that the script declares, as `n = T.int32()`, and that something else must define.
  std::unordered_set<ir::Name> declared;
  /// Those that the signature introduces; declaring one again gives the same variable.
  std::unordered_map<ir::Name, ir::Node> symbols;
  /// The names that the function uses somewhere without a subscript or an attribute.
  std::unordered_set<ir::Name> bare_names;
  Scope* signature = nullptr;
  /// From 0.25, an assignment makes a one-element buffer and `T.alloc_buffer` is a statement.
  bool is_modern = false;

private:
  struct Level {
    ir::Block* block;
    ir::Nodes statements = {};
    std::vector<std::pair<size_t, ir::Node>> enclosures = {};
    std::vector<ir::Name> claimed = {};
  };
  std::vector<Level> levels_;
  std::unordered_set<ir::Name> visible_;
  std::unordered_map<ir::Name, int> last_suffix_;
};

/// What an interpreter remembers of TVMScript.
struct TirState {
  Builder* builder = nullptr;
  std::vector<class Module*> functions;
  std::optional<bool> has_modern_words;
};

/// A variable or buffer that takes its name from the assignment that receives it.
class Definition : public Object {
public:
  using Make = std::function<Value(ir::Name)>;
  explicit Definition(Make make) : make_(std::move(make)) {}
  std::string describe() const override { return "an unnamed definition"; }
  ir::Node expression(const Site& site) override;
  Value define(ir::Name name);

private:
  Make make_;
  Value defined_;
};

class BufferValue : public Object {
public:
  explicit BufferValue(ir::Buffer definition) : buffer(std::move(definition)) {}
  std::string describe() const override { return "the buffer " + buffer.name().string(); }
  Value attribute(const Site& site, ir::Name name) override;
  Value method(const Call& call) override;
  Value item(const Site& site, const Value& index) override;
  void set_item(const Site& site, const Value& index, const Value& value) override;
  ir::Node expression(const Site& site) override;

  ir::Buffer buffer;
  /// What the name stands for: the buffer, its storage (`A.data`), or its only element.
  enum class Role : uint8_t { Buffer, Storage, Scalar } role = Role::Buffer;
  bool is_matched_region = false;
};

/// From a subscript of a buffer, with slices or without.
ir::Node to_region(const Site& site, const Value& value);

/// A `Definition` of a second buffer over the storage of `source`.
Value define_view(const Site& site, const ir::Node& source, const ir::Buffer& unnamed);

/// A subscript with slices as a view of that region; any other value as it is.
Value slice_as_view(const Site& site, const Value& value);

/// Allocates a one-element buffer that is read and written as a variable.
BufferValue* allocate_scalar(const Site& site, ir::Name name, ir::Type type, ir::Name scope);

/// What `for` iterates over: a nest of loops, whose variables are still unnamed.
class LoopFrame : public Object {
public:
  std::string describe() const override { return "a loop"; }
  std::vector<ir::Loop> loops;
};

/// What `with` enters, apart from a definition.
class Frame : public Object {
public:
  enum class Kind : uint8_t { Block, Init, Annotations };
  explicit Frame(Kind what, ir::Name block = {}) : kind(what), name(block) {}
  std::string describe() const override { return "a scope"; }

  Kind kind;
  ir::Name name;
  std::vector<ir::Annotation> annotations;
};

/// A `@T.macro` or `@T.inline`: a call reads its body as statements of the calling function.
class Macro : public Object {
public:
  explicit Macro(UserFunction& definition) : definition_(definition) {}
  std::string describe() const override { return "a macro"; }
  Value call(const Call& call) override;

private:
  UserFunction& definition_;
};

/// Reads a `def` as TVMScript.
ir::Node read_prim_func(const Site& site, const UserFunction& definition, bool is_modern);

void add_function_attrs(const Site& site, const Value& dictionary, ir::Function& function);

/// Each adds a family of `T.*` calls.
void add_expression_calls(Library& library);
void add_buffer_calls(Library& library);
void add_statement_calls(Library& library);

} // namespace tirade::script
