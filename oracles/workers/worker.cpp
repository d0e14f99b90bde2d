#include "oracles/workers/worker.h"

#include "oracles/workers/protocol.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tirade::oracles {
namespace {

constexpr int kWatchMilliseconds = 50;
constexpr size_t kMostLogBytes = size_t{256} << 10;
constexpr double kStartSeconds = 120;
/// A server that has grown this much is replaced between requests.
constexpr int64_t kGrownBytes = int64_t{1} << 30;

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Appends what has arrived, without waiting.
void receive(const Descriptor& socket, std::string& text) {
  std::array<char, 65536> chunk;
  for (ssize_t count = 0;
       (count = recv(socket.get(), chunk.data(), chunk.size(), MSG_DONTWAIT)) > 0;) {
    text.append(chunk.data(), count);
  }
}

double cpu_seconds_of(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) {
    clock_gettime(clock, &used);
  }
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

int64_t resident_bytes_of(pid_t process) {
  int64_t pages = 0;
  if (FILE* file = std::fopen(("/proc/" + std::to_string(process) + "/statm").c_str(), "re")) {
    std::ignore = std::fscanf(file, "%*d %ld", &pages);
    std::fclose(file);
  }
  return pages * getpagesize();
}

/// Measures how long a process stays at one point. CPU time keeps a busy machine from making hangs;
/// the far looser limit on wall time is for a process that is stuck without computing.
class Watchdog {
public:
  Watchdog(pid_t process, const Limits& limits) : process_(process), limits_(limits) {}

  std::optional<Ending> check(const Progress& now) {
    const double cpu = cpu_seconds_of(process_);
    if (ticks_++ == 0 || now.first_job != point_.first_job || now.last_job != point_.last_job ||
        now.phase != point_.phase || now.pass != point_.pass) {
      point_ = now;
      cpu_at_point_ = cpu;
      ticks_ = 1;
    }
    const double allowed = limits_.seconds(now);
    // Counting ticks, not reading a clock, leaves out any time that the machine slept.
    if (cpu - cpu_at_point_ > allowed || ticks_ * kWatchMilliseconds > (allowed * 10 + 30) * 1000) {
      return Ending::OutOfTime;
    }
    if (resident_bytes_of(process_) > limits_.memory_bytes) {
      return Ending::OutOfMemory;
    }
    return std::nullopt;
  }

private:
  pid_t process_;
  const Limits& limits_;
  Progress point_;
  double cpu_at_point_ = 0;
  int ticks_ = 0;
};

} // namespace

Phase parse_phase(std::string_view name) {
  const auto* found = std::ranges::find(protocol::kPhases, name);
  return found == std::end(protocol::kPhases) ? Phase::Start
                                              : static_cast<Phase>(found - protocol::kPhases);
}

Progress parse_progress(const std::string& text) {
  Progress progress;
  std::array<char, 16> phase{};
  std::array<char, 128> pass{};
  std::sscanf(text.c_str(), "%zu %zu %15s %127[^\n]", &progress.first_job, &progress.last_job,
              phase.data(), pass.data());
  progress.phase = parse_phase(phase.data());
  progress.pass = pass.data();
  return progress;
}

Interruption interruption_by(int status, Progress progress) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const bool from_outside =
      signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  const Ending ending = signal == SIGPROF ? Ending::OutOfTime
                        : from_outside    ? Ending::Killed
                                          : Ending::Died;
  return {ending, describe_status(status), std::move(progress)};
}

Worker::Worker(const Command& command, const Reader& greet)
    : status_(memory_file()), arena_(memory_file()), log_(memory_file()) {
  Descriptor far_control;
  std::tie(channel_, far_channel_) = socket_pair();
  std::tie(control_, far_control) = socket_pair();
  ir::ensure(ftruncate(status_.get(), getpagesize()) == 0, "worker-status-page");
  fcntl(log_.get(), F_SETFL, O_APPEND);
  process_ = spawn(command, std::array{log_.get(), log_.get(), far_channel_.get(),
                                       far_control.get(), status_.get(), arena_.get()});
  far_control = {};
  const Limits limits{[](const Progress&) { return kStartSeconds; }, int64_t{16} << 30};
  failure_ = converse({}, process_, limits, greet);
}

