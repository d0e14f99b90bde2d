#pragma once

#include "fuzz/generators/schedule/domains.h"

namespace tirade::fuzz::schedule_case {

/// The block under loops that run its whole domain: mostly one plain loop for each axis, at times
/// in another order, shifted, split with a guard, or fused. With `skips`, a predicate leaves some
/// elements out.
ir::Node loop_nest(Draft& draft, const Domain& domain, ir::Block block, bool skips);

} // namespace tirade::fuzz::schedule_case
