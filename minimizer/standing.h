#pragma once

#include "corpus/case.h"
#include "oracles/reference/interpreter.h"

namespace tirade::minimizer {

/// How good a witness a case is, from best to worst. Reduction never makes it worse.
enum class Standing : uint8_t { Valid, Disputed, Unknown, Undefined, IllFormed };

struct Assessment {
  Standing standing = Standing::IllFormed;
  int64_t fuel_used = 0; ///< By the longest run.
  /// Ways in which scheduled blocks are unlike those that people write. Primitives fail on such
  /// blocks for reasons of their own, so a reduction must not add any.
  int64_t irregularities = 0;
};

Assessment assess(const corpus::Case& test_case, reference::Semantics semantics);

/// The same for a candidate, with no more fuel than a reduction of `best` should need. Nothing if
/// it is a worse witness.
std::optional<Assessment> assess_candidate(const corpus::Case& candidate, const Assessment& best,
                                           reference::Semantics semantics);

} // namespace tirade::minimizer
