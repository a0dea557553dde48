//===- Progress.h - A line on the terminal while a long compile runs ------===//

#ifndef QFFT_EXECUTION_PROGRESS_H
#define QFFT_EXECUTION_PROGRESS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::qfft {

/// Shows the stage and the time since `start`, once that is a few seconds and
/// if the standard error is a terminal. The line goes when this does.
class Progress {
public:
  using Clock = std::chrono::steady_clock;

  Progress(MLIRContext *context, Clock::time_point start);
  ~Progress();

  void enter(StringRef name);
  /// Enters each pass that `pm` runs.
  void follow(PassManager &pm);

private:
  /// Needs the lock.
  void show();
  void clear();

  Clock::time_point start;
  std::mutex mutex;
  std::condition_variable finished;
  std::string stage;
  bool isShown = false, isFinished = false;
  /// Clears the line before each diagnostic.
  std::optional<ScopedDiagnosticHandler> listener;
  std::thread ticker;
};

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_PROGRESS_H
