#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tirade::ir {

/// Every kind of node. `op.cpp` has a row for each, and `views.h` names the operands.
// clang-format off
enum class Op : uint8_t {
  // Leaves.
  IntConst, FloatConst, String, Var, BufferRef,
  // `Div` and `Mod` round toward zero; `Div` also divides floats.
  Add, Sub, Mul, Div, Mod, FloorDiv, FloorMod, Min, Max,
  Eq, Ne, Lt, Le, Gt, Ge,
  // `And` and `Or` evaluate both operands.
  And, Or, Not,
  BitAnd, BitOr, BitXor, BitNot, Shl, Shr,
  // `Select` evaluates both arms, `IfThenElse` only the chosen one.
  Cast, Reinterpret, Select, IfThenElse, Let, Load, Ramp, Broadcast, Shuffle,
  // Intrinsics.
  Abs, Exp, Exp2, Exp10, Log, Log2, Log10, Log1p, Sqrt, Rsqrt,
  Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Sigmoid,
  Floor, Ceil, Trunc, Round, NearbyInt,
  Pow, Atan2, Hypot, CopySign, NextAfter, Fmod, Fma, IsNan, IsInf, IsFinite,
  Popcount, Clz, QMultiplyShift, QMultiplyShiftPerAxis, Likely,
  // A call whose meaning is unknown; the payload is its name.
  Opaque,
  // Statements. `Bind`, `Allocate` and `View` define a name for the rest of their `Seq`.
  Seq, Store, For, While, If, Bind, Allocate, View, Assert, Assume, Evaluate, Annotate, Block,
  // Parts of statements, functions and schedule steps.
  None, List, Attr, Range, Region, Buffer, Axis, Match, Function, Item, Lambda,
  // The graph level: `graph/views.h` names the operands.
  Module, Graph, Param, Scope, Dataflow, Define, MatchCast,
  Apply, Call, CallTir, Choose, Tuple, Shape, Constant,
  TensorType, ShapeType, TupleType,
};
// clang-format on

/// What may stand at an operand position.
enum class Slot : uint8_t {
  End,
  Expr,
  Statement,
  Body,         ///< A `Seq`.
  OptionalBody, ///< A `Seq` or `None`.
  Definition,   ///< The `Var` or `BufferRef` that is defined here, for the operands after it.
  Definitions,
  BufferUse,
  Buffer,
  Range,
  RangeOrExpr,
  Region,
  Exprs,
  Attrs,
  Axes,
  Buffers,
  Matches,
  OptionalRegions, ///< A `List` of regions, or `None` where they are left to be inferred.
  Params,
  Callable, ///< A `Graph` or a `Function`.
  Scope,
  Binding,   ///< A `Define` or a `MatchCast`.
  Bindings,  ///< A `List` of those and of `Dataflow` blocks.
  Value,     ///< What a graph may compute.
  ValueType, ///< The type of such a value, or `None` where it is not stated.
  Pattern,   ///< A type. An undefined variable that stands alone as an extent is defined by it.
  Anything,
};

/// How a node's type follows from its operands.
enum class TypeRule : uint8_t {
  Void,
  Given,     ///< Stated when the node is built.
  Same,      ///< All operands have one type, which is the result's.
  Predicate, ///< All operands have one type; the result is bool, with their lanes.
  Count,     ///< int32, with the first operand's lanes; the operands' widths may differ.
  Last,      ///< The last operand's.
  Widen,     ///< The first operand's, with the lanes in the payload.
  Load,
  Shuffle,
};

/// The element types that an operator's operands may have, as a bit set.
enum Domain : uint8_t {
  kBools = 1,
  kIntegers = 2,
  kFloats = 4,
  kBits = kBools | kIntegers,
  kNumbers = kBools | kIntegers | kFloats,
};

enum class Category : uint8_t { Leaf, Operator, Intrinsic, Statement, Part, Graph };

struct OpInfo {
  Op op;
  Category category;
  /// Unique. Where TVM has a constructor for the node, it is `T.<name>`.
  std::string_view name;
  std::array<Slot, 9> slots;
  TypeRule type_rule = TypeRule::Void;
  Domain domain = kNumbers;
  /// TVM's folding spellings, where it has them: `T.<function>(...)`, and a Python operator.
  std::string_view function = {};
  std::string_view symbol = {};
  /// The last slot stands for any number of operands, none included.
  bool variadic = false;
  /// Names defined below this node are not visible after it.
  bool opens_scope = false;
  bool commutative = false;

  /// The number of slots.
  size_t arity() const;
  Slot slot(size_t operand) const;
};

std::span<const OpInfo> all_ops();
const OpInfo& info(Op op);

constexpr bool is_expression(Op op) { return op <= Op::Opaque && op != Op::BufferRef; }
constexpr bool is_statement(Op op) { return op >= Op::Seq && op <= Op::Block; }
constexpr bool is_value_type(Op op) { return op >= Op::TensorType && op <= Op::TupleType; }
constexpr bool is_comparison(Op op) { return op >= Op::Eq && op <= Op::Ge; }
constexpr bool is_division(Op op) { return op >= Op::Div && op <= Op::FloorMod; }

} // namespace tirade::ir
