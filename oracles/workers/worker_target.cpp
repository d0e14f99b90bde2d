#include "oracles/workers/worker_target.h"

#include "compiler/ir/graph/views.h"
#include "oracles/workers/arena.h"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace tirade::oracles {

namespace {

/// After this many kills from outside in a row, the killer is taken to be aiming at the job.
constexpr int kMostKills = 3;
/// How many jobs a compile may join. Larger groups save little more, and fail more often.
constexpr int kGroup = 16;

std::span<const ir::Arguments> runs_of(const Job& job) {
  return job.runs ? job.test_case->inputs : std::span<const ir::Arguments>();
}

Json place_runs(const Job& job, ArenaLayout& layout) {
  const ir::Nodes params = ir::graph::parameters_of(job.test_case->function);
  Json runs = Json::array();
  for (const ir::Arguments& arguments : runs_of(job)) {
    Json& run = runs.emplace_back(Json::array());
    for (size_t index = 0; index < arguments.size(); ++index) {
      const bool is_scalar = params[index].is(ir::Op::Var);
      const ir::Type type =
          is_scalar ? params[index].type() : ir::Buffer::of(params[index]).element_type();
      std::vector<int64_t> shape = arguments[index].shape();
      shape.resize(shape.size() - (type.is_vector() ? 1 : 0));
      run.push_back({{"dtype", ir::to_string(type)},
                     {"shape", shape},
                     {"scalar", is_scalar},
                     {"offset", layout.place(arguments[index])}});
    }
  }
  return runs;
}

void write_runs(const Job& job, const Json& runs, std::byte* arena) {
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t index = 0; index < runs[run].size(); ++index) {
      write_argument(arena, runs[run][index]["offset"], runs_of(job)[run][index]);
    }
  }
}

/// Appends what a graph returned in one run.
void add_results(const Json& results, ir::Arguments& outputs) {
  for (const Json& result : results) {
    const std::optional<ir::Type> type = ir::parse_type(result["dtype"].get<std::string>());
    ir::Tensor& tensor =
        outputs.emplace_back(type.value(), result["shape"].get<std::vector<int64_t>>());
    ir::ensure(result["bytes"].size() == tensor.bytes().size(), "worker-result-size");
    std::ranges::transform(result["bytes"], tensor.bytes().begin(),
                           [](const Json& byte) { return std::byte{byte.get<uint8_t>()}; });
  }
}

Outcome read_runs(const Job& job, const Json& encoded, const std::byte* arena) {
  const Json& runs = encoded["runs"];
  Outcome outcome;
  outcome.outputs.assign(runs_of(job).begin(), runs_of(job).end());
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t index = 0; index < runs[run].size(); ++index) {
      if (!read_argument(arena, runs[run][index]["offset"], outcome.outputs[run][index])) {
        outcome.stray_write = index;
      }
    }
    if (encoded.contains("results")) {
      add_results(encoded["results"].at(run), outcome.outputs[run]);
    }
  }
  return outcome;
}

Outcome outcome_of(const Interruption& interruption, std::string log) {
  return {.ending = interruption.ending,
          .phase = interruption.progress.phase,
          .pass = interruption.progress.pass,
          .message = interruption.message,
          .log = std::move(log)};
}

Outcome failure_in(const Json& reply, const std::string& log) {
  if (reply.contains("died")) {
    return outcome_of(interruption_by(reply["died"], parse_progress(reply["progress"])), log);
  }
  return {.ending = Ending::Raised,
          .phase = parse_phase(reply["phase"].get<std::string>()),
          .pass = reply["pass"],
          .error_type = reply["raised"],
          .message = reply["message"],
          .log = log + reply["log"].get<std::string>()};
}

/// Makes the next try tell apart the jobs that were being compiled together.
void narrow_suspects(Json& encoded, const Interruption& interruption) {
  const Progress& at = interruption.progress;
  // Halving a group that ran out of time would wait out the limit at every level.
  const size_t group =
      interruption.ending == Ending::Died ? (at.last_job - at.first_job + 1) / 2 : 1;
  for (size_t index = at.first_job; index <= at.last_job; ++index) {
    if (Json& job = encoded.at(index); !job.is_null()) {
      job["group"] = std::clamp<size_t>(job["group"].get<size_t>() / 2, 1, group);
    }
  }
}

Limits limits_for(std::vector<Job> jobs) {
  const int64_t memory = std::ranges::max(jobs, {}, &Job::memory_bytes).memory_bytes;
  return {[jobs = std::move(jobs)](const Progress& now) {
            double seconds = 0;
            for (size_t index = now.first_job; index <= now.last_job && index < jobs.size();
                 ++index) {
              seconds = std::max(seconds, now.phase == Phase::Run ? jobs[index].run_seconds
                                                                  : jobs[index].compile_seconds);
            }
            return seconds * (1 + static_cast<double>(now.last_job - now.first_job) / 16);
          },
          memory};
}

} // namespace

