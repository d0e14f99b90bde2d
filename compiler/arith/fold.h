#pragma once

#include "compiler/ir/node.h"

namespace tirade::arith {

/// The constant that a scalar operator on constants gives, at its type's own width. Anything else
/// comes back as it is, and so does an undefined operation: it may lie on a path never taken.
ir::Node fold(const ir::Node& node);

/// `fold`, from the leaves up.
ir::Node fold_constants(const ir::Node& node);

} // namespace tirade::arith
