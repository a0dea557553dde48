//===- Weights.h - A convolution's weights, packed by panel ---------------===//

#ifndef QFFT_CODEGEN_CONVOLUTION_WEIGHTS_H
#define QFFT_CODEGEN_CONVOLUTION_WEIGHTS_H

#include "Layer.h"

namespace mlir::qfft {

struct PackedWeights {
  /// Less their zero points, as [term of a panel][step][column][channel of the
  /// step]. A column that lacks a tap has zeros there. With transforms, the
  /// terms are [product][row of taps of a panel].
  Buffer weights;
  /// What each sum starts from, as [panel][column]: the bias, less all that the
  /// input's zero point will add.
  Buffer initialSums;
};

/// Packs at compile time what is constant, and emits code to pack the rest.
PackedWeights packWeights(const Layer &layer);

/// Which of the op's weights each packed one is made of.
struct WeightMap {
  explicit WeightMap(const Layer &layer);

  /// The distances between neighbours in the op's weight.
  int64_t inputStride, outputStride, groupStride;
  Spatial tapStrides;
  int64_t columns;
  /// How many weights a packed one may be the sum of.
  int64_t addends;
  /// Where each panel's terms begin among all, and where the last one's end.
  std::vector<int64_t> firstTerms;
  /// The output channel of each [panel][column].
  std::vector<int64_t> channels;
  /// For each [term][column][addend], the offset of its tap, or -1.
  std::vector<int64_t> taps;
  /// For each term, 1 or -1; and 1 if its input holds the zero point, or else
  /// 0.
  std::vector<int64_t> signs, zeroPointCounts;
};

/// For each term of each panel, the number of its row of taps among those of
/// all panels.
std::vector<int64_t> numberTapRows(const ConvolutionPanels &panels);

/// Emits code that packs the weights. In place of the initial sums it leaves
/// those of the integer weights that meet the input's zero point.
PackedWeights emitRepacking(const Layer &layer, const WeightMap &map);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CONVOLUTION_WEIGHTS_H
