//===- Algorithms.h - The algorithms that an FFT plan names ---------------===//

#ifndef QFFT_CODEGEN_FFT_ALGORITHMS_H
#define QFFT_CODEGEN_FFT_ALGORITHMS_H

#include "Sequence.h"
#include "qfft/Support/FftPlan.h"

namespace mlir::qfft {

/// Emits the transform of `in` to `out`. A complex one runs forward. It reads
/// all of `in` before it writes, so the two may be one, unless disposable.
void emitTransform(Kernel &kernel, const FftPlan &plan, TransformKind kind,
                   const Style &style, const Sequence &in, const Sequence &out);
/// The part of `emitTransform` for splits and grids.
void emitCooleyTukey(Kernel &kernel, const FftPlan &plan, TransformKind kind,
                     const Style &style, const Sequence &in,
                     const Sequence &out);
/// The part for `bluestein`.
void emitBluestein(Kernel &kernel, const FftPlan &plan, TransformKind kind,
                   const Style &style, const Sequence &in, const Sequence &out);
/// The part for `packed`.
void emitPacked(Kernel &kernel, const FftPlan &plan, const Style &style,
                const Sequence &in, const Sequence &out);

/// The cyclic convolution of `in` and a signal, times their length, for a split
/// or a grid. What `in` gives as a null number is zero.
void emitCyclicConvolution(Kernel &kernel, const FftPlan &plan,
                           const Style &style, const Sequence &in,
                           const Sequence &filter, const Sequence &out);
/// The `filter` for that: the signal's bins, in the order of their use.
Sequence makeFilter(Kernel &kernel, const FftPlan &plan, const Style &style,
                    ArrayRef<Wide> bins);
/// The same, computed by the kernel. It has a vector for each column in each
/// run of rows.
void emitFilter(Kernel &kernel, const FftPlan &plan, const Style &style,
                const Sequence &signal, const Sequence &filter);

/// The even and odd samples of a real signal are the parts of one complex
/// signal, whose bins `k` and `half - k` together give the same two bins of the
/// real one. This goes from the complex bins to the real ones, or back.
struct Halves {
  void joinEnds() const;
  /// The twiddle is `-i/2` times the root `k`, or backward the conjugate of
  /// twice that.
  void join(const Index &k, const Lanes &lanes,
            function_ref<ComplexExpr()> twiddle) const;

  Index half;
  bool isForward;
  const Sequence &from, &to;
};

/// About how long one vector's worth of transforms of length `n` takes.
inline Index estimateCycles(const Index &n) {
  constexpr int64_t kTypicalLength = 1 << 12;
  return n * (llvm::Log2_64(n.getConstant().value_or(kTypicalLength)) + 1);
}

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_ALGORITHMS_H
