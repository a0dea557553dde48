//===- Plans.h - Reading the text of a plan for its op --------------------===//

#ifndef QFFT_IR_KERNELS_PLANS_H
#define QFFT_IR_KERNELS_PLANS_H

#include "qfft/IR/Descriptions.h"

namespace mlir::qfft {

/// These report a plan that is malformed or does not fit `op`.
FailureOr<std::vector<FftPlan>> readPlan(Operation *op, StringRef text,
                                         const FftDescription &fft);
FailureOr<ConvolutionPlan> readPlan(Operation *op, StringRef text,
                                    const ConvolutionDescription &conv,
                                    const Target &target);

LogicalResult refusePlan(Operation *op, const Twine &reason);

/// Whether a transform of a dynamic length has a plan for fixed lengths.
bool ignoresPlan(Operation *op);

/// Warns if an op that has no tuned kernel has a plan.
void warnOfIgnoredPlan(Operation *op);

} // namespace mlir::qfft

#endif // QFFT_IR_KERNELS_PLANS_H
