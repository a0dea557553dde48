//===- Wrappers.h - LLVM functions around the entry points ----------------===//

#ifndef QFFT_EXECUTION_WRAPPERS_H
#define QFFT_EXECUTION_WRAPPERS_H

#include "qfft/Execution/Compiler.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::qfft {

/// Makes the entry points safe on any CPU of the architecture: where the CPU
/// lacks an instruction of `target`, they return `Status::UnsupportedCpu`.
void guardEntryPoints(llvm::Module &module, ArrayRef<Signature> signatures,
                      const Target &target);

/// For each entry point `f`, adds `i64 f.packed(void **addresses)`, which takes
/// a pointer argument as it is, and any other by its address.
void addPackedEntryPoints(llvm::Module &module, ArrayRef<Signature> signatures);
inline constexpr StringLiteral kPackedSuffix = ".packed";

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_WRAPPERS_H
