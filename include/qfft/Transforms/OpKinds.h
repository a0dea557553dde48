//===- OpKinds.h - Short questions to the interfaces of an op -------------===//

#ifndef QFFT_TRANSFORMS_OPKINDS_H
#define QFFT_TRANSFORMS_OPKINDS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/Ops.h"

namespace mlir::qfft {

inline bool isTransform(Operation *op) {
  auto leader = dyn_cast<LeaderOpInterface>(op);
  return leader && leader.getCut() == Cut::Rows;
}

inline bool isConvolution(Operation *op) {
  return isa<ConvolutionOpInterface>(op);
}

/// Whether the op lowers to one `linalg.generic` that keeps each position.
inline bool isElementwise(Operation *op) {
  return isa<ElementwiseOpInterface>(op);
}

/// Whether the result is the memory of the first operand, or a part of it.
inline bool isView(Operation *op) {
  auto windows = dyn_cast<WindowOpInterface>(op);
  return windows && windows.isView();
}

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_OPKINDS_H
