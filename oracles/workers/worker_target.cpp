#include "oracles/workers/worker_target.h"

#include "compiler/ir/views.h"
#include "oracles/workers/arena.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace tirade::oracles {

struct WorkerTarget::Pending {
  size_t position; ///< Among the caller's jobs.
  const Job* job;
  Json encoded;
};

struct WorkerTarget::Request {
  Route route;
  Json options;
  std::vector<Pending> jobs;
  /// How many jobs a compile may join. Larger groups save little more, and fail more often.
  size_t group = 16;
  int kills = 0;
};

namespace {

/// After this many kills from outside in a row, the killer is taken to be aiming at the job.
constexpr int kMostKills = 3;

std::span<const ir::Arguments> runs_of(const Job& job) {
  return job.runs ? job.test_case->inputs : std::span<const ir::Arguments>();
}

Json place_runs(const Job& job, ArenaLayout& layout) {
  const ir::Nodes params = ir::Function::of(job.test_case->function).params;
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

Outcome read_runs(const Job& job, const Json& runs, const std::byte* arena) {
  Outcome outcome;
  outcome.outputs.assign(runs_of(job).begin(), runs_of(job).end());
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t index = 0; index < runs[run].size(); ++index) {
      if (!read_argument(arena, runs[run][index]["offset"], outcome.outputs[run][index])) {
        outcome.stray_write = index;
      }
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

std::vector<Outcome> WorkerTarget::execute(std::span<const Job> jobs, Route route) {
  std::vector<Outcome> outcomes(jobs.size());
  std::map<std::pair<Route, std::string>, size_t> request_for;
  std::vector<Request> requests;
  for (size_t position = 0; position < jobs.size(); ++position) {
    const corpus::Case& test_case = *jobs[position].test_case;
    const Route taken = route_for(test_case, route);
    try {
      Pending pending{position, &jobs[position], encode_case(test_case, taken)};
      Json options = encode_options(test_case.recipe, taken);
      const auto [entry, is_new] =
          request_for.try_emplace({taken, to_line(options)}, requests.size());
      if (is_new) {
        requests.push_back({taken, std::move(options), {}});
      }
      requests[entry->second].jobs.push_back(std::move(pending));
    } catch (const ir::Unsupported& declined) {
      outcomes[position] = {Ending::Raised, Phase::Parse, {}, "Unsupported", declined.what()};
    }
  }
  while (!requests.empty()) {
    const Request request = std::move(requests.back());
    requests.pop_back();
    if (!request.jobs.empty()) {
      send(request, outcomes, requests);
    }
  }
  return outcomes;
}

void WorkerTarget::send(const Request& request, std::vector<Outcome>& outcomes,
                        std::vector<Request>& again) {
  const size_t count = request.jobs.size();
  ArenaLayout layout;
  std::vector<Job> jobs;
  Json message = {{"op", request.route == Route::Alone ? "alone" : "batch"},
                  {"options", request.options},
                  {"group", request.group}};
  Json& encoded = message["jobs"];
  for (const Pending& pending : request.jobs) {
    jobs.push_back(*pending.job);
    encoded.push_back(pending.encoded);
    encoded.back()["runs"] = place_runs(*pending.job, layout);
    encoded.back()["run_seconds"] = pending.job->run_seconds;
  }
  message["arena"] = {{"bytes", layout.bytes()}, {"guards", layout.guards()}};
  ir::ensure(ftruncate(worker().arena().get(), layout.bytes()) == 0, "arena-size");
  const Mapping arena(worker().arena().get(), layout.bytes());
  for (size_t index = 0; index < count; ++index) {
    write_runs(jobs[index], encoded[index]["runs"], arena.data());
  }

  std::vector<bool> answered(count);
  const auto interruption = ask(message, limits_for(jobs), [&](const Json& reply) {
    const size_t index = reply["job"];
    answered.at(index) = true;
    outcomes[request.jobs[index].position] =
        reply.size() == 1 ? read_runs(jobs[index], encoded[index]["runs"], arena.data())
                          : failure_in(reply, worker_->take_log());
  });
  if (!interruption) {
    return;
  }

  // The jobs before the suspects go apart from those after, so none is built more than twice.
  const size_t first = std::min(interruption->progress.first_job, count - 1);
  const size_t last = std::clamp(interruption->progress.last_job, first, count - 1);
  const bool was_killed = interruption->ending == Ending::Killed && request.kills + 1 < kMostKills;
  const auto resend = [&](size_t from, size_t to, size_t group, int kills) {
    Request part{request.route, request.options, {}, group, kills};
    for (size_t index = from; index < to; ++index) {
      if (!answered[index]) {
        part.jobs.push_back(request.jobs[index]);
      }
    }
    again.push_back(std::move(part));
  };
  resend(0, first, request.group, 0);
  resend(last + 1, count, request.group, 0);
  if (first < last && request.group > 1 && interruption->ending != Ending::Died) {
    // Halving would wait out the limit at every level.
    resend(first, last + 1, 1, 0);
  } else if (first < last) {
    const size_t middle = (first + last + 1) / 2;
    resend(first, middle, request.group, 0);
    resend(middle, last + 1, request.group, 0);
  } else if (was_killed) {
    resend(first, first + 1, request.group, request.kills + 1);
  } else if (!answered[first]) {
    outcomes[request.jobs[first].position] = outcome_of(*interruption, worker_->take_log());
  }
}

std::vector<Stage> WorkerTarget::trace(const Job& job, Route route) {
  const Route taken = route_for(*job.test_case, route);
  const Json message = {{"op", "trace"},
                        {"options", encode_options(job.test_case->recipe, taken)},
                        {"jobs", Json::array({encode_case(*job.test_case, taken)})}};
  std::vector<Stage> stages;
  ask(message, limits_for({job}), [&](const Json& reply) {
    if (reply.contains("stage")) {
      stages.push_back({reply["stage"], decode_stage(reply["function"])});
    }
  });
  return stages;
}

} // namespace tirade::oracles
