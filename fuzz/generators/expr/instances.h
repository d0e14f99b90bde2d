#pragma once

#include "fuzz/generators/draft.h"
#include "fuzz/generators/expr/shapes.h"

namespace tirade::fuzz::expr_case {

/// What one case dwells on.
struct Focus {
  Draft& draft;
  std::vector<Family> families;
};

/// An integer of that type, or a condition on such integers: one of the shapes, over terms of the
/// scope and, `depth` levels down, over other shapes. Many are changed a little on the way, since a
/// rule is most often wrong for what nearly meets it.
ir::Node shaped_expression(const Focus& focus, ir::Type type, int depth);
ir::Node shaped_integer(const Focus& focus, ir::Type type, int depth);

/// A variable, a load or another small integer; for a vector type, mostly a ramp or a broadcast.
ir::Node integer_leaf(Draft& draft, ir::Type type);

/// A condition that an analysis can learn from: a bound, a relation or a residue.
ir::Node informative_condition(Draft& draft, ir::Type type);

} // namespace tirade::fuzz::expr_case
