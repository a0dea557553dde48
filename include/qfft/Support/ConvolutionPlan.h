//===- ConvolutionPlan.h - A convolution as matrix products ---------------===//
//
// Each *site* gives a row of a matrix product. In a forward convolution a site
// is an output, and the columns are its channels. In a transposed one it is an
// input, and the columns are the output channels of every stride phase.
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
  bool isForward() const { return axes[0].isForward; }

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
  /// Whether the weights are known to share a sign, as those of a smoothing do.
  /// Then a sum of energies must not turn negative by rounding.
  bool keepsSigns = false;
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
  /// Whether phases with different taps may share a vector. In a forward
  /// convolution, neighbouring outputs then become the phases of one site.
  bool isMerged;
  /// Whether two neighbouring sites share a product, where the taps allow it.
  /// A tile then covers twice its `sites`.
  bool isPaired = false;
  /// If not 0, the length of the transforms that stand for the taps along the
  /// width. The rows of a tile are then transforms, and not sites.
  int64_t transformLength = 0;
};

/// A short convolution along the width, as products of the bins of a real
/// transform. It takes `length` inputs, and gives `kept` sites; both lie
/// `spacing` apart.
struct ConvolutionSpectrum {
  /// One for each of the two real bins, and three for each complex one.
  int64_t countProducts() const { return 3 * length / 2 - 1; }
  /// The neighbouring sites that `spacing` transforms give together.
  int64_t getSpan() const { return kept * spacing; }
  /// How many transforms it takes to give `sites`.
  int64_t countTransforms(int64_t sites) const;
  /// What the weight of the input `tap` adds to the weight of `product`. For
  /// the bin `a + ib`, the products take `a + b`, `b` and `a`; the second and
  /// the third, each added to the first, are the parts of the result.
  double getFactor(int64_t product, int64_t tap) const;

  int64_t length, spacing, kept;
};

/// The columns of the matrix product, sorted into panels that fill the
/// accumulators.
struct ConvolutionPanels {
  ConvolutionPanels(const ConvolutionProblem &problem,
                    const ConvolutionPlan &plan, const Target &target);

  /// Site `q` and phase `p` of an axis give the output `q * phases + p -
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
  /// How many inputs some neighbouring sites read, with those in between.
  template <typename Size>
  Size countInputs(int axis, const Size &sites) const {
    return (sites - 1) * steps[axis] + (1 + halo[axis]);
  }
  /// Empty if transforms of `length` cannot stand for the taps.
  std::optional<ConvolutionSpectrum> findSpectrum(int64_t length) const;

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
  /// How many outputs a site has, and how far the next site's inputs lie.
  Spatial phases = {}, steps = {};
  /// The greatest divisor of the distances between offsets along the width.
  int64_t spacing = 0;
  /// Set if the plan asks for transforms.
  std::optional<ConvolutionSpectrum> spectrum;
};

/// Up to `count` plans, the one with the least estimated time first.
std::vector<ConvolutionPlan> planConvolution(const ConvolutionProblem &problem,
                                             const Target &target,
                                             size_t count = 1);

} // namespace mlir::qfft

#endif // QFFT_SUPPORT_CONVOLUTIONPLAN_H
