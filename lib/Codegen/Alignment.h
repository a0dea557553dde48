//===- Alignment.h - Which positions of a tensor a kernel reads -----------===//

#ifndef QFFT_CODEGEN_ALIGNMENT_H
#define QFFT_CODEGEN_ALIGNMENT_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::qfft {

/// How the positions in a tensor follow from those of the kernel that reads it.
struct Alignment {
  Alignment then(const Alignment &next) const {
    return {std::min(leading, next.leading),
            shift && next.shift ? std::optional(*shift + *next.shift)
                                : std::nullopt};
  }
  /// What holds for both of two ways to one tensor.
  Alignment meet(const Alignment &other) const {
    return {std::min(leading, other.leading),
            shift == other.shift ? shift : std::nullopt};
  }

  /// On this many axes from the first, the positions are the same.
  int64_t leading;
  /// What is added to the position on the last axis, if that is all.
  std::optional<int64_t> shift;
};

using Alignments = llvm::MapVector<Value, Alignment>;

/// The results of the fused ops in `block` that have kernels of their own, and
/// that reading `tensor` reads. With `isRoot`, its own op counts as fused.
Alignments findFusedKernels(Value tensor, bool isRoot, Block *block);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ALIGNMENT_H
