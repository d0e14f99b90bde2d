#pragma once

namespace tirade::oracles {

/// The body of `tirade worker`: serves the built-in compiler over the worker protocol.
void serve_builtin();

} // namespace tirade::oracles
