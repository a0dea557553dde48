//===- JavaScript.h - What JavaScript learns of a WebAssembly module ------===//

#ifndef QFFT_EXECUTION_WASM_JAVASCRIPT_H
#define QFFT_EXECUTION_WASM_JAVASCRIPT_H

#include "qfft/Execution/Compiler.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::qfft {

/// Puts the signatures, as JSON, in the custom section "qfft", which loader.js
/// reads.
void describeForJavaScript(llvm::Module &module,
                           ArrayRef<Signature> signatures);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_WASM_JAVASCRIPT_H
