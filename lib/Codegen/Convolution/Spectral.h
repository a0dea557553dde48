//===- Spectral.h - A block of a convolution, through short transforms ----===//

#ifndef QFFT_CODEGEN_CONVOLUTION_SPECTRAL_H
#define QFFT_CODEGEN_CONVOLUTION_SPECTRAL_H

#include "Results.h"
#include "Staging.h"
#include "Weights.h"

namespace mlir::qfft {

/// Hands `results` the sums of `block`, whose staged `inputs` are given.
void convolveThroughTransforms(const Layer &layer, const Staging &staging,
                               const PackedWeights &packed, Results &results,
                               const SiteBlock &block, const Buffer &inputs);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CONVOLUTION_SPECTRAL_H
