#include "oracles/failure.h"

#include "oracles/crash_log.h"
#include "oracles/signature.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace tirade::oracles {
namespace {

constexpr size_t kMostMessageBytes = 400;

std::string place_of(const Outcome& outcome) {
  switch (outcome.phase) {
  case Phase::Parse: return "parser";
  case Phase::Codegen:
  case Phase::Link:
  case Phase::Jit: return std::string(kCodegenPass);
  default: return outcome.pass;
  }
}

/// TVM 0.19 puts its C++ traceback in the message, and a parser's complaint only in the log.
std::string own_words(const Outcome& outcome) {
  static const RE2 diagnostic(R"((?m)^error: (.*))", RE2::Latin1);
  std::string words;
  if (outcome.phase == Phase::Parse && RE2::PartialMatch(outcome.log, diagnostic, &words)) {
    return words;
  }
  const bool is_wrapped =
      outcome.ending == Ending::Died || outcome.message.starts_with("Traceback");
  return is_wrapped ? read_crash_log(outcome.log).message : outcome.message;
}

std::string on_one_line(std::string text) {
  static const RE2 blanks(R"(\s+)", RE2::Latin1);
  RE2::GlobalReplace(&text, blanks, " ");
  text.erase(text.find_last_not_of(' ') + 1);
  return text.size() > kMostMessageBytes ? text.substr(0, kMostMessageBytes) + "..." : text;
}

} // namespace

bool is_refusal(const Outcome& outcome, bool program_is_valid) {
  static const RE2 declines(
      R"((?i)not (yet |currently )?(supported|implemented)|unsupported|(does not|doesn't|do not|only) support)",
      RE2::Latin1);
  if (outcome.ending != Ending::Raised) {
    return false;
  }
  const std::string& type = outcome.error_type;
  if (outcome.phase == Phase::Parse || type == "Unsupported" || type == "InputError" ||
      type == "ScheduleError" || type == "NotImplementedError") {
    return true;
  }
  // These types are how TVM checks what it was given; InternalError and TVMError are not.
  const bool checks_input = type == "ValueError" || type == "TypeError";
  if (outcome.phase == Phase::Schedule) {
    // An IndexError from no C++ frame is a step that names a loop or block which is not there.
    const bool is_python = read_crash_log(outcome.log).source_file.empty();
    // Some primitives word a check of their input as an internal one.
    static const RE2 worded_checks("No reduction iter vars allowed|Could not parse mapping");
    if (checks_input || RE2::PartialMatch(outcome.message, worded_checks) ||
        (is_python && type != "InternalError" && type != "TVMError")) {
      return true;
    }
  }
  return (checks_input && !program_is_valid) || RE2::PartialMatch(own_words(outcome), declines);
}

std::string failure_message(const Outcome& outcome) {
  switch (outcome.ending) {
  case Ending::Done: return "";
  case Ending::OutOfTime: return "ran out of time";
  case Ending::OutOfMemory: return "ran out of memory";
  case Ending::Killed: return "was killed from outside (" + outcome.message + ") on each try";
  case Ending::Raised: return on_one_line(own_words(outcome));
  case Ending::Died: break;
  }
  const std::string words = on_one_line(own_words(outcome));
  return "died with " + outcome.message + (words.empty() ? "" : ": " + words);
}

Judgement judge_failed_compile(const corpus::Case& test_case, const Outcome& outcome,
                               std::optional<bool> valid) {
  Judgement result{.message = failure_message(outcome), .log = outcome.log};
  if (outcome.ending == Ending::Killed) {
    result.verdict = Verdict::Inconclusive;
    result.message = "the worker " + result.message;
    return result;
  }
  if (is_refusal(outcome, valid != false)) {
    result.verdict = valid == false ? Verdict::Invalid : Verdict::Unsupported;
    return result;
  }
  result.blame.pass = place_of(outcome);
  if (outcome.ending == Ending::OutOfTime || outcome.ending == Ending::OutOfMemory) {
    result.verdict = Verdict::Hang;
    result.message = "the compiler " + result.message;
    result.signature = result.symptom = "hang: " + result.blame.pass;
    return result;
  }
  result.verdict = Verdict::Crash;
  std::string key = message_key(own_words(outcome), test_case.function);
  if (outcome.ending == Ending::Died) {
    result.message = "the compiler " + result.message;
    key = outcome.message + (key.empty() ? "" : " " + key);
  } else {
    result.message = fmt::format("{}: {}", outcome.error_type, result.message);
  }
  // Many passes call one analysis, and its bug is the same whichever of them meets it first.
  const std::string analysis = read_crash_log(outcome.log).analysis;
  result.signature = result.symptom =
      fmt::format("crash: {}: {}", analysis.empty() ? result.blame.pass : analysis, key);
  return result;
}

} // namespace tirade::oracles
