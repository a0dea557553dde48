//===- Staging.h - A block's inputs, ready for the instructions -----------===//
//
// Staged inputs have their channels last, the type that the instructions take,
// and a border of zero points.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_CODEGEN_CONVOLUTION_STAGING_H
#define QFFT_CODEGEN_CONVOLUTION_STAGING_H

#include "Layer.h"

namespace mlir::qfft {

class Staging {
public:
  Staging(const Layer &layer, Reader &reader);

  Buffer stage(const SiteBlock &block);
  /// From the block's first site to the inputs of one that is in it.
  Index locate(const Index &down, const Index &across) const {
    return locatePixel(down * layer.panels.steps[0],
                       across * layer.panels.steps[1]);
  }
  /// From a site to the inputs of `term`, for the output `channel`.
  int64_t locate(const ConvolutionPanels::Term &term, int64_t channel) const;

  /// Where the inputs of the output `channel` begin in a pixel.
  int64_t locateChannel(int64_t channel) const;

private:
  Index locatePixel(const Index &down, const Index &across) const {
    return (down * staged[1] + across) * pitch;
  }
  int64_t getSize() const { return staged[0] * staged[1] * pitch; }
  Index countNeeded(int axis, const SiteBlock &block) const;
  Expr read(ArrayRef<Index> position, char along, int64_t width);
  void copyPixels(const Shape &first, const Index &count, const Buffer &row);
  void transposePixels(const Shape &first, const Index &begin,
                       const Index &count, const Index &needed,
                       const Buffer &row);
  void fillBorder(const Buffer &row, const Index &begin, const Index &end);
  void stageDifferences(const Buffer &inputs, const Index &pixels);

  const Layer &layer;
  const ConvolutionProblem &problem;
  Kernel &kernel;
  Input in;
  /// Whether runs should follow the channels, or else the width.
  bool isChannelsLast;
  /// How many scalars are as wide as a lane, and as a vector.
  int64_t wordSize, vectorSize;
  Spatial staged;
  int64_t pitch;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CONVOLUTION_STAGING_H
