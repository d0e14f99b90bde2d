#pragma once

#include <cstdint>

namespace tirade::runtime {

/// Runs iterations `[begin, end)` of an outlined loop. Returns null, or why it stopped.
using LoopBody = const char* (*)(const void* captures, int64_t begin, int64_t end);

/// Spreads `count` iterations over the thread pool. Returns null, or the message of the earliest
/// iteration that failed, as a serial loop would.
const char* parallel_for(LoopBody body, const void* captures, int64_t count);

/// The default is `TIRADE_NUM_THREADS`, or else every core. With one thread the pool never starts,
/// so the process stays safe to fork. No loop may be running.
void set_thread_count(int count);

} // namespace tirade::runtime
