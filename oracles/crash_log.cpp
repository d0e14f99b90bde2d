#include "oracles/crash_log.h"

#include <re2/re2.h>

namespace tirade::oracles {
namespace {

RE2::Options any_bytes() { return {RE2::Latin1}; }

std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(" \n");
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(" \n") + 1 - first);
}

} // namespace

LoggedFailure read_crash_log(const std::string& log) {
  // A C assertion: `python: Instructions.cpp:3040: f(): Assertion `x' failed.`
  static const RE2 assertion(R"(([\w.+-]+):(\d+): [^\n]*?(Assertion [^\n]*))", any_bytes());
  // An uncaught exception: `what():  [12:00:00] /src/a.cc:12: InternalError: Check failed...`
  static const RE2 uncaught(
      R"((?s)what\(\): +(?:\[[\d:]+\] \S*?([\w.+-]+):(\d+): )?(?:\w*Error: )?(.*?)(?:\nStack trace:|$))",
      any_bytes());
  static const RE2 llvm_error(R"((LLVM ERROR: [^\n]*))", any_bytes());
  // A Python traceback, whose last frame may be in C++.
  static const RE2 raised(R"((?sm)\A(.*)^[\w.]*(?:Error|Exception): ?(.*)\z)", any_bytes());
  static const RE2 last_frame(R"re((?s).*File "[^"\n]*?([\w.+-]+\.(?:cc|h|cpp))", line (\d+))re",
                              any_bytes());

  static const RE2 analysis_frame(
      R"((?:, in |\d: )(?:virtual )?(?:\S+ )?tvm::(?:(?:sym|arith)::(\w+)|tirx?::(IndexMap)))",
      any_bytes());

  LoggedFailure failure;
  std::string line;
  std::string frames;
  const bool aborted =
      RE2::PartialMatch(log, assertion, &failure.source_file, &line, &failure.message) ||
      RE2::PartialMatch(log, llvm_error, &failure.message) ||
      (RE2::PartialMatch(log, uncaught, &failure.source_file, &line, &failure.message) &&
       !failure.message.starts_with("Traceback"));
  if (!aborted && RE2::PartialMatch(log, raised, &frames, &failure.message)) {
    RE2::PartialMatch(frames, last_frame, &failure.source_file, &line);
    re2::StringPiece rest(frames);
    for (std::string name, other; RE2::FindAndConsume(&rest, analysis_frame, &name, &other);) {
      name += other;
      // These only dispatch to an analysis, or are the base of a pass.
      if (!name.starts_with("Analyzer") && !name.starts_with("IR") && name != "StmtSimplifier") {
        failure.analysis = name;
      }
    }
  }
  failure.message = trimmed(failure.message);
  failure.line = std::atoi(line.c_str());
  return failure;
}

} // namespace tirade::oracles
