#pragma once

#include "compiler/schedule/state.h"

namespace tirade::schedule {

/// Refuses unless running the perfect nest `band`, outermost first, in the new order of its
/// variables keeps the meaning. `site` is that of the outermost loop.
void require_permutable(const State& state, const Site& site, const ir::Nodes& band,
                        const Names& order);

/// The function, with each parallel and vectorized loop shown to have independent iterations. A
/// temporary that each iteration computes for itself is moved into the loop. Refuses otherwise.
ir::Node with_independent_loops(State& state);

} // namespace tirade::schedule
