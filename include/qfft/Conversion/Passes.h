//===- Passes.h - Passes into and out of the qfft dialect -----------------===//

#ifndef QFFT_CONVERSION_PASSES_H
#define QFFT_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::qfft {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "qfft/Conversion/Passes.h.inc"

/// Lowers every qfft op to upstream ops on tensors.
void populateQFFTToLinalgPatterns(RewritePatternSet &patterns);
/// The same, but leaves the FFT primitives, the 2-D convolutions and the two
/// views.
void populateElementwiseToLinalgPatterns(RewritePatternSet &patterns);

/// Lets One-Shot Bufferize take `qfft.kernel`, which it then emits.
void registerBufferizationExternalModels(DialectRegistry &registry);

/// Each replaces the ops that its pass describes. The qfft dialect, `arith`,
/// `complex`, `linalg` and `tensor` must be loaded.
void populateTosaToQFFTPatterns(RewritePatternSet &patterns);
void populateQuantToQFFTPatterns(RewritePatternSet &patterns);
void populateStablehloToQFFTPatterns(RewritePatternSet &patterns);

} // namespace mlir::qfft

#endif // QFFT_CONVERSION_PASSES_H
