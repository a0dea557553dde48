//===- Wrappers.h - LLVM functions around the entry points ----------------===//

#ifndef QFFT_EXECUTION_WRAPPERS_H
#define QFFT_EXECUTION_WRAPPERS_H

#include "qfft/Execution/Compiler.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::qfft {

/// Puts the CPU's name after those of the entry points, so that modules for
/// several CPUs can be linked together.
void markAsVariant(llvm::Module &module, ArrayRef<Signature> signatures,
                   const Target &target);

/// Adds entry points that are safe on any CPU of the architecture. They call
/// the best variant that the CPU can run, or return `Status::UnsupportedCpu`.
void addDispatchers(llvm::Module &module, ArrayRef<Signature> signatures,
                    ArrayRef<Target> targets);

/// Adds `f_push` and the other functions of a stream, around the entry points
/// of `f_step`.
llvm::Error addStreamEntryPoints(llvm::Module &module, const Signature &step,
                                 const Target &target);

/// For each entry point `f`, adds `i64 f.packed(void **addresses)`, which takes
/// a pointer argument as it is, and any other by its address.
void addPackedEntryPoints(llvm::Module &module, ArrayRef<Signature> signatures);
inline constexpr StringLiteral kPackedSuffix = ".packed";

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_WRAPPERS_H
