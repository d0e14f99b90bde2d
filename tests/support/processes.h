#pragma once

#include <sys/types.h>
#include <vector>

namespace tirade::testing {

/// The processes below one, each before its own children.
std::vector<pid_t> descendants_of(pid_t ancestor);

} // namespace tirade::testing
