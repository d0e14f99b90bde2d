#pragma once

#include "oracles/target.h"
#include "oracles/workers/process.h"

#include <functional>

namespace tirade::oracles {

/// Where a worker said that it was.
struct Progress {
  size_t first_job = 0, last_job = 0;
  Phase phase = Phase::Start;
  std::string pass;
};

Progress parse_progress(const std::string& text);
Phase parse_phase(std::string_view name);

/// How a request ended, if not with its last reply.
struct Interruption {
  Ending ending = Ending::Died;
  std::string message;
  Progress progress;
};

/// Sorts out a status from `waitpid`.
Interruption interruption_by(int status, Progress progress);

struct Limits {
  /// CPU seconds for which the worker may stay at one point of its progress.
  std::function<double(const Progress&)> seconds;
  int64_t memory_bytes = 0;
};

/// A warm process that has loaded a compiler and never runs it. It forks a server for our requests,
/// and another when that dies, which takes milliseconds where a new start would take seconds.
class Worker {
public:
  /// Takes one line, and says whether more are to come.
  using Reader = std::function<bool(std::string_view line)>;

  /// Starts the process, and hands `greet` the lines that it sends before it serves. The worker is
  /// usable if `failure()` is then empty.
  Worker(const Command& command, const Reader& greet);
  ~Worker();

  /// Set once the warm process itself is gone.
  const std::optional<Interruption>& failure() const { return failure_; }

  std::optional<Interruption> ask(const std::string& request, const Limits& limits,
                                  const Reader& read);
  void retire_server();

  /// What the worker has printed since the last call.
  std::string take_log();
  const Descriptor& arena() const { return arena_; }

private:
  bool start_server();
  std::optional<int> read_control();
  Interruption collect_server();
  Progress progress() const;
  std::optional<Interruption> converse(std::string_view unsent, pid_t watched, const Limits& limits,
                                       const Reader& read);

  Descriptor channel_, far_channel_, control_, status_, arena_, log_;
  std::string received_;
  pid_t process_ = 0;
  pid_t server_ = 0;
  std::optional<Interruption> failure_;
};

} // namespace tirade::oracles
