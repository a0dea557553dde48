//===- Toolchain.h - The files and programs that qfft relies on -----------===//
//
// Toolchain.cpp takes them from the system. The Python package has its own, and
// links another definition of these functions.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_EXECUTION_TOOLCHAIN_H
#define QFFT_EXECUTION_TOOLCHAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

/// The path of libomp.
std::string getOpenMPLibrary();

/// The archives that have the C library and LLVM's helpers for wasm32.
std::vector<std::string> getWasmLibraries();

/// Runs `wasm-ld`, and gives its exit status. What it says goes to the file
/// `log`.
llvm::Expected<int> runWasmLinker(llvm::ArrayRef<std::string> arguments,
                                  llvm::StringRef log);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_TOOLCHAIN_H
