#pragma once

#include "compiler/ir/tensor.h"
#include "compiler/ir/walk.h"

namespace tirade::reference {

/// The extents of the array that a parameter takes, the lanes of its elements included.
ir::Nodes argument_shape(const ir::Node& param);

/// Zeros of the parameter's type and shape; nothing if these constants do not give it a shape.
std::optional<ir::Tensor> blank_argument(const ir::Node& param, const ir::Substitution& symbols);

/// The constants that an argument gives a scalar parameter, or the symbols in a buffer's shape.
/// Those that `symbols` has already stay as they are.
void learn_symbols(const ir::Node& param, const ir::Tensor& argument, ir::Substitution& symbols);

} // namespace tirade::reference
