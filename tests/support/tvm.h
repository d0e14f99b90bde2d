#pragma once

#include "oracles/target.h"
#include "oracles/workers/process.h"

namespace tirade::testing {

/// A Python with that release of real TVM ("0.19", "0.25", "0.26" or "0.27"), installed if need be.
std::string tvm_python(const std::string& release);

/// The `--target` for that release.
std::string tvm_spec(const std::string& release);

/// Runs that Python, offline, with these arguments.
oracles::Completed run_tvm_python(const std::string& release, std::vector<std::string> arguments);

/// Runs the `tirade` of this build.
oracles::Completed run_tirade(std::vector<std::string> arguments);

/// The exit status, or -1 after a signal.
int exit_status(const oracles::Completed& completed);

std::unique_ptr<oracles::Target> open_test_target(const std::string& spec);

} // namespace tirade::testing
