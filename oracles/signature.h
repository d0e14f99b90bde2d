#pragma once

#include "compiler/ir/node.h"

// The parts of a signature. None holds a line number, an address, a name or a constant, so that
// different programs, and different releases, give one bug the same text.
namespace tirade::oracles {

/// The fixed wording of an error message about this function.
std::string message_key(const std::string& message, const ir::Node& function);

/// The operators in the smallest part of `before` that differs in `after`.
std::string change_key(const ir::Node& before, const ir::Node& after);

/// Whether the function's blocks have initializers and predicates, which schedule steps mishandle
/// in separate ways; each part starts with a comma.
std::string block_key(const ir::Node& function);

/// The operators in a node, without those that nearly every program has.
std::string operator_key(const ir::Node& node);

} // namespace tirade::oracles
