#pragma once

#include "compiler/arith/facts.h"

#include <functional>

namespace tirade::arith {

/// Simplifies a new node whose operands are simplified already.
using Finish = std::function<ir::Node(const ir::Node&)>;

/// The result of the first rule that applies at the root of the node, or null.
ir::Node apply_rules(Facts& facts, const ir::Node& node, const Finish& finish);

} // namespace tirade::arith
