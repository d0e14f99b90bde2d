#pragma once

#include "compiler/schedule/indices.h"

namespace tirade::schedule {

/// Those of the `varying` variables on which two evaluations must agree if they agree on all the
/// `values`. Other variables are the same in both, and both satisfy what the analyzer knows.
Names determined_by(const ir::Nodes& values, const Names& varying, arith::Analyzer& analyzer);

/// Whether that is all of them.
bool is_injective(const ir::Nodes& values, const Names& varying, arith::Analyzer& analyzer);

} // namespace tirade::schedule
