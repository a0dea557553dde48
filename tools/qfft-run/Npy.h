//===- Npy.h - The parts of NumPy's file format ---------------------------===//

#ifndef QFFT_TOOLS_RUN_NPY_H
#define QFFT_TOOLS_RUN_NPY_H

#include "qfft/Execution/Jit.h"

namespace mlir::qfft {

struct NpyHeader {
  /// Takes the header off `start`, the first bytes of a file.
  static llvm::Expected<NpyHeader> consume(StringRef &start, uint64_t fileBytes,
                                           Type expected);
  /// `contents` has the bytes of `shape`.
  llvm::Expected<Array> decode(StringRef contents) const;

  Type element;
  SmallVector<int64_t> shape;
  /// NumPy's, with the byte order.
  std::string code;
  bool isFortran;
};

std::string printNpyHeader(Type element, ArrayRef<int64_t> shape);
void appendNpyElements(const Array &array, std::string &contents);

} // namespace mlir::qfft

#endif // QFFT_TOOLS_RUN_NPY_H
