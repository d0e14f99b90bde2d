#pragma once

#include "compiler/arith/facts.h"

namespace tirade::arith {

/// Joins the quotients and remainders of one value, as fusing the parts of a split needs.
Sum recombine(Facts& facts, Sum sum, ir::Type type);

/// The canonical form of a scalar integer sum, division, cast or comparison whose operands are
/// simplified. The node itself comes back if that form is larger, or could overflow.
ir::Node canonical_form(Facts& facts, const ir::Node& node);

} // namespace tirade::arith
