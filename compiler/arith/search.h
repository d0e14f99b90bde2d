#pragma once

#include "compiler/ir/node.h"

#include <functional>

namespace tirade::arith {

/// `ir::any_node`, in time that grows with the distinct nodes and not with the paths to them.
bool any_distinct_node(const ir::Node& node, const std::function<bool(const ir::Node&)>& holds);

/// Whether one of these variables occurs in the node.
bool uses_variable(const ir::Node& node, std::span<const ir::Name> names);

} // namespace tirade::arith
