//===- Fusion.h - What the steps of qfft-fuse share -----------------------===//

#ifndef QFFT_TRANSFORMS_FUSION_FUSION_H
#define QFFT_TRANSFORMS_FUSION_FUSION_H

#include "qfft/Transforms/OpKinds.h"

namespace mlir::qfft {

/// The one op that reads `value`, not counting those that read its sizes.
Operation *getOnlyUser(Value value);

/// Moves the reshapes around a 1-D convolution past its elementwise neighbours,
/// and a slice of a transform's rows in front of the transform.
void moveViews(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_FUSION_FUSION_H
