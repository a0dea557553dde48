//===- Link.h - Shared libraries and WebAssembly modules from objects -----===//

#ifndef QFFT_EXECUTION_LINK_H
#define QFFT_EXECUTION_LINK_H

#include "qfft/Support/Target.h"
#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::qfft {

/// Links by the system's C compiler, and returns the library's contents.
llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object,
                                              const Target &target,
                                              bool withOpenMP,
                                              bool callsUserFunctions);

/// Links `object`, the code of `module`, with what it calls of the C library.
llvm::Expected<std::string> linkWasmModule(llvm::StringRef object,
                                           const llvm::Module &module);

/// Gives the exit status. What the program says goes to the file `log`.
int runLinker(llvm::StringRef program, llvm::ArrayRef<std::string> arguments,
              llvm::StringRef log);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_LINK_H
