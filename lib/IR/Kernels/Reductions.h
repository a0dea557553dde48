//===- Reductions.h - The matrix products and reductions that lead --------===//

#ifndef QFFT_IR_KERNELS_REDUCTIONS_H
#define QFFT_IR_KERNELS_REDUCTIONS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::qfft {

/// The loops of a `linalg.contract`, as those of a batch of matrix products.
struct Contraction {
  /// Empty if no matrix kernel suits. `maps` has those of both inputs, and of
  /// the result.
  static std::optional<Contraction> get(ArrayRef<AffineMap> maps,
                                        RankedTensorType result);

  /// The input that has the columns.
  unsigned right;
  unsigned column, depth;
  /// The innermost loop that only the other input and the result have.
  unsigned row;
};

/// The op by which `body` joins a term to its last argument, if the order of
/// the terms is free and vectors can hold them.
Operation *findCombiner(Block *body);

/// Whether `op` reduces the last axes, and no others.
bool reducesLastAxes(linalg::ReduceOp op);

} // namespace mlir::qfft

#endif // QFFT_IR_KERNELS_REDUCTIONS_H
