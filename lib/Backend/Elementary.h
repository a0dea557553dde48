//===- Elementary.h - Elementary functions --------------------------------===//

#ifndef QFFT_BACKEND_ELEMENTARY_H
#define QFFT_BACKEND_ELEMENTARY_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::qfft {

/// Whether `op` has the flag `afn`.
bool mayApproximate(Operation *op);

/// `--qfft-expand-complex`, on the ops under `root`.
void expandComplexFunctions(Operation *root);

/// Rewrites the `math` ops that upstream does not lower for every type, or
/// whose results would depend on what LLVM knows of their operands.
void expandCompoundFunctions(ModuleOp module);

/// Turns functions of `f32` and `f64` into vector code, or into calls of the C
/// library where LLVM would lose digits. docs/numerics.md states their errors.
LogicalResult lowerElementaryFunctions(ModuleOp module);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_ELEMENTARY_H
