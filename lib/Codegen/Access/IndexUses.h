//===- IndexUses.h - What a generic does with a position ------------------===//

#ifndef QFFT_CODEGEN_ACCESS_INDEXUSES_H
#define QFFT_CODEGEN_ACCESS_INDEXUSES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::qfft {

struct IndexUses {
  /// Empty unless the position on `axis` serves only to choose what is read.
  static std::optional<IndexUses> get(linalg::GenericOp op, int64_t axis);

  /// The ops that depend on the position, up to the `tensor.extract` ops.
  SetVector<Operation *> followers;
  /// The one constant that divides the position, or 0.
  int64_t blockSize = 0;
  /// Whether the position has no other use.
  bool onlyDivides = true;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_ACCESS_INDEXUSES_H
