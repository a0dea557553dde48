//===- AxisPass.h - The transforms along one axis -------------------------===//

#ifndef QFFT_CODEGEN_FFT_AXISPASS_H
#define QFFT_CODEGEN_FFT_AXISPASS_H

#include "Algorithms.h"
#include "Runtime/RuntimeFft.h"

namespace mlir::qfft {

struct AxisTask {
  int64_t axis;
  FftPlan plan;
  Index n;
  /// Null unless the plan is made at run time.
  const RuntimeFft *runtime;
  TransformKind kind;
  Type real;
  bool isForward;
  /// What the results are multiplied by, if anything.
  Expr scale;
  /// Whether the tensor is too large to stay in the cache.
  bool exceedsCache;

  /// The elements of one transform's input or output.
  Index count(bool isInput) const {
    return kind == (isInput ? TransformKind::HalfToReal
                            : TransformKind::RealToHalf)
               ? n / 2 + 1
               : n;
  }
  bool isComplex(bool isInput) const {
    return kind !=
           (isInput ? TransformKind::RealToHalf : TransformKind::HalfToReal);
  }
};

/// Transforms the slice at `prefix` of a tensor of `shape`.
void emitAxisPass(Kernel &kernel, const AxisTask &task, const Shape &prefix,
                  const Shape &shape, Port &in, Port &out);

/// The same where at most `most` transforms lie side by side, as the channels
/// of a recording do. They are pulled apart into rows, and joined again.
void emitInterleaved(Kernel &kernel, const AxisTask &task, const Shape &prefix,
                     const Shape &shape, const Index &most, Port &in,
                     Port &out);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_FFT_AXISPASS_H
