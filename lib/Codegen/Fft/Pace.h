//===- Pace.h - Prefetches that are spread over a transform ---------------===//

#ifndef QFFT_CODEGEN_FFT_PACE_H
#define QFFT_CODEGEN_FFT_PACE_H

#include "qfft/IR/Index.h"
#include "qfft/Support/FftPlan.h"

namespace mlir::qfft {

/// A core waits for only a few lines at a time, so memory keeps up with the
/// arithmetic only if the requests are spread over all of it. Work is counted
/// in the elements that butterflies take.
class Pace {
public:
  /// Of the butterflies of `plan` that keep a pace.
  static int64_t countWork(const FftPlan &plan, TransformKind kind);

  /// Has `prefetch` called for each of `count` items, in order, during the
  /// next `work`. It may be asked for one or two more.
  void add(int64_t work, int64_t count,
           std::function<void(const Index &)> prefetch);
  Pace after(const Index &work) const;
  /// Emits part number `part` of `parts` of what the next `work` brings.
  void keep(int64_t work, int64_t part = 0, int64_t parts = 1) const;

private:
  struct Stream {
    Index done;
    int64_t work, count;
    std::function<void(const Index &)> prefetch;
  };
  std::vector<Stream> streams;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_PACE_H
