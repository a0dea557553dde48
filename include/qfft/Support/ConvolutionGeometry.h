//===- ConvolutionGeometry.h - Where a convolution's taps land ------------===//

#ifndef QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H
#define QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H

#include "qfft/Support/Layout.h"

#include <algorithm>
#include <array>
#include <optional>

namespace mlir::qfft {

/// One spatial axis. Tap `k` of input `i` lands on the output
/// `i * stride + k * dilation - padBegin`. In a forward convolution, inputs and
/// outputs change places.
struct ConvolutionAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padBegin = 0;
  int64_t padEnd = 0;
  int64_t outputPadding = 0;
  bool isForward = false;

  template <typename Size>
  Size getOutputSize(const Size &input, const Size &kernel) const {
    if (!isForward)
      return (input - 1) * stride + (kernel - 1) * dilation +
             (1 - padBegin - padEnd + outputPadding);
    using std::max;
    Size room =
        input - (kernel - 1) * dilation + (padBegin + padEnd + stride - 1);
    return stride == 1 ? room : Size(max(room, Size(0)) / stride);
  }
};

struct ConvolutionGeometry {
  bool isForward() const { return axes[0].isForward; }
  bool hasBlockedLayout() const {
    return data.isBlocked() || kernel.isBlocked() || out.isBlocked();
  }
  /// The depth if there is one, then the height and the width.
  llvm::SmallVector<ConvolutionAxis, 3> getSpatialAxes() const {
    llvm::SmallVector<ConvolutionAxis, 3> all(axes.begin(), axes.end());
    if (depth)
      all.insert(all.begin(), *depth);
    return all;
  }
  llvm::StringRef getDataAxes() const { return depth ? "NCDHW" : "NCHW"; }
  llvm::StringRef getKernelAxes() const { return depth ? "IODHW" : "IOHW"; }
  /// The input and the output channels of one group, from the weight's `I` and
  /// `O`.
  template <typename Size>
  std::pair<Size, Size> getGroupChannels(const Size &inputs,
                                         const Size &outputs) const {
    return {isForward() ? inputs : inputs / groups,
            isForward() ? outputs / groups : outputs};
  }

  /// Height, then width.
  std::array<ConvolutionAxis, 2> axes;
  int64_t groups = 1;
  Layout data = Layout::get("NCHW");
  Layout kernel = Layout::get("IOHW");
  Layout out = Layout::get("NCHW");
  std::optional<ConvolutionAxis> depth = std::nullopt;
};

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_CONVOLUTIONGEOMETRY_H
