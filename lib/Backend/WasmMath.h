//===- WasmMath.h - Elementary functions without fused multiply-adds ------===//

#ifndef QFFT_BACKEND_WASMMATH_H
#define QFFT_BACKEND_WASMMATH_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::qfft {

/// `lowerElementaryFunctions`, for WebAssembly. The program's own `math.fma`
/// keeps its bits, but those of the approximations round twice: exact ones
/// would be slower than the C library.
LogicalResult lowerElementaryFunctionsForWasm(ModuleOp module);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_WASMMATH_H
