//===- Workspace.h - Share one block of memory among allocations ----------===//

#ifndef QFFT_BACKEND_WORKSPACE_H
#define QFFT_BACKEND_WORKSPACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::qfft {

/// Allocations that are never live together.
using Slot = SmallVector<memref::AllocOp>;

/// Sorts `allocations`, all within `function`, into few slots.
SmallVector<Slot> assignSlots(func::FuncOp function,
                              ArrayRef<memref::AllocOp> allocations);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_WORKSPACE_H
