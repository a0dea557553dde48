//===- Layouts.h - Rewrite ops for other layouts --------------------------===//

#ifndef QFFT_TRANSFORMS_LAYOUTS_H
#define QFFT_TRANSFORMS_LAYOUTS_H

#include "qfft/IR/Ops.h"

namespace mlir::qfft {

/// `qfft.layout_transform`, folded if it can be.
Value transformLayout(ImplicitLocOpBuilder &b, Value tensor,
                      const Layout &source, const Layout &target);

/// Computes the result of a convolution op by a copy that has these layouts.
Value convertLayouts(ImplicitLocOpBuilder &b, Operation *conv,
                     const Layout &data, const Layout &kernel,
                     const Layout &out);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_LAYOUTS_H
