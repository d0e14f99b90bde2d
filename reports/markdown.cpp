#include "reports/markdown.h"

#include "compiler/script/printer.h"

#include <cstring>
#include <fmt/core.h>
#include <sys/utsname.h>

namespace tirade::reports {
namespace {

using oracles::Verdict;

constexpr size_t kMostReportedLogBytes = 4000;

/// The fence is longer than any run of backticks inside, so the text cannot end it.
std::string fenced(std::string text, std::string_view language) {
  std::string fence = "```";
  while (text.contains(fence)) {
    fence += '`';
  }
  text.erase(text.find_last_not_of('\n') + 1);
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, text);
}

std::string as_prose(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += std::strchr("\\`*_[]<>#|~&!@", letter) != nullptr ? "\\" : "";
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped;
}

std::string title_of(const oracles::Judgement& judgement) {
  const std::string& pass = judgement.blame.pass;
  const char* what = judgement.verdict == Verdict::Miscompile ? "Miscompile"
                     : judgement.verdict == Verdict::Crash    ? "Crash"
                                                              : "Hang";
  return as_prose(fmt::format("{}{}: {}", what, pass.empty() ? "" : " in " + pass,
                              judgement.message.substr(0, 100)));
}

std::string expected_of(const oracles::Expectation& expectation) {
  if (expectation.valid == true) {
    return "The program compiles, and gives the values that the script asserts.\n\n"
           "It is valid. An independent interpreter ran it on these inputs and found no undefined "
           "behaviour: no access out of bounds or to uninitialised memory, no 32- or 64-bit "
           "overflow, no zero divisor or bad shift count, and no race.";
  }
  const ir::Problem& problem = *expectation.problem;
  return fmt::format("The program compiles, or is refused with a diagnostic.\n\n{} ({}), but the "
                     "compiler itself should not fail.",
                     expectation.valid ? "It is not valid" : "Whether it is valid is not known",
                     as_prose(problem.kind + ": " + problem.detail));
}

std::string blame_section(const oracles::Blame& blame, script::Dialect dialect) try {
  if (!blame.after) {
    return "";
  }
  return fmt::format("\n### Where it goes wrong\n\nThe function is right before {}:\n\n{}\n"
                     "and wrong after it ({}):\n\n{}",
                     as_prose(blame.pass), fenced(script::print(blame.before, dialect), "python"),
                     as_prose(blame.detail), fenced(script::print(blame.after, dialect), "python"));
} catch (const ir::Unsupported&) {
  return ""; // Lowered IR may hold what no script can say.
}

std::string environment_of(const oracles::TargetInfo& target) {
  utsname system{};
  uname(&system);
  std::string lines = fmt::format("- {} {}\n", target.compiler, as_prose(target.version));
  for (const std::string& requirement : target.requirements) {
    lines += requirement.contains("==") ? "- " + as_prose(requirement) + "\n" : "";
  }
  if (!target.python.empty()) {
    lines += "- Python " + as_prose(target.python_version) + "\n";
  }
  return lines + fmt::format("- {} {}\n", system.sysname, as_prose(system.machine));
}

} // namespace

std::string write_report(const oracles::Judgement& judgement, const oracles::TargetInfo& target,
                         const std::string& reproducer) {
  std::string actual = fenced(judgement.message, "text");
  if (const std::string& log = judgement.log; !log.empty()) {
    const size_t start = log.size() - std::min(log.size(), kMostReportedLogBytes);
    actual += "\n" + fenced(log.substr(start == 0 ? 0 : log.find('\n', start) + 1), "text");
  }
  return fmt::format("# \\[Bug\\] {}\n\n### Expected behavior\n\n{}\n\n### Actual behavior\n\n{}\n"
                     "### Environment\n\n{}\n### Steps to reproduce\n\n{}{}",
                     title_of(judgement), expected_of(judgement.expectation), actual,
                     environment_of(target), fenced(reproducer, "python"),
                     blame_section(judgement.blame, target.dialect));
}

} // namespace tirade::reports
