//===- Calls.h - Calls that leave the module ------------------------------===//

#ifndef QFFT_BACKEND_CALLS_H
#define QFFT_BACKEND_CALLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::qfft {

/// Whether C passes a value of `type` as LLVM does.
bool isAbiScalar(Type type);

/// Reports a call of a function without a body that is neither an intrinsic nor
/// a C function of scalars.
LogicalResult checkExternalCall(func::CallOp call,
                                SymbolTableCollection &tables);

/// Has callers widen the short integers that they pass, as C's do.
void declareForC(func::FuncOp external);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_CALLS_H
