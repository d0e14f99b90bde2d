#pragma once

#include "compiler/script/python/value.h"

#include <functional>

// How TVM turns Python's values and operators into expressions, with its implicit steps spelled
// out.
namespace tirade::script {

bool is_expression(const Site& site, const Value& value);

/// A Python number becomes a literal: int32 where it fits, else int64; a float is float32.
ir::Node to_expression(const Site& site, const Value& value);
ir::Nodes to_expressions(const Site& site, const Values& values);

/// A Python number as a literal of this type, in range or not; an expression converted to it.
ir::Node to_typed(const Site& site, ir::Type type, const Value& value);

/// From `"int32"`, `T.int32` or `np.int32`.
ir::Type to_type(const Site& site, const Value& value);

/// Plain data, as attributes and schedule steps hold it. A float is float64, and a dictionary a
/// `List` of `Attr`s.
ir::Node to_data(const Site& site, const Value& value);
ir::Nodes to_attrs(const Site& site, const Value& dictionary);

/// TVM's implicit cast, which retypes literals and reaches into broadcasts and ramps.
ir::Node convert(ir::Type type, const ir::Node& value);

/// Broadcasts and converts two operands to the type that TVM gives their operator.
void match_types(ir::Node& a, ir::Node& b);

/// A node at the site; `promoted` matches the operands' types first.
ir::Node make_node(const Site& site, ir::Op op, ir::Nodes operands, ir::Payload payload = {},
                   ir::Type type = {});
ir::Node promoted(const Site& site, ir::Op op, ir::Node a, ir::Node b);

/// Throws `ir::InputError` for a tree too large to walk. Names can share a subtree, so a short
/// script can make one.
void check_size(const ir::Node& node, ir::Span span);

/// Evaluates an extent in quotes. `declare` gives the variable for each name that is new there.
Value evaluate_quoted(const Site& site, std::string_view text, struct Scope& scope,
                      const std::function<ir::Node(ir::Name)>& declare);

/// `stop - start`, if their variable terms cancel.
std::optional<int64_t> constant_distance(const ir::Node& start, const ir::Node& stop);

Value operate_on_expressions(const Site& site, std::string_view symbol, const Value& left,
                             const Value* right);
Value expression_attribute(const Site& site, const ir::Node& expression, ir::Name name);

} // namespace tirade::script
