//===- Descriptions.h - The ops that have a tuned kernel ------------------===//

#ifndef QFFT_IR_DESCRIPTIONS_H
#define QFFT_IR_DESCRIPTIONS_H

#include "qfft/IR/Ops.h"
#include "qfft/Support/ConvolutionPlan.h"
#include "qfft/Support/FftPlan.h"

namespace mlir::qfft {

/// One of the three FFT primitives.
struct FftDescription {
  /// Empty for any other op, and where no tuned kernel applies.
  static std::optional<FftDescription> get(Operation *op);

  /// The side that has all the lengths.
  Value getSignal() const {
    return kind == TransformKind::HalfToReal ? result : input;
  }

  Value input;
  /// That of the last of `axes`; the others are complex.
  TransformKind kind;
  bool isForward;
  Normalization normalization;
  SmallVector<int64_t> axes;
  /// One for each of `axes`.
  SmallVector<FftProblem> problems;
  Value result = nullptr;
};

/// A 2-D convolution, with a weight of a static shape.
struct ConvolutionDescription {
  /// Empty for any other op, and where no tuned kernel applies.
  static std::optional<ConvolutionDescription> get(Operation *op,
                                                   const Target &target);

  Value data, weight;
  /// Null where the op has none.
  Value inputZeroPoint, kernelZeroPoint, bias;
  /// Gives the op's result, but may name its axes otherwise.
  ConvolutionGeometry geometry;
  ConvolutionProblem problem;
  /// Whether the batch holds single pixels, which then stand side by side. Each
  /// gives an image that is one stride wide.
  bool joinsImages = false;
};

/// Reports a `qfft.plan` that does not fit its op, on any machine.
LogicalResult verifyPlan(Operation *op);

} // namespace mlir::qfft

#endif // QFFT_IR_DESCRIPTIONS_H
