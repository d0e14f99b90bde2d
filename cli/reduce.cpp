#include "cli/commands.h"
#include "cli/common.h"
#include "cli/status_line.h"
#include "fuzz/check_script.h"
#include "fuzz/examine.h"
#include "minimizer/minimizer.h"
#include "oracles/workers/process.h"
#include "reports/reproducer.h"

#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::cli {
namespace {

struct Reduced {
  int64_t nodes_before, nodes_after, target_runs;
  std::string verdict = {}, signature = {};
};

/// Keeps the best case so far on disk, so that an interruption loses nothing.
class BestSoFar {
public:
  BestSoFar(std::string path, script::Dialect dialect, reference::Semantics semantics)
      : path_(std::move(path)), dialect_(dialect), semantics_(semantics) {}

  std::string script_of(const corpus::Case& test_case) const {
    return reports::write_checked_case(
        test_case, oracles::expect(test_case, {.semantics = semantics_}), dialect_);
  }

  void save(const corpus::Case& test_case) {
    corpus::write_file(path_, script_of(test_case));
    line_.show(fmt::format("{} nodes", minimizer::node_count(test_case)));
  }

private:
  std::string path_;
  script::Dialect dialect_;
  reference::Semantics semantics_;
  StatusLine line_;
};

Reduced reduce_on_target(const ReduceArguments& arguments, const std::string& output) {
  std::vector<corpus::ScriptCase> cases =
      with_file(arguments.file, [&] { return corpus::read_case_file(arguments.file); });
  const auto target = oracles::open_target(arguments.target);
  const fuzz::Failure original = with_file(
      arguments.file, [&] { return fuzz::check_script(std::move(cases), *target).worst; });
  if (const oracles::Judgement& judged = original.judgement; !is_finding(judged.verdict)) {
    throw FileError(arguments.file, {},
                    fmt::format("it does not fail on {}; its verdict is {}{}", arguments.target,
                                to_string(judged.verdict),
                                judged.message.empty() ? "" : ": " + judged.message));
  }
  BestSoFar best(output, target->info().dialect, target->info().semantics);
  const auto [reduced, runs] = fuzz::reduce_failure(
      original, *target,
      {[&](const corpus::Case& smaller) { best.save(smaller); }, is_interrupted});
  std::optional<std::string> script = fuzz::failing_reproducer(reduced, *target);
  if (!script) {
    fmt::print(stderr,
               "warning: the failure shows under 'tirade check', but not in the script alone\n");
    script = reports::write_reproducer(reduced.test_case, reduced.judgement, target->info(), true);
  }
  corpus::write_file(output, *script);
  return {minimizer::node_count(original.test_case), minimizer::node_count(reduced.test_case), runs,
          std::string(to_string(reduced.judgement.verdict)), reduced.judgement.signature};
}

Reduced reduce_by_command(const ReduceArguments& arguments, const std::string& output) {
  corpus::ScriptCase read = read_main_case(arguments.file);
  oracles::supply_inputs(read.test_case, {});
  BestSoFar best(output, read.dialect, reference::Semantics::Tvm);
  const oracles::TemporaryFolder folder;
  const std::string candidate_path = folder / std::filesystem::path(arguments.file).filename();
  const auto still_fails = [&](const corpus::Case& candidate) {
    corpus::write_file(candidate_path, best.script_of(candidate));
    return oracles::run_command({{"sh", "-c", arguments.test + " \"$1\"", "sh", candidate_path}})
        .succeeded();
  };
  if (!with_file(arguments.file, [&] { return still_fails(read.test_case); })) {
    throw FileError(
        arguments.file, {},
        "it does not fail: the --test command must exit 0 on it, as 'tirade convert' rewrites it");
  }
  best.save(read.test_case);
  const minimizer::Result result = minimizer::minimize(
      read.test_case, {.still_fails = still_fails,
                       .on_progress = [&](const corpus::Case& smaller) { best.save(smaller); },
                       .should_stop = is_interrupted});
  return {minimizer::node_count(read.test_case), minimizer::node_count(result.best),
          result.target_runs + 1};
}

} // namespace

int run_reduce(const ReduceArguments& arguments, bool json) {
  const std::string output =
      arguments.output.empty()
          ? std::filesystem::path(arguments.file).stem().string() + ".reduced.py"
          : arguments.output;
  refuse_overwriting(arguments.file, output);
  catch_interrupts();
  const Reduced reduced = arguments.test.empty() ? reduce_on_target(arguments, output)
                                                 : reduce_by_command(arguments, output);
  if (json) {
    print_json({{"verdict", text_or_null(reduced.verdict)},
                {"signature", text_or_null(reduced.signature)},
                {"target_runs", reduced.target_runs},
                {"nodes_before", reduced.nodes_before},
                {"nodes_after", reduced.nodes_after},
                {"reproducer", output}});
  } else {
    fmt::print("{}: {} nodes, from {}, after {} runs\n{}", printable(output), reduced.nodes_after,
               reduced.nodes_before, reduced.target_runs,
               reduced.signature.empty() ? "" : printable(reduced.signature) + "\n");
  }
  return kNothingFound;
}

} // namespace tirade::cli
