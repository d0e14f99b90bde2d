#pragma once

#include "compiler/arith/analyzer.h"
#include "compiler/arith/linear.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/regions.h"

namespace tirade::passes {

inline bool is_branch(const Node& node) {
  return node.is(Op::If) || node.is(Op::IfThenElse) || node.is(Op::Select);
}

using schedule::conjuncts;

/// True if there are no parts.
Node conjunction(const Nodes& parts);

/// For a comparison of scalar indices, the sum that is at most zero exactly where it holds.
std::optional<arith::LinearForm> as_inequality(const Node& condition);

/// Replaces these conditions by true, and drops the arms that are then never taken.
Node assuming(const Node& node, const Nodes& conditions);

/// Whether the expression is defined for all values that the analyzer allows. A guard or a loop
/// bound that moves needs this: `arith::can_speculate` lets it overflow.
bool cannot_fail(const Node& expression, arith::Analyzer& analyzer);

} // namespace tirade::passes
