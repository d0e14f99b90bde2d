#include "cli/commands.h"
#include "cli/common.h"
#include "fuzz/check_script.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

fuzz::CheckedScript check_file(const std::string& path, oracles::Target& target) {
  return with_file(path, [&]() -> fuzz::CheckedScript {
    try {
      return fuzz::check_script(corpus::read_case_file(path), target);
    } catch (const ir::Unsupported& declined) {
      return {{{}, {.verdict = oracles::Verdict::Unsupported, .message = declined.what()}},
              declined.span};
    }
  });
}

nlohmann::json check_json(const std::string& path, const fuzz::CheckedScript& checked) {
  const oracles::Judgement& judgement = checked.worst.judgement;
  const oracles::Expectation& expectation = judgement.expectation;
  nlohmann::json problem;
  if (expectation.valid == false) {
    const ir::Span span = expectation.problem->span;
    problem = {{"kind", expectation.problem->kind},
               {"detail", expectation.problem->detail},
               {"line", span.line != 0 ? nlohmann::json(span.line) : nlohmann::json()}};
  }
  return {{"file", path},
          {"verdict", to_string(judgement.verdict)},
          {"valid", bool_or_null(expectation.valid)},
          {"problem", problem},
          {"pass", text_or_null(judgement.blame.pass)},
          {"signature", text_or_null(judgement.signature)},
          {"message", text_or_null(judgement.message)},
          {"compared", judgement.comparison.compared},
          {"uncompared", judgement.comparison.uncompared},
          {"notes", checked.notes}};
}

void print_check(const std::string& path, const fuzz::CheckedScript& checked) {
  const oracles::Judgement& judgement = checked.worst.judgement;
  std::string text =
      fmt::format("{}: {}", corpus::locate(path, checked.span), to_string(judgement.verdict));
  text += judgement.blame.pass.empty() ? "" : " in " + judgement.blame.pass;
  text += judgement.message.empty() ? "" : ": " + judgement.message;
  if (is_finding(judgement.verdict) && judgement.expectation.valid == false) {
    const ir::Problem& problem = *judgement.expectation.problem;
    text += fmt::format("\n  note: the program is not valid: {}: {}", problem.kind, problem.detail);
  }
  for (const std::string& note : checked.notes) {
    text += "\n  note: " + note;
  }
  fmt::print("{}\n", printable(text));
  std::fflush(stdout);
}

} // namespace

int run_check(const CheckArguments& arguments, bool json) {
  const auto target = oracles::open_target(arguments.target);
  int status = kNothingFound;
  for (const std::string& path : arguments.files) {
    try {
      const fuzz::CheckedScript checked = check_file(path, *target);
      json ? print_json(check_json(path, checked)) : print_check(path, checked);
      status = std::max<int>(status, is_finding(checked.worst.judgement.verdict) ? kFinding
                                                                                 : kNothingFound);
    } catch (const FileError& error) {
      report_error(error.what(), false);
      if (json) {
        nlohmann::json line = check_json(path, {});
        line.update({{"verdict", nullptr}, {"message", error.what()}, {"error", error.what()}});
        print_json(line);
      }
      status = kBadInput;
    }
  }
  return status;
}

} // namespace tirade::cli
