//===- Ops.h - The ops of the qfft dialect --------------------------------===//

#ifndef QFFT_IR_OPS_H
#define QFFT_IR_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/Interfaces.h"
#include "qfft/IR/Rules.h"
#include "qfft/Support/ConvolutionGeometry.h"

namespace mlir::qfft {

namespace detail {
template <typename OpTy>
using OutputPaddingOf = decltype(std::declval<OpTy>().getOutputPadding());
template <typename OpTy>
inline constexpr bool kIsTransposed =
    llvm::is_detected<OutputPaddingOf, OpTy>::value;
} // namespace detail

/// The attributes of a valid convolution op, or of its adaptor. `rank` counts
/// the spatial axes.
template <typename OpTy>
ConvolutionGeometry getConvolutionGeometry(OpTy op, int64_t rank = 2) {
  ConvolutionGeometry geometry;
  if (rank == 3) {
    geometry.depth.emplace();
    geometry.data = geometry.out = Layout::get("NCDHW");
    geometry.kernel = Layout::get("IODHW");
  }
  if (!detail::kIsTransposed<OpTy>)
    geometry.kernel = Layout::get(rank == 3 ? "OIDHW" : "OIHW");
  for (int64_t i : llvm::seq(rank)) {
    ConvolutionAxis &axis =
        i + 2 < rank ? *geometry.depth : geometry.axes[i + 2 - rank];
    axis.isForward = !detail::kIsTransposed<OpTy>;
    if (auto strides = op.getStrides())
      axis.stride = (*strides)[i];
    if (auto dilation = op.getDilation())
      axis.dilation = (*dilation)[i];
    if constexpr (detail::kIsTransposed<OpTy>)
      if (auto outputPadding = op.getOutputPadding())
        axis.outputPadding = (*outputPadding)[i];
    if (auto padding = op.getPadding()) {
      axis.padBegin = (*padding)[i % padding->size()];
      axis.padEnd = (*padding)[(i + rank) % padding->size()];
    }
  }
  geometry.groups = op.getGroups();
  if (LayoutAttr layout = op.getDataLayoutAttr())
    geometry.data = geometry.out = layout.getLayout();
  if (LayoutAttr layout = op.getKernelLayoutAttr())
    geometry.kernel = layout.getLayout();
  if (LayoutAttr layout = op.getOutLayoutAttr())
    geometry.out = layout.getLayout();
  return geometry;
}

/// The sizes of `axes`, such as "NHWC", in a tensor of `shape` and `layout`.
Shape getLogicalShape(const Layout &layout, ArrayRef<Index> shape,
                      StringRef axes);
/// The inverse of `getLogicalShape`.
Shape getPhysicalShape(const Layout &layout, ArrayRef<Index> sizes,
                       StringRef axes);
/// Where the element at `position` on `axes` lies in a tensor of `layout`.
Shape getPhysicalPosition(const Layout &layout, ArrayRef<Index> position,
                          StringRef axes);
/// The inverse of `getPhysicalPosition`.
Shape getLogicalPosition(const Layout &layout, ArrayRef<Index> position,
                         StringRef axes);

/// The shape that `op` computes for a result. It may be less static than the
/// result's type.
template <typename OpTy>
Shape getResultShape(ImplicitLocOpBuilder &b, OpTy op, unsigned position = 0) {
  Rules rules({}, op->getResultTypes(), &b);
  return OpTy::applyRules(rules, op)[position];
}

inline int64_t wrapAxis(int64_t axis, int64_t rank) {
  return axis < 0 ? axis + rank : axis;
}

} // namespace mlir::qfft

#define GET_OP_CLASSES
#include "qfft/IR/Ops.h.inc"

namespace mlir::qfft {

/// The length of each of `op.getAxes()` in the signal's domain, for a primitive
/// or one of the six families.
Shape getTransformLengths(ImplicitLocOpBuilder &b, Operation *op);

} // namespace mlir::qfft

#endif // QFFT_IR_OPS_H
