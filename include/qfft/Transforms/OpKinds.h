//===- OpKinds.h - The kinds of op that fusion tells apart ----------------===//

#ifndef QFFT_TRANSFORMS_OPKINDS_H
#define QFFT_TRANSFORMS_OPKINDS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/Ops.h"

namespace mlir::qfft {

inline bool isTransform(Operation *op) {
  return isa<FftC2COp, FftR2COp, FftC2ROp>(op);
}

inline bool isConvolution(Operation *op) {
  return isa<Conv2DTransposeOp, QnnConv2DTransposeOp>(op);
}

/// Whether the op lowers to one `linalg.generic` that keeps each position.
inline bool isElementwise(Operation *op) {
  return isa<QuantizeOp, DequantizeOp, RequantizeOp, RequantizeFixedOp,
             DequantizeRangeOp, ScaleOp, ScaleBiasOp>(op);
}

/// Whether the result is the memory of the first operand, or a part of it.
inline bool isView(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ExtractSliceOp, ViewAsComplexOp, ViewAsRealOp>(op);
}

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_OPKINDS_H
