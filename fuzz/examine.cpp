#include "fuzz/examine.h"

#include "reports/markdown.h"
#include "reports/reproducer.h"

namespace tirade::fuzz {

std::optional<std::string> failing_reproducer(const Failure& failure, oracles::Target& target) {
  const int seconds =
      2 * reports::reproducer_seconds(failure.test_case, failure.judgement.expectation);
  // Guarded arguments make a script longer, and most faults show without them. A wrong value can
  // also come from a stray read, which shows for certain only with them.
  const oracles::Judgement& judgement = failure.judgement;
  for (const bool guarded : {judgement.strayed, !judgement.strayed}) {
    std::string script =
        reports::write_reproducer(failure.test_case, judgement, target.info(), guarded);
    // A hang has just been waited for twice; its script waits no longer than that.
    if (judgement.verdict == oracles::Verdict::Hang || target.script_fails(script, seconds)) {
      return script;
    }
  }
  return std::nullopt;
}

Examined examine(const corpus::Case& test_case, oracles::Target& target, int64_t fuel,
                 const std::function<bool()>& should_stop) {
  const Failure original{test_case, confirm(test_case, target, fuel)};
  if (!is_finding(original.judgement.verdict)) {
    return {original.judgement.verdict};
  }
  const Failure reduced = reduce_failure(original, target, {.should_stop = should_stop}).failure;
  for (const Failure* failure : {&reduced, &original}) {
    if (const std::optional<std::string> script = failing_reproducer(*failure, target)) {
      const oracles::Judgement& judgement = failure->judgement;
      return {original.judgement.verdict,
              reports::describe_finding(judgement, target.info()),
              {.reproducer = *script,
               .original = reports::write_reproducer(test_case, original.judgement, target.info(),
                                                     original.judgement.strayed),
               .report = reports::write_report(judgement, target.info(), *script),
               .log = judgement.message + "\n" + judgement.log}};
    }
  }
  return {oracles::Verdict::Inconclusive};
}

} // namespace tirade::fuzz
