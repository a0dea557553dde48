// The timing loop.

#include "Call.h"

#include <chrono>

using bench::Call;

/// Returns the seconds that `repeats` calls take.
extern "C" double timeCall(const Call *call, int64_t repeats) {
  using Clock = std::chrono::steady_clock;
  const Call local = *call;
  Clock::time_point start = Clock::now();
  for (int64_t i = 0; i < repeats; ++i)
    local();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

extern "C" void runCalls(const Call *const *calls, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    (*calls[i])();
}
