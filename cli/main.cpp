#include "cli/commands.h"
#include "cli/common.h"
#include "oracles/target.h"
#include "oracles/workers/builtin_worker.h"

#include <CLI/CLI.hpp>
#include <sched.h>

namespace tirade::cli {
namespace {

constexpr const char* kTargetHelp = "builtin, tvm, tvm:PYTHON or tvm@RELEASE (0.25, 0.26, 0.27)";
constexpr const char* kGeneratorHelp = "tir, expr or schedule; all by default";
constexpr const char* kDialectHelp = "The TVM release to write for; the newest by default";
constexpr const char* kFileHelp = "A TVMScript file";

/// The cores that this process may use, which on a cluster are fewer than the machine has.
int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void describe(CLI::App& app, FuzzArguments& to) {
  to.jobs = usable_cores();
  app.add_option("--target", to.targets, kTargetHelp);
  app.add_option("--gen", to.generators, kGeneratorHelp)->delimiter(',');
  auto* time = app.add_option("--time", to.time, "How long to run, such as 60s, 5m or 8h");
  app.add_option("--runs", to.runs, "How many cases to run, over all shards")
      ->check(CLI::NonNegativeNumber.description(""))
      ->excludes(time);
  app.add_option("--seed", to.seed, "Random by default; a resumed campaign keeps its own");
  app.add_option("--jobs", to.jobs, "Workers side by side")->check(CLI::Range(1, 1024));
  app.add_option("--shard", to.shard, "I/N: run the Ith of N disjoint parts, counting from 0");
  app.add_option("--known", to.known,
                 "A corpus or campaign whose bugs do not affect the exit status")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--no-adapt", to.no_adapt, "No feedback: the seed alone fixes the cases");
  app.add_option("-o,--output", to.output, "The campaign's folder; the same one again resumes");
}

void describe(CLI::App& app, CheckArguments& to) {
  app.add_option("FILE", to.files, kFileHelp)->required();
  app.add_option("--target", to.target, kTargetHelp);
}

void describe(CLI::App& app, ReduceArguments& to) {
  app.add_option("FILE", to.file, kFileHelp)->required();
  auto* target = app.add_option("--target", to.target, kTargetHelp);
  app.add_option("--test", to.test, "A shell command; 'CMD FILE' exits 0 while FILE still fails")
      ->excludes(target);
  app.add_option("-o,--output", to.output, "The reproducer; NAME.reduced.py by default");
}

void describe(CLI::App& app, GenArguments& to) {
  app.add_option("--gen", to.generators, kGeneratorHelp)->delimiter(',');
  app.add_option("--seed", to.seed, "The same seed gives the same cases");
  app.add_option("--count", to.count, "How many cases")
      ->check(CLI::NonNegativeNumber.description(""));
  app.add_option("--size", to.size, "About how many statements each has; 0 for small")
      ->check(CLI::Range(0, 100'000));
  app.add_option("--dialect", to.dialect, kDialectHelp);
  app.add_option("--format", to.format, "Loop-level cases are scripts")
      ->check(CLI::IsMember({"py"}));
  app.add_option("-o,--output", to.output, "The folder to write to")->required();
}

void describe(CLI::App& app, RunArguments& to) {
  app.add_option("FILE", to.file, kFileHelp)->required();
  app.add_option("--target", to.target, std::string("reference, ") + kTargetHelp);
  app.add_option("--inputs", to.inputs, "An .npz with arrays named as the parameters are");
  app.add_option("-o,--output", to.output, "An .npz for all buffers; without it they are printed");
}

void describe(CLI::App& app, CompileArguments& to) {
  app.add_option("FILE", to.file, kFileHelp)->required();
  app.add_option("--emit", to.emit, "What to write")
      ->check(CLI::IsMember({"script", "llvm", "asm", "so"}));
  app.add_option("--passes", to.passes, "The passes to run")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--print-after-all", to.print_after_all, "Print the function after each pass");
  app.add_option("--mcpu", to.mcpu, "The CPU model, by LLVM's name");
  app.add_option("-o,--output", to.output, "Standard output by default");
}

void describe(CLI::App& app, ConvertArguments& to) {
  app.add_option("FILE", to.file, kFileHelp)->required();
  app.add_option("--dialect", to.dialect, kDialectHelp);
  app.add_option("-o,--output", to.output, "The script to write")->required();
}

void describe(CLI::App& app, DoctorArguments& to) {
  app.add_option("--target", to.target, kTargetHelp);
}

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "tirade " TIRADE_VERSION);
    app_.require_subcommand(1);
    app_.footer("Exit status: 0 nothing found, 1 a finding, 2 wrong usage or unreadable input, "
                "3 the target cannot run.");
    add("fuzz", "Run a campaign", run_fuzz);
    add("check", "Give each file a verdict", run_check);
    add("reduce", "Shrink a failing case", run_reduce);
    add("gen", "Write generated cases", run_gen);
    add("run", "Run one program", run_run);
    add("compile", "Run the built-in compiler alone", run_compile);
    add("convert", "Rewrite a case for another TVM release", run_convert);
    add("doctor", "Test a target's installation", run_doctor);
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kNothingFound : kBadInput;
    }
    try {
      return command_();
    } catch (const oracles::TargetUnavailable& error) {
      report_error(std::string("tirade: the target cannot run: ") + error.what(), json_);
      return kTargetUnavailable;
    } catch (const FileError& error) {
      report_error(error.what(), json_);
    } catch (const ir::InternalError& error) {
      report_error(std::string("tirade: internal error, please report it: ") + error.what(), json_);
    } catch (const std::exception& error) {
      report_error(std::string("tirade: error: ") + error.what(), json_);
    }
    return kBadInput;
  }

private:
  template <class Arguments>
  void add(const char* name, const char* summary, int (*run)(const Arguments&, bool)) {
    CLI::App* command = app_.add_subcommand(name, summary);
    const auto arguments = std::make_shared<Arguments>();
    describe(*command, *arguments);
    command->add_flag("--json", json_, "Write only JSON to standard output");
    command->callback([=, this] { command_ = [=, this] { return run(*arguments, json_); }; });
  }

  CLI::App app_{"Finds bugs in tensor compilers, proves them, and shrinks them.", "tirade"};
  bool json_ = false;
  std::function<int()> command_;
};

} // namespace
} // namespace tirade::cli

int main(int count, char** arguments) try {
  if (count == 2 && std::string_view(arguments[1]) == "worker") {
    tirade::oracles::serve_builtin();
    return 0;
  }
  return tirade::cli::CommandLine().run(count, arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "tirade: error: %s\n", error.what());
  return tirade::cli::kBadInput;
}
