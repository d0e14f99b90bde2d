#pragma once

#include "compiler/passes/statements.h"

namespace tirade::passes {

/// The body of a loop from zero to `lanes`, with all iterations run at once; null if it has no such
/// form. A statement that cannot be widened gets a scalar loop of its own.
Node widen_body(const Node& body, const Node& lane, int64_t lanes, FreshNames& names);

} // namespace tirade::passes
