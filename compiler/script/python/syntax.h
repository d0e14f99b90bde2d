#pragma once

#include "compiler/ir/error.h"
#include "compiler/ir/name.h"

#include <vector>

namespace tirade::script {

/// How deep expressions, statements, calls and data may nest. It keeps every recursion over a
/// script, or over the IR made from it, within the stack.
inline constexpr uint32_t kMaxDepth = 4096;

/// The kinds of Python syntax, each with its parts. An omitted part is `Absent`.
enum class Form : uint8_t {
  Absent,
  // Expressions.
  Identifier,
  Integer,
  Real,
  String,
  Template, ///< An f-string.
  None,
  True,
  False,
  Unread,        ///< Something that we parse and give no meaning; `name` says what.
  Attribute,     ///< object
  Subscript,     ///< object, index
  Slice,         ///< start, stop, step
  Call,          ///< callee, arguments...
  Keyword,       ///< value
  Star,          ///< value
  DoubleStar,    ///< value
  Unary,         ///< operand
  Binary,        ///< left, right
  Logical,       ///< left, right
  Comparison,    ///< first, then for each link of the chain a `Unary` with the next operand
  Conditional,   ///< condition, then, otherwise
  Alias,         ///< value, target: `value as target` and `target := value`
  Lambda,        ///< parameters, result
  Parameter,     ///< annotation, default; a `Star` or `DoubleStar` may wrap it
  Tuple,         ///< items...
  List,          ///< items...
  Dictionary,    ///< a `Tuple` of key and value, or a `DoubleStar`, for each entry
  Comprehension, ///< element, then clauses: a `For` of target and source, or a condition
  // Statements; any expression is one too.
  Block,     ///< statements...
  Assign,    ///< value, targets...
  Update,    ///< target, value
  Annotated, ///< target, annotation, value
  If,        ///< condition, body, else
  For,       ///< target, source, body, else
  While,     ///< condition, body, else
  With,      ///< items, body
  Try,       ///< body, else, finally; the handlers are dropped
  Def,       ///< parameters, body, decorators, type parameters
  Class,     ///< body, decorators
  Import,    ///< the name that `name`, a dotted path, is bound to
  Return,    ///< value
  Assert,    ///< condition, message
  Global,    ///< the names, as an expression
  Raise,
  Break,
  Continue,
  Pass,
};

struct Syntax {
  Form form = Form::Absent;
  uint32_t depth = 1;
  ir::Span span = {};
  /// An identifier, an operator's symbol, or a string's value.
  ir::Name name = {};
  /// An integer, or the bits of a double.
  uint64_t number = 0;
  std::vector<Syntax> parts = {};

  bool is(Form other) const { return form == other; }
  explicit operator bool() const { return form != Form::Absent; }
  const Syntax& operator[](size_t part) const { return parts[part]; }
};

/// Both throw a located `ir::InputError`. Lines are counted from `first_line`.
Syntax parse_module(std::string_view text, uint32_t first_line = 1);
Syntax parse_expression(std::string_view text, uint32_t first_line = 1);

} // namespace tirade::script
