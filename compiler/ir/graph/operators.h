#pragma once

#include "compiler/ir/graph/views.h"

// The table of graph operators. A row is a Python function of TVM's, with its signature.
namespace tirade::ir::graph {

/// What an operand of an `Apply` is. Any may be `None` where that is its default.
enum class Kind : uint8_t {
  Tensor,
  Tensors, ///< A tuple of tensors: a `Tuple`, or the name of one.
  Shape,   ///< A `Shape`, or a value of shape type. `reshape` takes one extent of -1.
  Scalar,  ///< A scalar expression, typed as Relax's `prim_value` is; it may use symbolic extents.
  Scalars, ///< A `List` of int64 expressions.
  Int,     ///< An int64 constant.
  Axis,    ///< The same; negative from the end.
  Ints,    ///< A `List` of int64 constants. A window's attribute may have one for all dimensions.
  Axes,
  IntOrInts,
  Float, ///< A float64 constant.
  Floats,
  Bool,
  Dtype,    ///< A `String`.
  Text,     ///< A `String`.
  IndexMap, ///< A `Lambda` from int64 indices to a `List` of them.
};

/// Whether it is computed by the graph; the rest are attributes.
constexpr bool is_value(Kind kind) { return kind <= Kind::Shape; }

struct Parameter {
  Name name;
  Kind kind = Kind::Tensor;
  Node fallback = {}; ///< The default in the newest release; null if the operand is required.
  /// Releases differ in the default, so a script must always state the operand.
  bool must_state = false;
  std::vector<Name> choices = {}; ///< Of a `Text`, where there is a fixed set.
};

/// Whether the operand has the form that the parameter asks for.
bool suits(const Node& operand, const Parameter& parameter);

/// How TVM is asked for the operator.
enum class Family : uint8_t {
  Relax,  ///< `R.<name>(...)`.
  Topi,   ///< `<name>(...)`, which starts with `topi.`, on tensor expressions.
  Packed, ///< `R.call_pure_packed("<name>", ...)`.
};

class Typing;

struct Operator {
  Name name; ///< Such as `add`, `nn.conv2d` or `topi.nn.global_pool`.
  Family family = Family::Relax;
  std::vector<Parameter> parameters; ///< In the order of the Python signature.
  Domain domain = kNumbers;          ///< The dtypes that the first tensor may have.
  int since = 19;                    ///< The first supported release, 0.N, that has it.
  /// A row has one of the two: a rule that gives the result's type, or, if it is only another way
  /// to say something, a function that says it with other operators. See `types.h`.
  Node (*type_rule)(const Typing&) = nullptr;
  Node (*expansion)(const Typing&) = nullptr;

  /// Nothing if it has no such parameter.
  std::optional<size_t> position_of(std::string_view parameter) const;
};

std::span<const Operator> all_operators();
/// Null if there is none of that name.
const Operator* find_operator(Name name);

struct Apply {
  const Operator* op;
  Nodes operands; ///< One for each parameter, with the defaults filled in.
  Span span = {};
  static Apply of(const Node& node);
  Node node() const;
  const Node& operator[](std::string_view parameter) const;
  Node& operator[](std::string_view parameter);

  // The attributes of a well-typed call.
  bool has(std::string_view parameter) const { return !(*this)[parameter].is(Op::None); }
  int64_t integer(std::string_view parameter) const { return (*this)[parameter].integer(); }
  bool flag(std::string_view parameter) const { return integer(parameter) != 0; }
  double real(std::string_view parameter) const { return (*this)[parameter].real(); }
  std::string_view text(std::string_view parameter) const {
    return (*this)[parameter].name().text();
  }
  std::vector<int64_t> integers(std::string_view parameter) const;
  Type dtype(std::string_view parameter, Type if_none = kVoid) const;
};

/// Binds operands as Python would; `keywords` are `Attr`s. It brings each to its kind's form: an
/// integer of any type suits a `Float` or a `Bool`, one number suits a list, a `List` suits a
/// `Shape` or `Tensors`. Throws `InputError` for a missing or surplus operand, and `Unsupported`
/// for an unknown operator or keyword.
Node apply_operator(Name name, const Nodes& positional, const Nodes& keywords = {}, Span span = {});

} // namespace tirade::ir::graph
