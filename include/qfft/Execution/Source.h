//===- Source.h - IR from outside -----------------------------------------===//

#ifndef QFFT_EXECUTION_SOURCE_H
#define QFFT_EXECUTION_SOURCE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::qfft {

/// A copy of MLIR text or bytecode that is fit for the parser. It lacks any
/// byte-order mark, and text that nests beyond the limit is a located error.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
prepareSource(llvm::MemoryBufferRef source);

} // namespace mlir::qfft

#endif // QFFT_EXECUTION_SOURCE_H
