//===- Product.h - One tile of a matrix product ---------------------------===//
//
// The product is a sum over taps. Each tap multiplies `depth` neighbouring
// inputs of each row, at an offset from a table, by a block of packed weights.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_CODEGEN_MATRIX_PRODUCT_H
#define QFFT_CODEGEN_MATRIX_PRODUCT_H

#include "Dot.h"

namespace mlir::qfft {

struct MatrixOperands {
  /// The first row, and the distance to the next.
  Buffer inputs;
  int64_t pitch;
  /// For each tap, where its inputs lie in a row.
  const std::vector<int64_t> &tapOffsets;
  /// As [tap][step in depth][column][weight of the step].
  Buffer weights;
  /// If set, says of a tap whether any of its inputs may differ from 0.
  function_ref<Condition(const Index &)> isLive;
};

/// Adds `taps` taps from `firstTap` on to `sums`, which has the vectors of each
/// row in turn. They may be wider than the tile's, if they are integers.
Kernel::Values multiplyTile(const DotTile &tile, const MatrixOperands &operands,
                            const Kernel::Values &sums, const Index &firstTap,
                            const Index &taps);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_MATRIX_PRODUCT_H
