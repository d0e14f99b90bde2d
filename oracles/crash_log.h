#pragma once

#include <string>

namespace tirade::oracles {

/// The failed check in what a compiler printed or raised. Parts that the text lacks are empty.
struct LoggedFailure {
  std::string message;     ///< Without the traceback before it, the time and the exception's type.
  std::string source_file; ///< The base name of the innermost C++ file.
  int line = 0;
  /// The innermost of TVM's arithmetic analyses on the stack, such as `CanonicalSimplifier`.
  std::string analysis;
};

LoggedFailure read_crash_log(const std::string& log);

} // namespace tirade::oracles
