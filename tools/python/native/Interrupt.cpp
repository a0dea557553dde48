//===- Interrupt.cpp - Long work that Ctrl-C need not wait for ------------===//

#include "Native.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <future>
#include <unistd.h>

namespace nb = nanobind;

static std::atomic<int> runningJobs = 0;

/// `exit` would destroy LLVM's globals under a job. The handler that was
/// registered last runs first, so this waits until Python has finished.
static void skipDestructorsUnderJobs() {
  if (runningJobs > 0)
    on_exit(
        [](int status, void *) {
          std::fflush(nullptr);
          _exit(status);
        },
        nullptr);
}

void qfft::python::runInterruptibly(std::function<void()> job) {
  [[maybe_unused]] static const int once = Py_AtExit(skipDestructorsUnderJobs);
  // The parser and some passes recurse.
  constexpr std::optional<unsigned> kStackBytes = 64 << 20;
  constexpr std::chrono::milliseconds kPollPeriod(50);
  std::promise<void> outcome;
  std::future<void> done = outcome.get_future();
  ++runningJobs;
  llvm::thread(kStackBytes, [job = std::move(job),
                             outcome = std::move(outcome)]() mutable {
    std::exception_ptr error;
    try {
      std::exchange(job, nullptr)();
    } catch (...) {
      error = std::current_exception();
    }
    --runningJobs;
    error ? outcome.set_exception(error) : outcome.set_value();
  }).detach();
  auto waitAWhile = [&] {
    nb::gil_scoped_release unlocked;
    return done.wait_for(kPollPeriod);
  };
  while (waitAWhile() != std::future_status::ready)
    if (PyErr_CheckSignals() != 0)
      throw nb::python_error();
  done.get();
}
