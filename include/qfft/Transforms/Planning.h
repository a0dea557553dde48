//===- Planning.h - The plans of ops --------------------------------------===//

#ifndef QFFT_TRANSFORMS_PLANNING_H
#define QFFT_TRANSFORMS_PLANNING_H

#include "qfft/IR/Ops.h"
#include "qfft/Support/ConvolutionPlan.h"
#include "qfft/Support/FftPlan.h"

namespace mlir::qfft {

/// One of the three FFT primitives, with static lengths.
struct FftDescription {
  /// Empty for any other op, and where no tuned kernel applies.
  static std::optional<FftDescription> get(Operation *op);

  Value input;
  /// That of the last of `axes`; the others are complex.
  TransformKind kind;
  bool isForward;
  Normalization normalization;
  SmallVector<int64_t> axes;
  /// One for each of `axes`.
  SmallVector<FftProblem> problems;
};

/// One of the two convolutions, with a weight of a static shape.
struct ConvolutionDescription {
  /// Empty for any other op, and where no tuned kernel applies.
  static std::optional<ConvolutionDescription> get(Operation *op,
                                                   const Target &target);

  Value data, weight;
  /// Null where the op has none.
  Value inputZeroPoint, kernelZeroPoint, bias;
  ConvolutionGeometry geometry;
  ConvolutionProblem problem;
};

bool hasTunedKernel(Operation *op, const Target &target);

/// What the op's `qfft.plan` says, or else the cost model's choice. Reports a
/// plan that does not fit the op.
FailureOr<std::vector<FftPlan>>
getFftPlans(Operation *op, const FftDescription &fft, const Target &target);

FailureOr<ConvolutionPlan>
getConvolutionPlan(Operation *op, const ConvolutionDescription &conv,
                   const Target &target);

/// Reports a `qfft.plan` that is no plan for an op of this kind.
LogicalResult checkPlanForm(Operation *op);

/// Up to `count` values for the op's `qfft.plan`, the most promising first.
/// Empty if no tuned kernel applies.
std::vector<std::string> proposePlans(Operation *op, const Target &target,
                                      size_t count);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_PLANNING_H
