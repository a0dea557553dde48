//===- Link.h - Shared libraries from objects -----------------------------===//

#ifndef QFFT_EXECUTION_LINK_H
#define QFFT_EXECUTION_LINK_H

#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// Links by the system's C compiler, and returns the library's contents.
llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object,
                                              const Target &target,
                                              bool withOpenMP,
                                              bool callsUserFunctions);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_LINK_H
