#pragma once

#include "tests/graph/samples.h"

// What passes between the tests and `run_operators.py`.
namespace tirade::testing {

/// The call as Python, on the names x0, x1 and so on.
std::string call_text(const Sample& sample);

/// A line for the driver: the call, and the arguments, separated by tabs.
std::string request_line(const Sample& sample);

/// From the driver's line; nothing if it reports an error.
std::optional<ir::Arguments> read_reply(const std::string& line);

} // namespace tirade::testing