Worker::~Worker() {
  // Letting the process collect its server, and then end by itself, keeps their CPU time on record.
  retire_server();
  control_ = {};
  if (process_ != 0) {
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
  }
}

std::optional<int> Worker::read_control() {
  int value = 0;
  if (TEMP_FAILURE_RETRY(recv(control_.get(), &value, sizeof value, MSG_WAITALL)) == sizeof value) {
    return value;
  }
  if (process_ != 0) {
    TEMP_FAILURE_RETRY(waitpid(std::exchange(process_, 0), &value, 0));
    failure_ = interruption_by(value, progress());
  }
  return std::nullopt;
}

bool Worker::start_server() {
  send(control_.get(), "+", 1, MSG_NOSIGNAL);
  server_ = read_control().value_or(0);
  return server_ != 0;
}

Interruption Worker::collect_server() {
  const std::optional<int> status = read_control();
  const bool was_serving = std::exchange(server_, 0) != 0;
  // Half a request or reply must not reach the next server.
  receive(far_channel_, received_);
  receive(channel_, received_);
  received_.clear();
  if (!status && was_serving) {
    return {Ending::Killed, failure_->message, progress()};
  }
  return status ? interruption_by(*status, progress()) : *failure_;
}

void Worker::retire_server() {
  if (server_ != 0) {
    kill(server_, SIGKILL);
    collect_server();
  }
}

Progress Worker::progress() const { return parse_progress(contents_of(status_, getpagesize())); }

std::string Worker::take_log() {
  std::string text = contents_of(log_, kMostLogBytes);
  std::ignore = ftruncate(log_.get(), 0);
  return text;
}

std::optional<Interruption> Worker::ask(const std::string& request, const Limits& limits,
                                        const Reader& read) {
  if (server_ != 0 && resident_bytes_of(server_) > kGrownBytes) {
    retire_server();
  }
  if (server_ == 0 && !start_server()) {
    return Interruption{Ending::Killed, failure_->message, {}};
  }
  std::ignore = pwrite(status_.get(), "", 1, 0);
  take_log();
  return converse(request + "\n", server_, limits, read);
}

std::optional<Interruption> Worker::converse(std::string_view unsent, pid_t watched,
                                             const Limits& limits, const Reader& read) {
  using Clock = std::chrono::steady_clock;
  Watchdog watchdog(watched, limits);
  for (auto last_check = Clock::now();;) {
    const short wanted = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
    std::array<pollfd, 2> ends{{{channel_.get(), wanted, 0}, {control_.get(), POLLIN, 0}}};
    poll(ends.data(), ends.size(), kWatchMilliseconds);
    if ((ends[0].revents & POLLOUT) != 0) {
      const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
      unsent.remove_prefix(
          std::max<ssize_t>(send(channel_.get(), unsent.data(), unsent.size(), flags), 0));
    }
    size_t searched = received_.size();
    receive(channel_, received_);
    for (size_t end = 0; (end = received_.find('\n', searched)) != std::string::npos;
         searched = 0) {
      const std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      if (!read(line)) {
        return std::nullopt;
      }
    }
    if (ends[1].revents != 0) {
      return collect_server();
    }
    if (Clock::now() - last_check >= std::chrono::milliseconds(kWatchMilliseconds)) {
      last_check = Clock::now();
      if (const std::optional<Ending> exceeded = watchdog.check(progress())) {
        kill(watched, SIGKILL);
        return Interruption{*exceeded, {}, collect_server().progress};
      }
    }
  }
}

} // namespace tirade::oracles
