#pragma once

#include "oracles/target.h"
#include "oracles/workers/wire.h"
#include "oracles/workers/worker.h"

namespace tirade::oracles {

/// A target behind a `Worker`. This class places arguments, keeps the limits, and finds the job
/// that a death belongs to; a subclass says how its compiler wants a case.
class WorkerTarget : public Target {
public:
  const TargetInfo& info() const override { return info_; }
  std::vector<Outcome> execute(std::span<const Job> jobs, Route route) override;
  std::vector<Stage> trace(const Job& job, Route route) override;
  void forget() override;

protected:
  /// A new worker that has passed its self-test. Throws `TargetUnavailable`.
  virtual std::unique_ptr<Worker> start_worker() = 0;
  /// The route that the case can take, given the wanted one.
  virtual Route route_for(const corpus::Case& /*test_case*/, Route wanted) const { return wanted; }
  /// The `function`, `schedule` and `passes` of a job. May throw `ir::Unsupported`.
  virtual Json encode_case(const corpus::Case& test_case, Route route) const = 0;
  /// All else in the recipe. Jobs share a compile only if theirs are equal.
  virtual Json encode_options(const ir::Recipe& recipe, Route route) const = 0;
  virtual ir::Node decode_stage(const Json& function) const = 0;

  /// Sends a request, and hands each reply but the last to `read`.
  std::optional<Interruption> ask(const Json& request, const Limits& limits,
                                  const std::function<void(const Json&)>& read);
  /// Starts one if there is none, or if the last was killed.
  Worker& worker();

  TargetInfo info_;

private:
  Json encode_job(const corpus::Case& test_case, Route route) const;
  /// Sends the encoded jobs until each has its outcome.
  void complete(Json encoded, const char* operation, std::span<const Job> jobs,
                std::span<Outcome> outcomes);

  std::unique_ptr<Worker> worker_;
};

} // namespace tirade::oracles
