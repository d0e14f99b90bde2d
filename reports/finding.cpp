#include "reports/finding.h"

#include "compiler/ir/hash.h"

#include <fmt/core.h>
#include <tuple>

namespace tirade::reports {

Finding describe_finding(const oracles::Judgement& judgement, const oracles::TargetInfo& target) {
  const std::string verdict(to_string(judgement.verdict));
  const std::optional<bool> valid = judgement.expectation.valid;
  const uint64_t hash = ir::hash_text(
      fmt::format("{}\n{}\n{}", target.compiler, judgement.signature, valid != false));
  return {.id = fmt::format("{}-{:08x}", verdict, static_cast<uint32_t>(hash)),
          .target = target.spec,
          .compiler = target.compiler,
          .verdict = verdict,
          .valid = valid,
          .symptom = judgement.symptom,
          .signature = judgement.signature,
          .pass = judgement.blame.pass,
          .message = judgement.message};
}

bool ranks_before(const Finding& a, const Finding& b) {
  const auto rank = [](const Finding& finding) {
    return std::tuple(finding.valid != true, finding.verdict != "miscompile",
                      finding.first_seen_seconds, std::string_view(finding.id));
  };
  return rank(a) < rank(b);
}

} // namespace tirade::reports
