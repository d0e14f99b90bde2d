#include "compiler/ir/walk.h"
#include "compiler/script/printer.h"
#include "compiler/script/reader.h"
#include "compiler/script/recipe_names.h"
#include "corpus/case_writer.h"
#include "corpus/files.h"
#include "oracles/targets/targets.h"
#include "oracles/targets/tvm_releases.h"
#include "oracles/workers/worker_target.h"

#include <filesystem>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tirade::oracles {
namespace {

struct WorkerSource {
  const char* name;
  const char* text;
};

constexpr WorkerSource kWorkerSources[] = {
#include "worker_sources.inc"
};

/// The batch's table of arguments has 1,024 entries, and Python's recursion has its limit.
constexpr size_t kMostBatchedParameters = 64;
constexpr uint32_t kMostBatchedDepth = 1000;

/// A batch passes only addresses and extents, and has no constructor for an unknown call.
bool can_batch(const ir::Node& function) {
  const ir::Nodes params = ir::Function::of(function).params;
  const auto is_dense = [](const ir::Node& param) {
    return param.is(ir::Op::Var) || (ir::Buffer::of(param).strides.empty() &&
                                     ir::is_constant(ir::Buffer::of(param).offset, 0) &&
                                     ir::Buffer::of(param).attrs.empty());
  };
  return params.size() <= kMostBatchedParameters && function.depth() <= kMostBatchedDepth &&
         std::ranges::all_of(params, is_dense) && !ir::contains(function, ir::Op::Opaque);
}

std::string mend_for(const std::string& python, const Json& packages) {
  const std::string installed = packages.value("apache-tvm", "");
  const std::string ffi = packages.value("apache-tvm-ffi", "none");
  const TvmRelease* release = find_release(installed);
  if (release != nullptr && ffi != release->ffi_version) {
    return fmt::format("apache-tvm {} does not work with apache-tvm-ffi {}. To mend it, run:\n"
                       "  {} -m pip install apache-tvm-ffi=={}",
                       installed, ffi, python, release->ffi_version);
  }
  return "Use --target tvm@0.27, which installs a working release by itself, or --target "
         "tvm:PYTHON "
         "with an interpreter that has NumPy and a TVM built with LLVM.";
}

class TvmTarget final : public WorkerTarget {
public:
  TvmTarget(const std::string& spec, const std::string& python) {
    info_ = {
        .spec = spec, .compiler = "tvm", .semantics = reference::Semantics::Tvm, .python = python};
    for (const WorkerSource& source : kWorkerSources) {
      corpus::write_file(folder_ / source.name, source.text);
    }
    worker();
  }

  bool script_fails(const std::string& script, double seconds) override {
    corpus::write_file(folder_ / "repro.py", script);
    bool fails = false;
    const Limits limits{[=](const Progress&) { return seconds; }, int64_t{16} << 30};
    ask({{"op", "script"}, {"path", folder_ / "repro.py"}}, limits,
        [&](const Json& reply) { fails = reply["exit"] != 0; });
    return fails;
  }

private:
  std::unique_ptr<Worker> start_worker() override {
    Json greeting = {{"packages", Json::object()}};
    const Command command{{info_.python, folder_ / "tvm_worker.py"},
                          {"TOPHUB_LOCATION=NONE", "ORT_DISABLE_TELEMETRY=1", "TVM_NUM_THREADS=1",
                           "OPENBLAS_NUM_THREADS=1", "TVM_BACKTRACE=1", "PYTHONHASHSEED=0"}};
    auto started = std::make_unique<Worker>(command, [&](std::string_view line) {
      greeting.update(Json::parse(line));
      return !greeting.contains("version") && !greeting.contains("raised");
    });
    if (!greeting.contains("version")) {
      throw TargetUnavailable(describe_failure(*started, greeting));
    }
    info_.version = greeting["version"];
    info_.python_version = greeting["python"];
    info_.dialect = script::dialect_for(info_.version).value_or(script::kNewestDialect);
    info_.requirements.clear();
    for (const auto& [package, version] : greeting["packages"].items()) {
      info_.requirements.push_back(
          package == "numpy" ? package : package + "==" + version.get<std::string>());
    }
    return started;
  }

  std::string describe_failure(Worker& started, const Json& greeting) const {
    std::string what;
    if (greeting.contains("raised")) {
      what = fmt::format("failed while {}: {}", greeting["pass"].get<std::string>(),
                         greeting["message"].get<std::string>());
    } else if (started.failure()->progress.pass.empty()) {
      const std::string log = started.take_log();
      what = "did not start: " + log.substr(0, log.find_last_not_of('\n') + 1);
    } else {
      what = fmt::format("ended with {} while {}", started.failure()->message,
                         started.failure()->progress.pass);
    }
    return fmt::format("{} {}\n{}", info_.python, what,
                       mend_for(info_.python, greeting["packages"]));
  }

  Route route_for(const corpus::Case& test_case, Route wanted) const override {
    return !test_case.function.is(ir::Op::Module) && can_batch(test_case.function) ? wanted
                                                                                   : Route::Alone;
  }

  Json encode_case(const corpus::Case& test_case, Route route) const override {
    Json job = {{"schedule", Json::array()}, {"passes", Json::array()}};
    job["function"] = route == Route::Alone
                          ? Json(script::print(test_case.function, info_.dialect))
                          : encode_node(script::ported(test_case.function, info_.dialect));
    for (const ir::Step& step : test_case.recipe.schedule) {
      job["schedule"].push_back(encode_step(step));
      job["schedule"].back()["call"] = script::primitive_spelling(step.name, info_.dialect);
    }
    std::vector<ir::Step> passes = test_case.recipe.passes;
    if (test_case.function.is(ir::Op::Module)) {
      passes = corpus::as_written(test_case, info_.dialect).recipe.passes;
      job["entry"] = test_case.function.name().text();
      job["uses_target_pipeline"] = std::erase(passes, ir::Step{script::kTargetPipeline}) != 0;
    }
    for (const ir::Step& step : passes) {
      job["passes"].push_back(encode_step(step));
      job["passes"].back()["call"] = script::pass_spelling(step.name, info_.dialect);
    }
    return job;
  }

  Json encode_options(const ir::Recipe& recipe, Route route) const override {
    Json target = {{"kind", "llvm"}};
    if (recipe.llvm_opt_level || route == Route::Batch) {
      target["opt-level"] = recipe.llvm_opt_level.value_or(0);
    }
    if (!recipe.mcpu.empty()) {
      target["mcpu"] = recipe.mcpu;
    }
    if (!recipe.mattr.empty()) {
      target["mattr"] = recipe.mattr;
    }
    Json disabled = Json::array();
    for (const ir::Name name : recipe.disabled_passes) {
      disabled.push_back(script::pass_info_name(name, info_.dialect));
    }
    ir::Nodes config;
    for (const ir::Node& entry : recipe.config) {
      config.push_back(
          entry.with_payload(ir::Name(script::config_key(entry.name(), info_.dialect))));
    }
    return {{"target", target},
            {"opt_level", recipe.opt_level.value_or(2)},
            {"disabled_passes", disabled},
            {"config", encode_node(ir::list(config))}};
  }

  ir::Node decode_stage(const Json& function) const override {
    try {
      return script::read_function(function.get<std::string>());
    } catch (const ir::InputError&) {
      return {};
    } catch (const ir::Unsupported&) {
      return {};
    }
  }

  TemporaryFolder folder_;
};

} // namespace

std::unique_ptr<Target> open_tvm(const std::string& spec, const std::string& python) {
  return std::make_unique<TvmTarget>(spec, python);
}

} // namespace tirade::oracles
