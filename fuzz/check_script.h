#pragma once

#include "corpus/case_reader.h"
#include "fuzz/reduction.h"

namespace tirade::fuzz {

struct CheckedScript {
  /// The case with the gravest verdict, with the inputs that it was given.
  Failure worst;
  /// What a verdict of `unsupported` or `invalid` is about, where that is known.
  ir::Span span = {};
  /// Where the script's own assertions disagree with the reference.
  std::vector<std::string> notes = {};
};

/// Judges each case of a script as its author would build it. A finding has been confirmed in a
/// fresh process. Throws `ir::InputError` if the script's values do not suit its function.
CheckedScript check_script(std::vector<corpus::ScriptCase> cases, oracles::Target& target);

} // namespace tirade::fuzz
