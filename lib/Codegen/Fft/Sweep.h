//===- Sweep.h - An elementwise pass over a sequence ----------------------===//

#ifndef QFFT_CODEGEN_FFT_SWEEP_H
#define QFFT_CODEGEN_FFT_SWEEP_H

#include "Sequence.h"

namespace mlir::qfft {

/// The elements `[begin, begin + count)`, in the widest runs that fit.
struct Sweep {
  Sweep(const Target &target, const Style &style, int64_t begin, int64_t count)
      : begin(begin), count(count), lanes(chooseLanes(target, style, count)),
        runs(llvm::divideCeil(count, lanes.size())) {}

  static Lanes chooseLanes(const Target &target, const Style &style,
                           int64_t count) {
    int64_t width =
        llvm::bit_floor<uint64_t>(std::clamp<int64_t>(count, 1, style.width));
    return prefersSplit(target) ? width : Lanes::paired(width, style.real);
  }

  /// The last two runs may overlap, so `body` must not work in place.
  void emit(Kernel &kernel,
            function_ref<void(const Index &run, const Index &i)> body) const {
    constexpr int64_t kCyclesPerRun = 8;
    kernel.parallelLoop(runs, kCyclesPerRun, [&](const Index &run) {
      body(run, begin + kernel.getRunStart(run, lanes.size(), count));
    });
  }

  int64_t getElement(int64_t run, int64_t lane) const {
    return begin + std::min(run * lanes.size(), count - lanes.size()) +
           lanes[lane];
  }

  int64_t begin, count;
  Lanes lanes;
  int64_t runs;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_SWEEP_H
