#pragma once

#include <span>
#include <string>

namespace tirade::oracles {

/// An official release, with pins that are known to work together.
struct TvmRelease {
  std::string_view name;
  std::string_view tvm_version;
  std::string_view ffi_version;
};

/// The release that a name such as "0.27", or a version such as "0.27.0", belongs to; or null.
const TvmRelease* find_release(std::string_view version);

/// The Python of the release's environment in the user's cache, which is installed on first use.
/// Throws `ir::InputError` for an unknown release, and `TargetUnavailable`.
std::string python_with_release(std::string_view name);

} // namespace tirade::oracles
