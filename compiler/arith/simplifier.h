#pragma once

#include "compiler/arith/facts.h"

namespace tirade::arith {

/// Simplifies each distinct node once, from the leaves up.
ir::Node simplify(Facts& facts, const ir::Node& expression);

} // namespace tirade::arith
