//===- Results.h - From the sums of a tile to the epilogue ----------------===//
//
// A panel that is one run of the result goes straight to the epilogue. The
// others gather in a buffer of the block's size, so that the epilogue has full
// vectors too.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_CODEGEN_CONVOLUTION_RESULTS_H
#define QFFT_CODEGEN_CONVOLUTION_RESULTS_H

#include "Layer.h"

namespace mlir::qfft {

class Results {
public:
  Results(const Layer &layer, Port &out)
      : layer(layer), problem(layer.problem), kernel(layer.kernel),
        channels(layer.channels), out(out) {}

  /// The numbers by which `take` knows where the sums of `panel` go.
  Shape describe(const Index &panel) const;
  /// The first phase on `axis` among the columns, if the others cannot be
  /// early.
  Index getPhase(ArrayRef<Index> description, int axis) const {
    return layer.panels.isDirect ? description[axis] : 0;
  }

  void beginBlock();
  /// Takes the sums of one site.
  void take(ArrayRef<Expr> sums, ArrayRef<Index> description,
            const SiteBlock &block, const Index &down, const Index &across);
  void endBlock(const SiteBlock &block);

private:
  SmallVector<int64_t> listPlaces(const ConvolutionPanels::Panel &panel) const;
  int64_t getRowSize() const {
    return layer.plan.block[1] * layer.panels.phases[1] * channels;
  }
  /// Enough sums to fill a register once they are bytes.
  int64_t getEpilogueWidth() const { return 4 * layer.lanes; }
  void write(ArrayRef<Index> position, char along, const Expr &sums,
             int64_t rowLength = 0);
  void flushPixels(const Shape &first, const Index &count, const Buffer &row);
  void flushPlanes(const Shape &first, const Index &count, const Buffer &row);

  const Layer &layer;
  const ConvolutionProblem &problem;
  Kernel &kernel;
  int64_t channels;
  Port &out;
  Buffer gathered;
};

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CONVOLUTION_RESULTS_H
