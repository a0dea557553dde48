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

Expr roundToInteger(const Expr &x, Rounding rounding);
/// Converts a whole number in a float to the nearest value of `storage`; NaN
/// gives 0.
Expr saturateFloat(const Expr &whole, Type storage);

/// `qfft.layout_transform` as a `linalg.generic`.
Value changeLayout(ImplicitLocOpBuilder &b, Value tensor, const Layout &source,
                   const Layout &target);

} // namespace mlir::qfft

#endif // QFFT_CONVERSION_TOLINALG_LOWERINGS_H
