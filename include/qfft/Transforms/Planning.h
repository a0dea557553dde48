//===- Planning.h - The plans of ops --------------------------------------===//

#ifndef QFFT_TRANSFORMS_PLANNING_H
#define QFFT_TRANSFORMS_PLANNING_H

#include "qfft/IR/Descriptions.h"

namespace mlir::qfft {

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
