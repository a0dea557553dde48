//===- WasmOffsets.h - Constant offsets for loads and stores in WebAssembly
//===//

#ifndef QFFT_EXECUTION_WASMOFFSETS_H
#define QFFT_EXECUTION_WASMOFFSETS_H

#include "llvm/IR/Module.h"

namespace mlir::qfft {

/// An instruction's own offset does not wrap, so LLVM uses it only where it
/// knows that the sum cannot. This makes the accesses of a block that lie a
/// constant apart start from the lowest of them, which proves that.
void shareAddresses(llvm::Module &module);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_WASMOFFSETS_H
