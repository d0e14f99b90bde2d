#include "compiler/ir/op.h"

#include <algorithm>

namespace tirade::ir {
namespace op_table {
namespace {

using enum Slot;

constexpr OpInfo leaf(Op op, std::string_view name) {
  return {op, Category::Leaf, name, {}, TypeRule::Given};
}

constexpr OpInfo binary(Op op, std::string_view name, Domain domain, std::string_view function,
                        std::string_view symbol) {
  return {op, Category::Operator, name, {Expr, Expr}, TypeRule::Same, domain, function, symbol};
}

constexpr OpInfo comparison(Op op, std::string_view name, std::string_view symbol) {
  return {op, Category::Operator, name, {Expr, Expr}, TypeRule::Predicate, kNumbers, "", symbol};
}

constexpr OpInfo intrinsic(Op op, std::string_view name, int arity, Domain domain = kFloats,
                           TypeRule rule = TypeRule::Same) {
  OpInfo row{op, Category::Intrinsic, name, {}, rule, domain, name};
  std::fill_n(row.slots.begin(), arity, Expr);
  return row;
}

constexpr OpInfo commutes(OpInfo row) {
  row.commutative = true;
  return row;
}

constexpr OpInfo repeats(OpInfo row) {
  row.variadic = true;
  return row;
}

constexpr OpInfo scoped(OpInfo row) {
  row.opens_scope = true;
  return row;
}

constexpr OpInfo kRows[] = {
    leaf(Op::IntConst, "IntConst"),
    leaf(Op::FloatConst, "FloatConst"),
    leaf(Op::String, "String"),
    leaf(Op::Var, "Var"),
    leaf(Op::BufferRef, "BufferRef"),
    commutes(binary(Op::Add, "Add", kNumbers, "", "+")),
    binary(Op::Sub, "Sub", kNumbers, "", "-"),
    commutes(binary(Op::Mul, "Mul", kNumbers, "", "*")),
    binary(Op::Div, "Div", kNumbers, "truncdiv", "/"),
    binary(Op::Mod, "Mod", kBits, "truncmod", ""),
    binary(Op::FloorDiv, "FloorDiv", kBits, "floordiv", "//"),
    binary(Op::FloorMod, "FloorMod", kBits, "floormod", "%"),
    commutes(binary(Op::Min, "Min", kNumbers, "min", "")),
    commutes(binary(Op::Max, "Max", kNumbers, "max", "")),
    commutes(comparison(Op::Eq, "EQ", "==")),
    commutes(comparison(Op::Ne, "NE", "!=")),
    comparison(Op::Lt, "LT", "<"),
    comparison(Op::Le, "LE", "<="),
    comparison(Op::Gt, "GT", ">"),
    comparison(Op::Ge, "GE", ">="),
    commutes(binary(Op::And, "And", kBools, "", "and")),
    commutes(binary(Op::Or, "Or", kBools, "", "or")),
    {Op::Not, Category::Operator, "Not", {Expr}, TypeRule::Same, kBools, "", "not"},
    commutes(binary(Op::BitAnd, "BitwiseAnd", kBits, "bitwise_and", "&")),
    commutes(binary(Op::BitOr, "BitwiseOr", kBits, "bitwise_or", "|")),
    commutes(binary(Op::BitXor, "BitwiseXor", kBits, "bitwise_xor", "^")),
    {Op::BitNot,
     Category::Operator,
     "BitwiseNot",
     {Expr},
     TypeRule::Same,
     kBits,
     "bitwise_not",
     "~"},
    binary(Op::Shl, "LShift", kIntegers, "shift_left", "<<"),
    binary(Op::Shr, "RShift", kIntegers, "shift_right", ">>"),
    {Op::Cast, Category::Operator, "Cast", {Expr}, TypeRule::Given, kNumbers, "cast"},
    {Op::Reinterpret,
     Category::Operator,
     "reinterpret",
     {Expr},
     TypeRule::Given,
     kNumbers,
     "reinterpret"},
    {Op::Select, Category::Operator, "Select", {Expr, Expr, Expr}, TypeRule::Last},
    {Op::IfThenElse,
     Category::Operator,
     "if_then_else",
     {Expr, Expr, Expr},
     TypeRule::Last,
     kNumbers,
     "if_then_else"},
    scoped({Op::Let, Category::Operator, "Let", {Expr, Definition, Expr}, TypeRule::Last}),
    repeats({Op::Load, Category::Operator, "BufferLoad", {BufferUse, Expr}, TypeRule::Load}),
    {Op::Ramp, Category::Operator, "Ramp", {Expr, Expr}, TypeRule::Widen, kIntegers},
    {Op::Broadcast, Category::Operator, "Broadcast", {Expr}, TypeRule::Widen},
    {Op::Shuffle, Category::Operator, "Shuffle", {Exprs, Exprs}, TypeRule::Shuffle},
    intrinsic(Op::Abs, "abs", 1, kNumbers),
    intrinsic(Op::Exp, "exp", 1),
    intrinsic(Op::Exp2, "exp2", 1),
    intrinsic(Op::Exp10, "exp10", 1),
    intrinsic(Op::Log, "log", 1),
    intrinsic(Op::Log2, "log2", 1),
    intrinsic(Op::Log10, "log10", 1),
    intrinsic(Op::Log1p, "log1p", 1),
    intrinsic(Op::Sqrt, "sqrt", 1),
    intrinsic(Op::Rsqrt, "rsqrt", 1),
    intrinsic(Op::Sin, "sin", 1),
    intrinsic(Op::Cos, "cos", 1),
    intrinsic(Op::Tan, "tan", 1),
    intrinsic(Op::Asin, "asin", 1),
    intrinsic(Op::Acos, "acos", 1),
    intrinsic(Op::Atan, "atan", 1),
    intrinsic(Op::Sinh, "sinh", 1),
    intrinsic(Op::Cosh, "cosh", 1),
    intrinsic(Op::Tanh, "tanh", 1),
    intrinsic(Op::Asinh, "asinh", 1),
    intrinsic(Op::Acosh, "acosh", 1),
    intrinsic(Op::Atanh, "atanh", 1),
    intrinsic(Op::Erf, "erf", 1),
    intrinsic(Op::Sigmoid, "sigmoid", 1),
    intrinsic(Op::Floor, "floor", 1),
    intrinsic(Op::Ceil, "ceil", 1),
    intrinsic(Op::Trunc, "trunc", 1),
    intrinsic(Op::Round, "round", 1),
    intrinsic(Op::NearbyInt, "nearbyint", 1),
    intrinsic(Op::Pow, "pow", 2),
    intrinsic(Op::Atan2, "atan2", 2),
    intrinsic(Op::Hypot, "hypot", 2),
    intrinsic(Op::CopySign, "copysign", 2),
    intrinsic(Op::NextAfter, "nextafter", 2),
    intrinsic(Op::Fmod, "fmod", 2),
    intrinsic(Op::Fma, "fma", 3),
    intrinsic(Op::IsNan, "isnan", 1, kFloats, TypeRule::Predicate),
    intrinsic(Op::IsInf, "isinf", 1, kFloats, TypeRule::Predicate),
    intrinsic(Op::IsFinite, "isfinite", 1, kFloats, TypeRule::Predicate),
    intrinsic(Op::Popcount, "popcount", 1, kIntegers),
    intrinsic(Op::Clz, "clz", 1, kIntegers, TypeRule::Count),
    intrinsic(Op::QMultiplyShift, "q_multiply_shift", 4, kIntegers, TypeRule::Count),
    intrinsic(Op::QMultiplyShiftPerAxis, "q_multiply_shift_per_axis", 7, kBits, TypeRule::Count),
    intrinsic(Op::Likely, "likely", 1, kBools),
    repeats({Op::Opaque, Category::Operator, "Opaque", {Anything}, TypeRule::Given}),
    scoped(repeats({Op::Seq, Category::Statement, "Seq", {Statement}})),
    repeats({Op::Store, Category::Statement, "Store", {BufferUse, Expr, Expr}}),
    scoped({Op::For, Category::Statement, "For", {Expr, Expr, Expr, Attrs, Definition, Body}}),
    {Op::While, Category::Statement, "While", {Expr, Body}},
    {Op::If, Category::Statement, "If", {Expr, Body, Body}},
    {Op::Bind, Category::Statement, "Bind", {Expr, Definition}},
    {Op::Allocate, Category::Statement, "Allocate", {Buffer}},
    {Op::View, Category::Statement, "View", {BufferUse, Buffer}},
    {Op::Assert, Category::Statement, "Assert", {Expr}},
    {Op::Assume, Category::Statement, "Assume", {Expr}},
    {Op::Evaluate, Category::Statement, "Evaluate", {Expr}},
    {Op::Annotate, Category::Statement, "Annotate", {Anything, Anything, Body}},
    scoped({Op::Block,
            Category::Statement,
            "Block",
            {Expr, Axes, Buffers, Matches, OptionalRegions, OptionalRegions, Attrs, OptionalBody,
             Body}}),
    {Op::None, Category::Part, "None", {}},
    repeats({Op::List, Category::Part, "List", {Anything}}),
    {Op::Attr, Category::Part, "Attr", {Anything}},
    {Op::Range, Category::Part, "Range", {Expr, Expr}},
    repeats({Op::Region, Category::Part, "Region", {BufferUse, RangeOrExpr}}),
    {Op::Buffer, Category::Part, "Buffer", {Exprs, Exprs, Expr, Attrs, Definition}},
    {Op::Axis, Category::Part, "Axis", {Range, Expr, Definition}},
    {Op::Match, Category::Part, "Match", {Region, Buffer}},
    scoped({Op::Function, Category::Part, "Function", {Params, Attrs, Body}}),
    {Op::Item, Category::Part, "Item", {Anything}},
    scoped({Op::Lambda, Category::Part, "Lambda", {Definitions, Anything}}),
    repeats({Op::Module, Category::Graph, "Module", {Callable}}),
    scoped({Op::Graph, Category::Graph, "Graph", {Params, Attrs, ValueType, Scope}}),
    {Op::Param, Category::Graph, "Param", {ValueType, Definition}},
    scoped({Op::Scope, Category::Graph, "Scope", {Bindings, Value}}),
    repeats({Op::Dataflow, Category::Graph, "Dataflow", {Binding}}),
    {Op::Define, Category::Graph, "Define", {Value, ValueType, Definition}},
    {Op::MatchCast, Category::Graph, "MatchCast", {Value, Pattern, Definition}},
    repeats({Op::Apply, Category::Graph, "Apply", {Anything}}),
    repeats({Op::Call, Category::Graph, "Call", {Value, Value}}),
    {Op::CallTir, Category::Graph, "CallTir", {Value, ValueType, Exprs, Exprs}},
    {Op::Choose, Category::Graph, "Choose", {Value, Scope, Scope}},
    repeats({Op::Tuple, Category::Graph, "Tuple", {Value}}),
    repeats({Op::Shape, Category::Graph, "Shape", {Expr}}),
    {Op::Constant, Category::Graph, "Constant", {}},
    {Op::TensorType, Category::Graph, "TensorType", {Anything}, TypeRule::Given},
    {Op::ShapeType, Category::Graph, "ShapeType", {Anything}},
    repeats({Op::TupleType, Category::Graph, "TupleType", {ValueType}}),
};

static_assert(std::ranges::all_of(kRows,
                                  [](const OpInfo& row) {
                                    return &row == &kRows[static_cast<size_t>(row.op)];
                                  }),
              "the rows stand in the order of Op");

} // namespace
} // namespace op_table

size_t OpInfo::arity() const { return std::ranges::find(slots, Slot::End) - slots.begin(); }

Slot OpInfo::slot(size_t operand) const {
  if (operand < slots.size() && slots[operand] != Slot::End) {
    return slots[operand];
  }
  return variadic ? slots[arity() - 1] : Slot::End;
}

std::span<const OpInfo> all_ops() { return op_table::kRows; }

const OpInfo& info(Op op) { return op_table::kRows[static_cast<size_t>(op)]; }

} // namespace tirade::ir
