#pragma once

#include "oracles/judge.h"

namespace tirade::reports {

/// One distinct bug, as a campaign lists it.
struct Finding {
  std::string id;
  std::string target; ///< The spec of the target that first showed it.
  std::string compiler;
  std::string verdict;
  std::optional<bool> valid;
  std::string symptom, signature, pass, message;
  int64_t count = 1;
  double first_seen_seconds = 0;
};

/// The id depends only on the compiler, the signature and whether the program was valid, so every
/// campaign and shard gives one bug the same.
Finding describe_finding(const oracles::Judgement& judgement, const oracles::TargetInfo& target);

/// Miscompiles of valid programs first, and crashes on invalid ones last; then by age.
bool ranks_before(const Finding& a, const Finding& b);

/// The files of a finding's folder.
struct FindingFiles {
  std::string reproducer, original, report, log;
};

} // namespace tirade::reports
