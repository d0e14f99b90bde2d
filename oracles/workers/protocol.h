#pragma once

#include <string_view>

// What the supervisor and its workers agree on; docs/targets.md describes the messages.
namespace tirade::oracles::protocol {

/// A worker's descriptors.
inline constexpr int kChannel = 3; ///< Requests and replies, a JSON object to a line.
inline constexpr int kControl = 4; ///< A byte asks for a server; its pid, then its status, answer.
inline constexpr int kStatus = 5;  ///< One page: "FIRST_JOB LAST_JOB PHASE PASS".
inline constexpr int kArena = 6;   ///< The arguments of all runs.

/// In the order of `Phase`.
inline constexpr std::string_view kPhases[] = {"start",   "parse", "schedule", "pass",
                                               "codegen", "link",  "jit",      "run"};

} // namespace tirade::oracles::protocol
