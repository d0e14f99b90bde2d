#include "compiler/runtime/parallel.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace tirade::runtime {
namespace {

struct Pool {
  Pool() {
    const char* setting = std::getenv("TIRADE_NUM_THREADS");
    thread_count = setting ? static_cast<int>(std::strtol(setting, nullptr, 10)) : 0;
  }

  int thread_count; ///< Not positive for every core.
  tbb::task_arena arena;
};

Pool& pool() {
  static Pool instance;
  return instance;
}

tbb::task_arena& started_arena() {
  static std::mutex starting;
  const std::lock_guard lock(starting);
  Pool& state = pool();
  if (!state.arena.is_active()) {
    const int cores = tbb::info::default_concurrency();
    state.arena.initialize(state.thread_count > 0 ? std::min(state.thread_count, cores) : cores);
  }
  return state.arena;
}

} // namespace

const char* parallel_for(LoopBody body, const void* captures, int64_t count) {
  if (count == 1 || pool().thread_count == 1) {
    return body(captures, 0, count);
  }
  std::mutex failing;
  int64_t failed_at = count;
  const char* failure = nullptr;
  const auto run_range = [&](const tbb::blocked_range<int64_t>& range) {
    if (const char* message = body(captures, range.begin(), range.end())) {
      const std::lock_guard lock(failing);
      if (range.begin() < failed_at) {
        failed_at = range.begin();
        failure = message;
      }
    }
  };
  started_arena().execute(
      [&] { tbb::parallel_for(tbb::blocked_range<int64_t>(0, count), run_range); });
  return failure;
}

void set_thread_count(int count) {
  pool().thread_count = count;
  pool().arena.terminate();
}

} // namespace tirade::runtime
