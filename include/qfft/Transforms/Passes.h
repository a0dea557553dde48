//===- Passes.h - Passes from qfft to qfft --------------------------------===//

#ifndef QFFT_TRANSFORMS_PASSES_H
#define QFFT_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "qfft/IR/Ops.h"
#include "qfft/Transforms/Rescale.h"

namespace mlir::qfft {

/// Stands for a time axis that is not given.
inline constexpr int64_t kLastDynamicAxis = INT64_MAX;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "qfft/Transforms/Passes.h.inc"

/// Attaches `TilingInterface` to each op that has one result and a tensor to
/// take a part of.
void registerTilingExternalModels(DialectRegistry &registry);

/// Rewrites composite ops as primitives and upstream ops.
void populateDecomposePatterns(RewritePatternSet &patterns);

/// Turns dequantize, float convolution, quantize into the integer op where that
/// is sound, and says in a remark why not where it is not.
void fuseQuantizedConvolutions(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_PASSES_H
