#pragma once

#include "compiler/arith/limits.h"
#include "compiler/ir/walk.h"
#include "fuzz/generators/choices.h"

#include <string>

// Operands to try, and the reference's word on what expressions make of them.
namespace tirade::testing {

inline constexpr ir::Type kIntegerTypes[] = {ir::kInt32, ir::kInt8,  ir::kInt64,  ir::kUInt32,
                                             ir::kUInt8, ir::kInt16, ir::kUInt64, ir::kUInt16};

/// In rising order: what the type holds of -8..8, and its edges and their halves.
const ir::Nodes& sample_values(ir::Type type);

/// A range of samples that holds this one, or null ends for the whole type.
ir::Range range_around(fuzz::Choices& choices, const ir::Node& sample);

/// Null where the expression is undefined.
ir::Node value_at(const ir::Node& expression, const ir::Substitution& point);

/// Empty if `after` is undefined or different at the point only where `before` is undefined.
std::string refinement_fault(const ir::Node& before, const ir::Node& after,
                             const ir::Substitution& point);

/// The pattern or shape, with its int32 parts in another type.
ir::Node retyped(const ir::Node& pattern, ir::Type type);

std::string describe(const ir::Substitution& point);

} // namespace tirade::testing
