//===- CodeGeneration.h - From LLVM IR to machine code --------------------===//

#ifndef QFFT_EXECUTION_CODEGENERATION_H
#define QFFT_EXECUTION_CODEGENERATION_H

#include "qfft/Support/Target.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::qfft {

/// For the architecture alone: each function names the features that it uses.
std::unique_ptr<llvm::TargetMachine> makeMachine(const Target &target);
void optimize(llvm::Module &module, llvm::TargetMachine &machine);
/// Writes an object file or assembly, and changes `module` on the way.
llvm::LogicalResult generateCode(llvm::Module &module,
                                 llvm::TargetMachine &machine, bool asAssembly,
                                 llvm::raw_pwrite_stream &stream);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_CODEGENERATION_H
