//===- Raising.h - Find leaders among linalg's generics -------------------===//

#ifndef QFFT_TRANSFORMS_RAISING_RAISING_H
#define QFFT_TRANSFORMS_RAISING_RAISING_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

/// A generic that adds up the products of two tensors.
struct SumOfProducts {
  static std::optional<SumOfProducts> match(linalg::GenericOp op);

  struct Factor {
    /// Whether the zero point is known to be a value of `element`.
    bool hasPlainZeroPoint() const;

    /// Behind any transposes, which are part of `map`.
    Value tensor;
    AffineMap map;
    /// That of the tensor, but unsigned if the op extends it with zeros.
    Type element;
    /// A scalar, or null.
    Value zeroPoint;
  };
  std::array<Factor, 2> factors;
  Type sumType;
};

/// Whether each element of the result is one of the only input, unchanged.
inline bool copiesInput(linalg::GenericOp op) {
  return op.isSingleInputOutput() && op.isAllParallelLoops() &&
         op.getBody()->back().getOperand(0) == op.getBody()->getArgument(0);
}

/// Whether `op` is the compiler's to rewrite, and has one result and a
/// reduction.
bool mayRaise(linalg::GenericOp op);

/// Turns matrix products into `linalg.contract`, and other reductions into
/// `linalg.reduce`. What else their bodies do goes into generics before them.
void raiseProductsAndReductions(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_RAISING_RAISING_H