Worker& WorkerTarget::worker() {
  if (!worker_ || worker_->failure()) {
    worker_.reset();
    worker_ = start_worker();
  }
  return *worker_;
}

void WorkerTarget::forget() { worker().retire_server(); }

std::optional<Interruption> WorkerTarget::ask(const Json& request, const Limits& limits,
                                              const std::function<void(const Json&)>& read) {
  return worker().ask(to_line(request), limits, [&](std::string_view line) {
    const Json reply = Json::parse(line);
    if (!reply.contains("end")) {
      read(reply);
    }
    return !reply.contains("end");
  });
}

Json WorkerTarget::encode_job(const corpus::Case& test_case, Route route) const {
  Json job = encode_case(test_case, route);
  job["options"] = encode_options(test_case.recipe, route);
  return job;
}

std::vector<Outcome> WorkerTarget::execute(std::span<const Job> jobs, Route route) {
  std::vector<Outcome> outcomes(jobs.size());
  Json batched = Json::array();
  Json alone = Json::array();
  for (size_t number = 0; number < jobs.size(); ++number) {
    const Route taken = route_for(*jobs[number].test_case, route);
    try {
      Json job = encode_job(*jobs[number].test_case, taken);
      job["number"] = number;
      job["group"] = kGroup;
      job["run_seconds"] = jobs[number].run_seconds;
      (taken == Route::Alone ? alone : batched).push_back(std::move(job));
    } catch (const ir::Unsupported& declined) {
      outcomes[number] = {Ending::Raised, Phase::Parse, {}, "Unsupported", declined.what()};
    }
  }
  std::ranges::sort(batched.get_ref<Json::array_t&>(), [](const Json& a, const Json& b) {
    return a["options"] != b["options"] ? a["options"] < b["options"] : a["number"] < b["number"];
  });
  complete(std::move(batched), "batch", jobs, outcomes);
  complete(std::move(alone), "alone", jobs, outcomes);
  return outcomes;
}

void WorkerTarget::complete(Json encoded, const char* operation, std::span<const Job> jobs,
                            std::span<Outcome> outcomes) {
  Json request = {{"op", operation}};
  Json& pending = request["jobs"] = std::move(encoded);
  for (int kills = 0; !pending.empty();) {
    ArenaLayout layout;
    std::vector<Job> sent;
    for (Json& job : pending) {
      job["runs"] = place_runs(sent.emplace_back(jobs[job["number"]]), layout);
    }
    request["arena"] = {{"bytes", layout.bytes()}, {"guards", layout.guards()}};
    ir::ensure(ftruncate(worker().arena().get(), layout.bytes()) == 0, "arena-size");
    const Mapping arena(worker().arena().get(), layout.bytes());
    for (size_t index = 0; index < sent.size(); ++index) {
      write_runs(sent[index], pending[index]["runs"], arena.data());
    }

    const auto settle = [&](size_t index, Outcome outcome) {
      outcomes[pending.at(index)["number"]] = std::move(outcome);
      pending[index] = nullptr;
    };
    const auto interruption = ask(request, limits_for(sent), [&](const Json& reply) {
      if (reply.contains("object")) {
        for (const size_t index : reply["jobs"]) {
          pending.at(index)["object"] = reply["object"];
        }
        return;
      }
      const size_t index = reply["job"];
      if (reply.contains("results")) {
        pending.at(index)["results"] = reply["results"];
        return;
      }
      settle(index, reply.size() == 1 ? read_runs(sent.at(index), pending[index], arena.data())
                                      : failure_in(reply, worker_->take_log()));
    });

    kills = interruption && interruption->ending == Ending::Killed ? kills + 1 : 0;
    if (interruption && interruption->progress.first_job < interruption->progress.last_job) {
      narrow_suspects(pending, *interruption);
    } else if (interruption && (kills == 0 || kills >= kMostKills) &&
               !pending.at(interruption->progress.first_job).is_null()) {
      settle(interruption->progress.first_job, outcome_of(*interruption, worker_->take_log()));
    }
    ir::ensure(std::erase(pending.get_ref<Json::array_t&>(), nullptr) > 0 || interruption,
               "worker-left-jobs");
  }
}

std::vector<Stage> WorkerTarget::trace(const Job& job, Route route) {
  const Json message = {
      {"op", "trace"},
      {"jobs", Json::array({encode_job(*job.test_case, route_for(*job.test_case, route))})}};
  std::vector<Stage> stages;
  ask(message, limits_for({job}), [&](const Json& reply) {
    if (reply.contains("stage")) {
      stages.push_back({reply["stage"], decode_stage(reply["function"])});
    }
  });
  return stages;
}

} // namespace tirade::oracles
