//===- Outputs.h - Files that appear whole or not at all ------------------===//

#ifndef QFFT_TOOLS_OUTPUTS_H
#define QFFT_TOOLS_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::qfft {

/// Refuses an output that is, by any name, an input or another output. Empty
/// paths stand for files that were not asked for.
llvm::Error checkOutputs(llvm::ArrayRef<std::string> inputs,
                         llvm::ArrayRef<std::string> outputs);

struct OutputFile {
  std::string path;
  std::string contents;
  /// If not empty, a file whose bytes follow those.
  std::string source = {};
};
/// Replaces the files only once all of them are written in full. Links, modes
/// and, where that is allowed, owners stay.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_OUTPUTS_H
