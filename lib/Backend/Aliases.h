//===- Aliases.h - Uses of memory that the C ABI rules out ----------------===//

#ifndef QFFT_BACKEND_ALIASES_H
#define QFFT_BACKEND_ALIASES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::qfft {

/// Reports a write to an argument or a global, and an allocation that outlives
/// its turn of a loop.
LogicalResult checkAliases(func::FuncOp function);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_ALIASES_H
