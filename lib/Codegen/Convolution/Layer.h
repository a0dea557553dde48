//===- Layer.h - What the parts of a convolution share --------------------===//

#ifndef QFFT_CODEGEN_CONVOLUTION_LAYER_H
#define QFFT_CODEGEN_CONVOLUTION_LAYER_H

#include "Codegen/Access/Reader.h"
#include "Codegen/Matrix/Dot.h"
#include "qfft/IR/Descriptions.h"

namespace mlir::qfft {

/// The sites that are staged together.
struct SiteBlock {
  Index batch;
  std::array<Index, 2> first;
};

struct Layer {
  /// The sums will leave as elements of `result`.
  Layer(Kernel &kernel, const ConvolutionDescription &conv,
        const ConvolutionPlan &plan, Type result);

  /// The sites of an axis at which `phase`, or a later one, has an output.
  Index countSites(int axis, const Index &phase) const;
  /// Those of them that lie in `block`.
  Index countSites(int axis, const Index &phase, const SiteBlock &block) const;
  /// From one row of a tile's sums to the next.
  int64_t getSiteStep() const { return panels.isPaired ? 2 : 1; }
  /// The sites along the width that are computed together.
  int64_t getTileWidth() const {
    return panels.spectrum ? panels.spectrum->getSpan()
                           : plan.sites * getSiteStep();
  }
  bool isDynamic(int axis) const { return problem.outputs[axis] == 0; }

  Kernel &kernel;
  const ConvolutionDescription &conv;
  const ConvolutionProblem &problem;
  const ConvolutionPlan &plan;
  ConvolutionPanels panels;
  DotTile tile;
  /// Of the result; of staged inputs and packed weights; and of whole sums.
  Type result, scalar, sumType;
  int64_t lanes, channels;
  /// As NHWC, whatever the layouts.
  Shape inShape, outShape;
  /// What staging adds to each input, and the zero point after that.
  int64_t inputShift;
  Expr zeroPoint;
};

/// A run along one axis of a tensor of `layout`, from a `position` in NHWC.
Run makeRun(const Layout &layout, ArrayRef<Index> position, char along,
            int64_t width);

/// An element of a tensor of quantization parameters, as a scalar of `type`.
Expr readParameter(Kernel &kernel, Value tensor, const Index &channel,
                   Type type);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CONVOLUTION_LAYER_H
