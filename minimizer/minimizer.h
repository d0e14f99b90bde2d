#pragma once

#include "corpus/case.h"
#include "oracles/reference/interpreter.h"

#include <functional>

namespace tirade::minimizer {

/// An element of a parameter, after the run on one set of inputs.
struct Element {
  size_t run = 0;
  size_t parameter = 0;
  size_t element = 0;
};

struct Options {
  /// Whether a candidate still shows the failure. This is the costly step.
  std::function<bool(const corpus::Case&)> still_fails;
  reference::Semantics semantics = reference::Semantics::Tvm;
  /// Hears each new best case.
  std::function<void(const corpus::Case&)> on_progress = {};
  /// Asked between candidates; true ends the reduction with the best case so far.
  std::function<bool()> should_stop = {};
  /// Of a miscompile. What does not lead to it is cut in one run of the target.
  std::optional<Element> wrong_element = {};
};

struct Result {
  corpus::Case best;
  int64_t target_runs = 0; ///< Calls of `still_fails`.
};

/// Shrinks a failing case. One that is valid stays valid, and the result is its own reduction.
Result minimize(const corpus::Case& failing, const Options& options);

/// The size that users are told: nodes of the function and of the recipe.
int64_t node_count(const corpus::Case& test_case);

} // namespace tirade::minimizer
