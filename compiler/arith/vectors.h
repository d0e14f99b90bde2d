#pragma once

#include "compiler/arith/matcher.h"

namespace tirade::arith {

/// Moves an operation on ramps and broadcasts into their scalars, or resolves a shuffle. Null if
/// there is nothing to do.
ir::Node simplify_vector(Facts& facts, const ir::Node& node, const Finish& finish);

} // namespace tirade::arith
