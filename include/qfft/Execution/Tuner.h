//===- Tuner.h - Choose plans by timing them ------------------------------===//

#ifndef QFFT_EXECUTION_TUNER_H
#define QFFT_EXECUTION_TUNER_H

#include "qfft/Pipelines/Passes.h"

namespace mlir::qfft {

/// Times the cost model's best `candidates` plans for each transform and
/// convolution in `module` that has no `qfft.plan`, and gives it the fastest.
/// This machine must be able to run the target's code.
LogicalResult tunePlans(ModuleOp module, const CompileOptions &options,
                        size_t candidates = 16);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_TUNER_H
