//===- Rescale.h - The ratio of two scales, as a factor -------------------===//

#ifndef QFFT_TRANSFORMS_RESCALE_H
#define QFFT_TRANSFORMS_RESCALE_H

#include "qfft/IR/Ops.h"
#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

/// A parameter that holds a function of `input_scale / output_scale`: `fold` if
/// the scales are constant, and otherwise what `emit` computes.
Value mapScaleRatio(ImplicitLocOpBuilder &b, RequantizeOp op, Type element,
                    function_ref<double(double)> fold,
                    function_ref<Expr(Expr)> emit);

/// Rewrites `requantize` with an integer rounding as `requantize_fixed`.
void populateRescaleDecomposition(RewritePatternSet &patterns);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_RESCALE_H
