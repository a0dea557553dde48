//===- ConvolutionGeometry.h - Where a transposed convolution's taps land -===//

#ifndef QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H
#define QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H

#include "qfft/Support/Layout.h"

#include <array>

namespace mlir::qfft {

/// One spatial axis. Tap `k` of input `i` lands on the output
/// `i * stride + k * dilation - padBegin`.
struct ConvolutionAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBegin = 0;
  int64_t padEnd = 0;
  int64_t outputPadding = 0;

  template <typename Size>
  Size getOutputSize(const Size &input, const Size &kernel) const {
    return (input - 1) * stride + (kernel - 1) * dilation +
           (1 - padBegin - padEnd + outputPadding);
  }
};

struct ConvolutionGeometry {
  /// Height, then width.
  std::array<ConvolutionAxis, 2> axes;
  int64_t groups = 1;
  Layout data = Layout::get("NCHW");
  Layout kernel = Layout::get("IOHW");
  Layout out = Layout::get("NCHW");
};

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H
