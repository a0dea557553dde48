//===- Weights.h - A convolution's weights, packed by panel ---------------===//

#ifndef QFFT_CODEGEN_PANELS_WEIGHTS_H
#define QFFT_CODEGEN_PANELS_WEIGHTS_H

#include "Dot.h"
#include "qfft/Transforms/Planning.h"

namespace mlir::qfft {

struct PackedWeights {
  /// Less their zero points, as [tap of a panel][step][column][channel of the
  /// step]. A column that lacks a tap has zeros there.
  Buffer weights;
  /// What each sum starts from, as [panel][column]: the bias, less all that the
  /// input's zero point will add.
  Buffer initialSums;
};

/// Packs at compile time what is constant, and emits code to pack the rest.
/// `inputZeroPoint` is that of the staged inputs, in the type of the sums.
PackedWeights packWeights(Kernel &kernel, const ConvolutionDescription &conv,
                          const ConvolutionPanels &panels, Type scalar,
                          const Expr &inputZeroPoint);

/// An element of a tensor of quantization parameters, as a scalar of `type`.
Expr readParameter(Kernel &kernel, Value tensor, const Index &channel,
                   Type type);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_PANELS_WEIGHTS_H
