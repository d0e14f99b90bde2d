#pragma once

#include "compiler/ir/node.h"

// Named access to operands. A view is a plain struct of a node's parts: read it with `Loop::of(n)`,
// change any field, and turn it back with `.node()`; or fill one in to build a new node. Null
// fields take their defaults, and a body that is not a `Seq` is wrapped in one.
//
// Operands stand in evaluation order, and a definition follows whatever cannot see it.
namespace tirade::ir {

/// Also `IfThenElse`, and the statement `If`, whose arms are `Seq`s.
struct Branch {
  Op op = Op::Select;
  Node condition, when_true, when_false = {};
  Span span = {};
  static Branch of(const Node& node);
  Node node() const;
};

/// A `Let` expression, or, with a null body, the statement `Bind`.
struct Binding {
  Node variable, value, body = {};
  Span span = {};
  static Binding of(const Node& node);
  Node node() const;
};

/// A `Load`, or, with a value, a `Store`. Only the last index may be a vector.
struct Access {
  Node buffer; ///< A `BufferRef`, whose type is the buffer's element type.
  Nodes indices;
  Node value = {};
  Span span = {};
  static Access of(const Node& node);
  Node node() const;
};

/// `for variable in range(start, stop, step)`; the bounds are evaluated once, and `step` > 0.
/// A `ThreadBinding` loop names its thread in the attribute `thread`.
struct Loop {
  Node variable, start = {}, stop, step = {};
  LoopKind kind = LoopKind::Serial;
  Nodes attrs = {};
  Node body;
  Span span = {};
  static Loop of(const Node& node);
  Node node() const;
  /// `stop - start`: a constant where both are, and `stop` itself from zero.
  Node extent() const;
};

struct WhileLoop {
  Node condition, body;
  Span span = {};
  static WhileLoop of(const Node& node);
  Node node() const;
};

/// `T.attr(subject, key, value)`: a hint to the compiler about `body`, with no meaning of its own.
struct Annotation {
  Name key;
  Node subject, value, body;
  Span span = {};
  static Annotation of(const Node& node);
  Node node() const;
};

/// The half-open interval from `start` to `stop`.
struct Range {
  Node start, stop;
  /// A bare index, as regions may hold, is the range of that one element.
  static Range of(const Node& node);
  Node node() const;
  Node extent() const;
};

/// The definition of a buffer. Among a function's parameters and in a `Match`, a variable that is
/// not yet defined and stands alone as an extent, stride or offset is defined by the argument.
struct Buffer {
  Node ref;
  Nodes shape;
  Nodes strides = {}; ///< In elements; empty for row-major order.
  Node offset = {};   ///< In elements, from the start of the underlying storage.
  Nodes attrs = {};   ///< `scope`, `align` and `offset_factor`, where they are not the default.
  Span span = {};
  /// Also takes the `Allocate`, `View` or `Match` that holds the definition.
  static Buffer of(const Node& node);
  Node node() const;
  Name name() const { return ref.name(); }
  Type element_type() const { return ref.type(); }
};

/// A second buffer over the storage that underlies `source`, as `T.decl_buffer(data=source.data)`.
struct View {
  Node source, buffer;
  Span span = {};
  static View of(const Node& node);
  Node node() const;
};

struct Region {
  Node buffer;
  Nodes ranges; ///< For each dimension a `Range` or a bare index.
  Span span = {};
  static Region of(const Node& node);
  Node node() const;
};

/// A buffer that stands for a region of another. Leading dimensions of extent 1 may be dropped.
struct Match {
  Node region, buffer;
  Span span = {};
  static Match of(const Node& node);
  Node node() const;
};

struct Axis {
  Node variable;
  AxisKind kind = AxisKind::Spatial;
  Node domain; ///< A `Range`.
  Node value;
  Span span = {};
  static Axis of(const Node& node);
  Node node() const;
};

/// A schedulable unit. A function's implicit root block is not a node: its buffers are `Allocate`
/// statements with the attribute `block_owned`.
struct Block {
  Name name;
  Node predicate = {};
  Nodes axes = {}, allocations = {}, matches = {};
  Node reads = {}, writes = {}; ///< `List`s of regions; null where they are left to be inferred.
  Nodes attrs = {};
  Node init = {}; ///< Null where there is none.
  Node body;
  Span span = {};
  static Block of(const Node& node);
  Node node() const;
};

struct Function {
  Name name = "main";
  Nodes params;     ///< Each a `Buffer` or a scalar `Var`.
  Nodes attrs = {}; ///< Keys lack the dialect's prefix: `noalias`, not `tir.noalias`.
  Node body;
  Span span = {};
  static Function of(const Node& node);
  Node node() const;
};

/// The name of a parameter, a buffer's definition or a variable.
Name defined_name(const Node& definition);

/// The value of the `Attr` with that key, or null.
Node find_attr(const Nodes& attrs, Name key);

} // namespace tirade::ir
