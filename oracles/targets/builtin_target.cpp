#include "compiler/ir/build.h"
#include "corpus/files.h"
#include "oracles/targets/targets.h"
#include "oracles/workers/worker_target.h"

#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace tirade::oracles {
namespace {

class BuiltinTarget final : public WorkerTarget {
public:
  explicit BuiltinTarget(std::string program) : program_(std::move(program)) {
    info_ = {.spec = "builtin", .compiler = "builtin"};
    worker();
  }

  bool script_fails(const std::string& script, double /*seconds*/) override {
    const TemporaryFolder folder;
    corpus::write_file(folder / "repro.py", script);
    const int status = run_command({{program_, "check", folder / "repro.py"}}).status;
    return WIFEXITED(status) && WEXITSTATUS(status) == 1;
  }

private:
  std::unique_ptr<Worker> start_worker() override {
    auto started =
        std::make_unique<Worker>(Command{{program_, "worker"}}, [&](std::string_view line) {
          info_.version = Json::parse(line)["version"];
          return false;
        });
    if (started->failure()) {
      throw TargetUnavailable("the built-in compiler's worker ended with " +
                              started->failure()->message + "\n" + started->take_log());
    }
    return started;
  }

  Json encode_case(const corpus::Case& test_case, Route /*route*/) const override {
    if (test_case.function.is(ir::Op::Module)) {
      throw ir::Unsupported("the built-in compiler does not take graphs");
    }
    Json job = {{"function", encode_node(test_case.function)},
                {"schedule", Json::array()},
                {"passes", Json::array()}};
    std::ranges::transform(test_case.recipe.schedule, std::back_inserter(job["schedule"]),
                           encode_step);
    std::ranges::transform(test_case.recipe.passes, std::back_inserter(job["passes"]), encode_step);
    return job;
  }

  Json encode_options(const ir::Recipe& recipe, Route route) const override {
    Json options = {{"config", encode_node(ir::list(recipe.config))},
                    {"mcpu", recipe.mcpu},
                    {"mattr", recipe.mattr},
                    {"disabled_passes", Json::array()}};
    for (const ir::Name name : recipe.disabled_passes) {
      options["disabled_passes"].push_back(name.text());
    }
    if (recipe.opt_level) {
      options["opt_level"] = *recipe.opt_level;
    }
    if (recipe.llvm_opt_level || route == Route::Batch) {
      options["llvm_opt_level"] = recipe.llvm_opt_level.value_or(0);
    }
    return options;
  }

  ir::Node decode_stage(const Json& function) const override { return decode_node(function); }

  std::string program_;
};

} // namespace

std::unique_ptr<Target> open_builtin(const std::string& program) {
  return std::make_unique<BuiltinTarget>(program);
}

} // namespace tirade::oracles
