#pragma once

#include "compiler/ir/build.h"
#include "compiler/ir/tensor.h"

// Named access to the nodes of the graph level, in the manner of `ir/views.h`. A graph value is
// named by a `Var` of handle type; a symbolic extent is a `Var` of int64. `Apply` is in
// `operators.h`. `Item` (the payload is the position) takes a field of a tuple, and `Opaque` is a
// call whose meaning is unknown.
namespace tirade::ir::graph {

struct TensorType {
  Type dtype;  ///< Void if it is not stated.
  Nodes shape; ///< Each an int64 expression, or `None` where it is not known.
  bool has_rank = true;
  static TensorType of(const Node& node);
  Node node() const;
};

struct ShapeType {
  Nodes extents; ///< As in a `TensorType`.
  bool has_rank = true;
  static ShapeType of(const Node& node);
  Node node() const;
};

Node tensor_type(Type dtype, const std::vector<int64_t>& shape);
inline Node tuple_type(Nodes fields) { return {Op::TupleType, std::move(fields)}; }

inline Node value_name(Name name) { return variable(name, kHandle); }
inline Node tuple(Nodes fields) { return {Op::Tuple, std::move(fields)}; }
inline Node item(const Node& fields, int64_t position) { return {Op::Item, {fields}, position}; }
inline Node shape(Nodes extents) { return {Op::Shape, std::move(extents)}; }
inline Node tensor_constant(Tensor value) {
  return {Op::Constant, {}, SharedTensor(std::move(value))};
}
/// int64 constants.
Nodes integers(const std::vector<int64_t>& values);
/// The values, if all are integer constants.
std::optional<std::vector<int64_t>> as_integers(const Nodes& nodes);

/// A variable that is not yet defined and stands alone as an extent is defined by the argument.
struct Param {
  Node variable, type;
  Span span = {};
  static Param of(const Node& node);
  Node node() const;
};

/// Names a value for the rest of its `Scope`. Also `MatchCast`, whose type is checked at run time
/// and defines extents as a parameter's does.
struct Define {
  Node variable, value;
  Node type = {}; ///< Null where it is left to be inferred.
  Op op = Op::Define;
  /// In a dataflow block: it is an output even if nothing after the block uses it.
  bool is_output = false;
  Span span = {};
  static Define of(const Node& node);
  Node node() const;
};

/// Its outputs are the names that are used after it, and those marked `is_output`.
inline Node dataflow(Nodes bindings) { return {Op::Dataflow, std::move(bindings)}; }

struct Scope {
  Nodes bindings; ///< Each a `Define`, a `MatchCast` or a `Dataflow` block of those.
  Node result;
  static Scope of(const Node& node);
  Node node() const;
  /// The bindings in order, without the blocks around them.
  Nodes flat_bindings() const;
};

/// `if`: the condition is a bool tensor of rank 0, or a scalar expression; the arms are `Scope`s.
struct Choose {
  Node condition, when_true, when_false;
  Span span = {};
  static Choose of(const Node& node);
  Node node() const;
};

/// A call of a `Graph`: of the module's, named by a `String`, or of a local one, named by a `Var`.
struct Call {
  Node callee;
  Nodes arguments;
  Span span = {};
  static Call of(const Node& node);
  Node node() const;
};

/// A call of the module's `Function`, which takes the arguments, a new buffer for each result and
/// the scalars, and must write all of each result.
struct CallTir {
  Name callee;
  Nodes arguments; ///< Tensors; also scalar expressions, passed where they stand.
  Node type;       ///< A `TensorType`, or a `TupleType` of several.
  Nodes scalars = {};
  /// Empty, or for each result the position of the argument that is overwritten to give it, or -1.
  Nodes in_place = {};
  Span span = {};
  static CallTir of(const Node& node);
  Node node() const;
};

struct Graph {
  Name name = "main";
  Nodes params;
  /// Relax's function attributes, and the flags `private` and `impure`. With the flag `te`, the
  /// program is written as tensor expressions, with no Relax around it.
  Nodes attrs = {};
  Node result_type = {}; ///< Null where it is left to be inferred.
  Node body;             ///< A `Scope`.
  Span span = {};
  static Graph of(const Node& node);
  Node node() const;
};

struct Module {
  Nodes functions; ///< `Graph`s and `Function`s.
  Name entry = "main";
  static Module of(const Node& node);
  Node node() const;
  /// Null if there is none of that name.
  Node find(Name name) const;
  Graph entry_graph() const { return Graph::of(find(entry)); }
};

/// The parameters of a `Function`; for a `Module`, a `Buffer` for each array that its entry takes.
/// A tuple `t` gives `t_0`, `t_1` and so on, and a shape is a vector of int64.
Nodes parameters_of(const Node& program);

/// `output0`, `output1` and so on.
Name result_name(size_t position);

} // namespace tirade::ir::graph
