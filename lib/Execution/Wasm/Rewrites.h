//===- Rewrites.h - The last changes to LLVM IR for WebAssembly -----------===//
//
// They follow the optimizer, which would undo them.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_EXECUTION_WASM_REWRITES_H
#define QFFT_EXECUTION_WASM_REWRITES_H

#include "llvm/IR/Module.h"

namespace mlir::qfft {

/// An instruction's own offset does not wrap, so LLVM uses it only where it
/// knows that the sum cannot. This makes the accesses of a block that lie a
/// constant apart start from the lowest of them, which proves that.
void shareAddresses(llvm::Module &module);

/// With relaxed SIMD, LLVM 22 takes `relaxed_min` and `relaxed_max` for minima
/// and maxima whose NaN and zeros are defined. This hides those from it.
void keepExtremaExact(llvm::Module &module);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_WASM_REWRITES_H
