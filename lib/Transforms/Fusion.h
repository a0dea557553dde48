//===- Fusion.h - What the steps of qfft-fuse share -----------------------===//

#ifndef QFFT_TRANSFORMS_FUSION_H
#define QFFT_TRANSFORMS_FUSION_H

#include "qfft/IR/Ops.h"

namespace mlir::qfft {

inline bool isKernel(Operation *op) {
  return isa<FftC2COp, FftR2COp, FftC2ROp, Conv2DTransposeOp,
             QnnConv2DTransposeOp>(op);
}

/// The one op that reads `value`, not counting those that read its sizes.
Operation *getOnlyUser(Value value);

/// Moves the reshapes around a 1-D convolution past its elementwise neighbours,
/// and a slice of a transform's rows in front of the transform.
void moveViews(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_FUSION_H
