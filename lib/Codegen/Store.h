//===- Store.h - The kernel of a tensor that must be in memory ------------===//

#ifndef QFFT_CODEGEN_STORE_H
#define QFFT_CODEGEN_STORE_H

#include "mlir/IR/Operation.h"
#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// Whether a kernel should store the results of `op`, if they are needed.
bool isRoot(Operation *op);

/// The stored result of a transform or a convolution from which `op` follows
/// element by element, if there is one. Its kernel can store that of `op` too.
Value findLeader(Operation *op);

/// Emits one kernel that stores `result` and its `followers`, and gives their
/// readers the stored tensors.
LogicalResult store(OpResult result, ArrayRef<Value> followers,
                    const Target &target);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_STORE_H
