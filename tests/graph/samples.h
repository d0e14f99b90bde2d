#pragma once

#include "compiler/ir/graph/operators.h"
#include "oracles/reference/interpreter.h"

namespace tirade::testing {

/// One operator on random operands, as a module with its arguments and the reference's run.
struct Sample {
  ir::graph::Apply call;
  ir::Node module;
  ir::Arguments arguments;
  reference::Execution expected;
};

/// It knows only the table's signatures, and tries operands until some are valid. So it reaches
/// whatever the type rule accepts, and not only what a generator thinks of.
std::optional<Sample> sample_of(const ir::graph::Operator& op, uint64_t seed);

} // namespace tirade::testing
