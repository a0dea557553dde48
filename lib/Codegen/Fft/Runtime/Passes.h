//===- Passes.h - Butterflies that are chosen at run time -----------------===//

#ifndef QFFT_CODEGEN_FFT_RUNTIME_PASSES_H
#define QFFT_CODEGEN_FFT_RUNTIME_PASSES_H

#include "Roots.h"

namespace mlir::qfft {

/// Whether `n` has no prime factor that is too large for a pass. It takes no
/// loop, so sizes in the workspace may depend on it.
Condition hasPasses(ImplicitLocOpBuilder &b, const Index &n);
inline constexpr int64_t kLargestPass = 61;

/// The radices and twiddles of one length, in `memory`.
struct Passes {
  static Index countFloats(const Index &longest, int64_t vectorWidth);
  /// Of the working space that `run` needs.
  static Index countScratch(const Index &longest, int64_t lanes);

  /// Factors `n`, and computes its twiddles.
  void prepare(Kernel &kernel, const Index &n) const;
  /// Transforms forward, one transform in each lane. `from` may be `to`.
  void run(Kernel &kernel, int64_t lanes, const Strided &from,
           const Strided &to, const Buffer &scratch) const;

  Buffer memory;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_RUNTIME_PASSES_H
