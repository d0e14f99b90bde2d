#pragma once

#include "compiler/arith/analyzer.h"
#include "compiler/arith/facts.h"

namespace tirade::arith {

/// See `Analyzer::interval`.
Interval relax(Facts& facts, const ir::Node& expression, std::span<const ir::Name> relaxed);

} // namespace tirade::arith
