#pragma once

#include <set>
#include <string>

namespace tirade::reports {

/// Pairs of a compiler and a signature.
using KnownBugs = std::set<std::pair<std::string, std::string>>;

/// The bugs of a campaign folder, or those that the scripts below a corpus folder record. Throws
/// `ir::InputError`.
KnownBugs read_known_bugs(const std::string& folder);

} // namespace tirade::reports
