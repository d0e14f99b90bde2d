#include "fuzz/check_script.h"

#include "compiler/ir/graph/views.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tirade::fuzz {
namespace {

using oracles::Verdict;

constexpr Verdict kGravestFirst[] = {Verdict::Miscompile,   Verdict::Crash,       Verdict::Hang,
                                     Verdict::Invalid,      Verdict::Unsupported, Verdict::Disputed,
                                     Verdict::Inconclusive, Verdict::Pass};

bool is_graver(Verdict a, Verdict b) {
  return std::ranges::find(kGravestFirst, a) < std::ranges::find(kGravestFirst, b);
}

/// Whether the assertion fails on every result that the reference allows.
bool contradicts(const corpus::Assertion& assertion, const reference::Outcome& outcome,
                 size_t index) {
  if (!outcome.certainty.empty() && outcome.certainty[index] != reference::Certainty::Promised) {
    return false;
  }
  const bool is_exact = outcome.radius.empty() || outcome.radius[index] == 0;
  const double asserted = assertion.expected.real(index);
  const double distance =
      std::abs(asserted - (is_exact ? outcome.value.real(index) : outcome.center[index]));
  return distance > (is_exact ? 0 : outcome.radius[index]) + assertion.atol +
                        assertion.rtol * std::abs(asserted);
}

std::optional<std::string> note_on(const corpus::Assertion& assertion, const Failure& judged) {
  const std::vector<reference::Execution>& runs = judged.judgement.expectation.runs;
  if (assertion.run >= runs.size() || runs[assertion.run].status != reference::Status::Finished) {
    return std::nullopt;
  }
  const reference::Execution& run = runs[assertion.run];
  const ir::Nodes params = ir::graph::parameters_of(judged.test_case.function);
  const bool is_result = assertion.parameter >= params.size();
  const size_t position = assertion.parameter - (is_result ? params.size() : 0);
  if (is_result && position >= run.results.size()) {
    return std::nullopt;
  }
  const reference::Outcome& outcome = (is_result ? run.results : run.parameters)[position];
  const ir::Name name =
      is_result ? ir::graph::result_name(position) : ir::defined_name(params[position]);
  for (size_t index = 0; index < std::min(outcome.value.size(), assertion.expected.size());
       ++index) {
    if (contradicts(assertion, outcome, index)) {
      return fmt::format("line {} expects {} as element {} of {}, but the program means {}",
                         assertion.span.line, assertion.expected.real(index), index, name.text(),
                         outcome.value.real(index));
    }
  }
  return std::nullopt;
}

CheckedScript check_case(corpus::ScriptCase read, oracles::Target& target) {
  const reference::Options options{.semantics = target.info().semantics};
  oracles::supply_inputs(read.test_case, options);
  CheckedScript result{{read.test_case, oracles::judge(read.test_case, target)}};
  oracles::Judgement& judgement = result.worst.judgement;
  if (is_finding(judgement.verdict)) {
    // A hang has had its second try already.
    if (judgement.verdict != Verdict::Hang) {
      judgement = confirm(read.test_case, target, options.fuel);
    }
  } else if (!read.unknown_calls.empty()) {
    judgement = {.verdict = Verdict::Unsupported, .message = read.unknown_calls.front().what()};
    result.span = read.unknown_calls.front().span;
  }
  if (judgement.expectation.problem && judgement.expectation.valid != true) {
    result.span = judgement.expectation.problem->span;
  }
  for (const corpus::Assertion& assertion : read.assertions) {
    if (std::optional<std::string> note = note_on(assertion, result.worst)) {
      result.notes.push_back(std::move(*note));
    }
  }
  return result;
}

} // namespace

CheckedScript check_script(std::vector<corpus::ScriptCase> cases, oracles::Target& target) {
  std::optional<CheckedScript> worst;
  std::vector<std::string> notes;
  for (corpus::ScriptCase& read : cases) {
    CheckedScript checked = check_case(std::move(read), target);
    notes.insert(notes.end(), checked.notes.begin(), checked.notes.end());
    if (!worst || is_graver(checked.worst.judgement.verdict, worst->worst.judgement.verdict)) {
      worst = std::move(checked);
    }
  }
  worst.value().notes = std::move(notes);
  return *worst;
}

} // namespace tirade::fuzz
