#pragma once

#include "compiler/ir/node.h"
#include "compiler/ir/tensor.h"
#include "fuzz/generators/choices.h"

namespace tirade::fuzz::expr_case {

/// An expression of the value's type that goes wrong if an analysis believes the value's range, or
/// its set of residues, to be any smaller than it is. `seen` is the output that the value filled.
/// It is defined wherever the value is.
ir::Node probe(Choices& choices, const ir::Node& value, const ir::Tensor& seen);

} // namespace tirade::fuzz::expr_case
