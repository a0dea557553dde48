//===- ConvolutionPlan.h - A transposed convolution as matrix products ----===//
//
// The outputs of one stride phase are an ordinary convolution of the input. So
// each *site* of the input's grid gives a row of a matrix product, whose
// columns are the output channels of every phase.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_SUPPORT_CONVOLUTIONPLAN_H
#define QFFT_SUPPORT_CONVOLUTIONPLAN_H

#include "qfft/Support/ConvolutionGeometry.h"
#include "qfft/Support/Target.h"

#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir::qfft {

/// Height, then width.
using Spatial = std::array<int64_t, 2>;

struct ConvolutionProblem {
  /// Whether a kernel's tables and staging stay of a reasonable size.
  bool isTractable() const;
  /// Whether the lanes run over input channels as well as output channels.
  bool isDepthwise(const Target &target) const;
  int64_t getLanes(const Target &target) const {
    return target.getLanes(sumBytes);
  }
  /// How many input channels one lane of one instruction multiplies.
  int64_t getPacking() const;
  /// The bytes of an input or a weight, as the instructions take it.
  int64_t getScalarBytes() const;
  int64_t getPaddedDepth() const;

  std::array<ConvolutionAxis, 2> axes;
  Spatial kernel;
  /// The result's sizes; 0 is dynamic.
  Spatial outputs;
  int64_t groups;
  /// The input and the output channels of one group.
  int64_t depth, width;
  bool isFloat;
  int64_t sumBytes;
  /// `Plain` for floats.
  Target::Dot dot;
  bool isChannelsLast;
  /// Whether the instructions can take the difference of two inputs.
  bool holdsDifferences = false;
  /// Whether each call has to pack the weights.
  bool packsWeights = false;
};

/// The text form is in docs/plans.md.
struct ConvolutionPlan {
  static llvm::Expected<ConvolutionPlan> parse(llvm::StringRef text);
  std::string str() const;
  llvm::Error verify(const ConvolutionProblem &problem,
                     const Target &target) const;
  /// The nearest plan for `target`, if this one suits vectors of any width.
  llvm::Expected<ConvolutionPlan> adapt(const ConvolutionProblem &problem,
                                        const Target &target) const;

  /// The accumulators: neighbouring sites, by vectors of columns.
  int64_t sites, vectors;
  /// The sites whose inputs are staged together.
  Spatial block;
  /// Whether phases with different taps may share a vector.
  bool isMerged;
  /// Whether two neighbouring sites share a product, where the taps allow it.
  /// A tile then covers twice its `sites`.
  bool isPaired = false;
};

/// The columns of the matrix product, sorted into panels that fill the
/// accumulators.
struct ConvolutionPanels {
  ConvolutionPanels(const ConvolutionProblem &problem,
                    const ConvolutionPlan &plan, const Target &target);

  /// Site `q` and phase `p` of an axis give the output `q * stride + p -
  /// shift`.
  struct Column {
    Spatial phase;
    int64_t channel;
  };
  /// One matrix product: an input, by a sum of the weights that apply at some
  /// offsets.
  struct Term {
    Spatial input;
    /// Whether the input is that at `input`, less its right neighbour.
    bool isDifference;
    /// Each offset, with 1 or -1.
    llvm::SmallVector<std::pair<Spatial, int>, 2> weights;
  };
  struct Panel {
    std::vector<Column> columns;
    /// The inputs that any of the columns needs, relative to the site.
    std::vector<Spatial> offsets;
    /// If paired, a third serves both sites, then a third for each.
    std::vector<Term> terms;
  };

  /// The tap by which the input at `offset` reaches `phase`, or -1.
  int64_t findTap(int axis, int64_t phase, int64_t offset) const;

  const ConvolutionProblem &problem;
  std::vector<Panel> panels;
  Spatial shift = {};
  /// The least offset, and the distance from it to the greatest.
  Spatial leastOffset = {}, halo = {};
  /// This many neighbouring columns are neighbours in a channels-last result.
  int64_t segment;
  /// Whether each panel is one run of the result, and can be written at once.
  bool isDirect;
  /// Whether the plan asks for pairs, and the problem allows them.
  bool isPaired;
};

/// Up to `count` plans, the one with the least estimated time first.
std::vector<ConvolutionPlan> planConvolution(const ConvolutionProblem &problem,
                                             const Target &target,
                                             size_t count = 1);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_CONVOLUTIONPLAN_H
