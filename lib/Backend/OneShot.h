//===- OneShot.h - What One-Shot Bufferize would get wrong ----------------===//

#ifndef QFFT_BACKEND_ONESHOT_H
#define QFFT_BACKEND_ONESHOT_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Operation.h"

namespace mlir::qfft {

/// A copy that One-Shot Bufferize keeps.
Value copyTensor(ImplicitLocOpBuilder &b, Value tensor);
/// Rewrites the ops that upstream bufferizes wrongly or slowly, but for a
/// host's. Canonicalization would undo some of this.
void prepareForOneShot(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_ONESHOT_H
