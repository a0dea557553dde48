//===- Lowerings.h - The portable lowering of each op family --------------===//

#ifndef QFFT_CONVERSION_TOLINALG_LOWERINGS_H
#define QFFT_CONVERSION_TOLINALG_LOWERINGS_H

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

void populateQuantizationLowerings(RewritePatternSet &patterns);
void populateRangeLowerings(RewritePatternSet &patterns);
void populateScaleLowerings(RewritePatternSet &patterns);
void populateMovementLowerings(RewritePatternSet &patterns);
void populateViewLowerings(RewritePatternSet &patterns);
void populateFourierLowerings(RewritePatternSet &patterns);
void populateConvolutionLowerings(RewritePatternSet &patterns);
/// Rewrites 3-D convolutions as 2-D ones.
void populateVolumeLowerings(RewritePatternSet &patterns);

Expr roundToInteger(const Expr &x, Rounding rounding);
Expr zeroIfNaN(const Expr &x);
/// Converts a whole number in a float to the nearest value of `storage`; NaN
/// gives 0.
Expr saturateFloat(const Expr &whole, Type storage);

/// The same elements in another shape. Neither has rank 0.
Value reshape(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<Index> shape);
/// On the last two axes; any in front of those are a batch.
Value multiplyMatrices(ImplicitLocOpBuilder &b, Value lhs, Value rhs);
/// Takes a scalar through `count` steps of `add`.
Value accumulate(ImplicitLocOpBuilder &b, Value sum, const Index &count,
                 function_ref<Value(Value sum, const Index &step)> add);

/// `qfft.layout_transform` as a `linalg.generic`.
Value changeLayout(ImplicitLocOpBuilder &b, Value tensor, const Layout &source,
                   const Layout &target);

} // namespace mlir::qfft

#endif // QFFT_CONVERSION_TOLINALG_LOWERINGS_H
