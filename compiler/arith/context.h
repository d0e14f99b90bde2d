#pragma once

#include "compiler/arith/analyzer.h"

#include <functional>

// Traversals that keep an analyzer up to date. At each node it knows the enclosing loops' ranges,
// the blocks' predicates and axis domains, bindings, the conditions of `If`, `While` and
// `IfThenElse`, earlier asserts and assumptions, and that parameters' extents are not negative.
// An axis is known by its domain and not by its value, so that a block's body stays independent of
// the loops around it.
namespace tirade::arith {

using Change = std::function<ir::Node(const ir::Node&)>;

/// `ir::map_operands` in context: the step from which a pass makes its own recursion. What the
/// analyzer learns, it learns from the operands as changed. A statement of a `Seq` may become any
/// number of statements, or null.
ir::Node map_in_context(Analyzer& analyzer, const ir::Node& node, const Change& change);

/// `ir::rewrite` in context: operands first, and a node sees only what holds outside it.
ir::Node rewrite_in_context(Analyzer& analyzer, const ir::Node& node, const Change& change);

/// `ir::walk` in context: parents first, and false skips the operands.
void walk_in_context(Analyzer& analyzer, const ir::Node& node,
                     const std::function<bool(const ir::Node&)>& visit);

/// Tells the analyzer what holds in the loop's body, until the innermost `Scope` ends.
void enter_loop(Analyzer& analyzer, const ir::Loop& loop);

} // namespace tirade::arith
