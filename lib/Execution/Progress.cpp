//===- Progress.cpp - A line on the terminal while a long compile runs ----===//

#include "Progress.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::qfft;
using namespace std::chrono_literals;

static constexpr const char *kEraseLine = "\r\033[K";

Progress::Progress(MLIRContext *context, Clock::time_point start)
    : start(start) {
  using llvm::sys::Process;
  if (!Process::StandardErrIsDisplayed() ||
      Process::GetEnv("QFFT_PROGRESS") == "0")
    return;
  listener.emplace(context, [this](Diagnostic &) {
    clear();
    return failure();
  });
  ticker = std::thread([this] {
    std::unique_lock lock(mutex);
    while (!finished.wait_for(lock, 250ms, [&] { return isFinished; }))
      show();
  });
}

void Progress::show() {
  auto seconds = (Clock::now() - start) / 1s;
  if (seconds < 2)
    return;
  llvm::errs() << (kEraseLine + ("qfft: compiling for " + Twine(seconds)) +
                   " s: " + stage)
                      .str();
  isShown = true;
}

Progress::~Progress() {
  if (!ticker.joinable())
    return;
  {
    std::lock_guard lock(mutex);
    isFinished = true;
  }
  finished.notify_one();
  ticker.join();
  clear();
}

void Progress::clear() {
  std::lock_guard lock(mutex);
  if (std::exchange(isShown, false))
    llvm::errs() << kEraseLine;
}

void Progress::enter(StringRef name) {
  std::lock_guard lock(mutex);
  stage = name;
  if (listener && !isShown)
    show();
}

void Progress::follow(PassManager &pm) {
  struct Follower final : PassInstrumentation {
    explicit Follower(Progress &progress) : progress(progress) {}
    void runBeforePass(Pass *pass, Operation *) override {
      progress.enter(pass->getArgument());
    }
    Progress &progress;
  };
  if (ticker.joinable())
    pm.addInstrumentation(std::make_unique<Follower>(*this));
}
