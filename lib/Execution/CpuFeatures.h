//===- CpuFeatures.h - The instructions that code may use -----------------===//
//
// One table says both what LLVM may use and what the entry points check, so a
// CPU that passes the check has every instruction in the code.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_EXECUTION_CPUFEATURES_H
#define QFFT_EXECUTION_CPUFEATURES_H

#include "qfft/Support/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace mlir::qfft {

/// The CPU whose instructions every machine of the architecture has.
llvm::StringRef getBaselineCpu(const Target &target);

/// Lets `function` use those features of `target` that are checked, and no
/// others.
void compileForCpu(llvm::Function &function, const Target &target);
void compileForAnyCpu(llvm::Function &function, const Target &target);

/// How many features a machine must have to run code for `target`.
size_t countCheckedFeatures(const Target &target);

/// Emits, for each of `targets`, an `i1` that says whether this machine can run
/// its code.
llvm::SmallVector<llvm::Value *> emitCpuChecks(llvm::IRBuilder<> &b,
                                               llvm::ArrayRef<Target> targets);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_CPUFEATURES_H
