//===- Passes.h - Passes from qfft to qfft --------------------------------===//

#ifndef QFFT_TRANSFORMS_PASSES_H
#define QFFT_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "qfft/IR/Ops.h"
#include "qfft/Transforms/Expr.h"

namespace mlir::qfft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "qfft/Transforms/Passes.h.inc"

/// Attaches `TilingInterface` to the FFT primitives and the convolutions.
void registerTilingExternalModels(DialectRegistry &registry);

/// Rewrites composite ops as primitives and upstream ops.
void populateDecomposePatterns(RewritePatternSet &patterns);

/// Turns dequantize, float convolution, quantize into the integer op where that
/// is sound, and says in a remark why not where it is not.
void fuseQuantizedConvolutions(Operation *root);

/// A parameter that holds a function of `input_scale / output_scale`: `fold` if
/// the scales are constant, and otherwise what `emit` computes.
Value mapScaleRatio(ImplicitLocOpBuilder &b, RequantizeOp op, Type element,
                    function_ref<double(double)> fold,
                    function_ref<Expr(Expr)> emit);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_PASSES_H
