#pragma once

#include "reports/store.h"

namespace tirade::reports {

/// A campaign's `index.html`: its counts, and its findings with links to their files.
std::string write_index(const Totals& totals, std::span<const Finding> findings);

} // namespace tirade::reports
