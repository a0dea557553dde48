//===- ConvolutionPlanner.cpp - The cost model that picks tiles -----------===//

#include "Support/Target/Machines.h"
#include "qfft/Support/Butterfly.h"
#include "qfft/Support/ConvolutionPlan.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir::qfft;
using llvm::divideCeilSigned;

namespace {

struct Estimate {
  ConvolutionPlan plan;
  double cycles;
};

/// Weighs the tiles and blocks for one way of sorting columns into panels.
class Planner {
public:
  Planner(const ConvolutionProblem &problem, const Target &target,
          const ConvolutionPlan &base)
      : problem(problem), target(target), base(base),
        panels(problem, base, target) {
    for (int i : {0, 1})
      sites[i] = problem.outputs[i]
                     ? divideCeilSigned(problem.outputs[i] + panels.shift[i],
                                        panels.phases[i])
                     : guessSites();
    for (const auto &panel : panels.panels) {
      taps += panel.terms.size();
      for (auto [i, offset] : llvm::enumerate(panel.offsets))
        tapRows += i == 0 || offset[0] != panel.offsets[i - 1][0];
    }
  }

  bool followsPlan() const { return panels.isPaired == base.isPaired; }

  /// How many sites' accumulators fit beside the weights and the temporaries.
  int64_t getMostSites() const {
    if (target.isWasm())
      return countWasmTileRows(base.vectors, target);
    bool needsProduct =
        problem.dot == Target::Dot::Plain
            ? target.isX86() && !(problem.isFloat && target.hasFma)
            : addsApart();
    int64_t weights = base.vectors * getFormat(problem.dot).rows;
    int64_t free = target.registers - weights - 1 - needsProduct;
    return std::min<int64_t>(free / base.vectors, 14);
  }

  Estimate estimate(int64_t tileSites) const {
    ConvolutionPlan plan = base;
    plan.sites = tileSites;
    double products = tileSites * plan.vectors;
    double perTile =
        taps * estimateTap(tileSites, taps / panels.panels.size()) +
        panels.panels.size() * getGroup() *
            (products * (!panels.isDirect + 2 * panels.isPaired) + 12);
    double tiles =
        sites[0] * divideCeilSigned(sites[1], tileSites * getGroup());
    double cycles = tiles * perTile + chooseBlock(plan);
    // A shift puts the stores to a plane across the lines of the cache.
    if (!problem.isChannelsLast && panels.shift[1] != 0)
      cycles += tiles * getGroup() * panels.panels.size() * products;
    return {plan, cycles};
  }

  /// The same with transforms of `length`, if they can stand for the taps.
  std::optional<Estimate> estimateSpectral(int64_t rows, int64_t length) const {
    std::optional<ConvolutionSpectrum> spectrum = panels.findSpectrum(length);
    if (!spectrum || problem.keepsSigns || panels.isPaired ||
        panels.halo[1] == 0 || (problem.isForward() && base.isMerged))
      return std::nullopt;
    double products = spectrum->countProducts();
    double inVectors = divideCeilSigned(problem.groups * problem.depth,
                                        problem.getLanes(target));
    double outVectors = panels.panels.size() * base.vectors;
    double weightBytes = products * tapRows * getTapBytes();
    const Butterfly &butterfly =
        Butterfly::get(length, TransformKind::RealToHalf);
    double transform = butterfly.countArithmetic() / 2.0 + length / 2.0 +
                       butterfly.countSpills(target.registers) + products;
    double perTile =
        products *
        (tapRows * estimateTap(rows, tapRows / panels.panels.size()) +
         panels.panels.size() * (rows * base.vectors / 2.0 + 12));

    Estimate best{base, HUGE_VAL};
    best.plan.sites = rows;
    best.plan.transformLength = length;
    // More gain nothing, and leave threads and short signals too few blocks.
    int64_t mostTransforms = panels.halo[0] ? 48 : 24;
    int64_t span = spectrum->getSpan();
    for (int64_t height = 1; height <= std::min(sites[0], mostTransforms);
         ++height)
      for (int64_t width = span; width < sites[1] + span; width += span) {
        double across = spectrum->countTransforms(width);
        if (height * across > mostTransforms && height * width > span)
          break;
        double in = (height + panels.halo[0]) * across * inVectors;
        double out = height * across * outVectors;
        double staged = (height + panels.halo[0]) * (width + panels.halo[1]) *
                        inVectors * target.vectorBytes;
        double bytes = staged + (in + out) * products * target.vectorBytes;
        double blocks = countBlocks(0, height) * countBlocks(1, width);
        double multiplying = std::ceil(height * across / rows) * perTile;
        // The weights stream in while the tiles multiply, and most of that time
        // is hidden.
        double streaming = 3 * weightBytes * getToll(weightBytes + bytes);
        double cycles =
            blocks *
            (200 + std::hypot(multiplying, streaming) + (in + out) * transform +
             staged / 16 + out * spectrum->kept * (2 + !panels.isDirect) +
             bytes * getToll(bytes));
        if (!problem.isChannelsLast)
          cycles += blocks * height * getPlaneCycles();
        // Each call brings the weights from memory, or even transforms them.
        cycles += weightBytes / (problem.packsWeights ? 2 : 4);
        // Weights that fill much of the last cache crowd out the signal.
        cycles *= 1 + std::min(weightBytes / (64 << 20), 0.25);
        if (cycles < best.cycles) {
          best.cycles = cycles;
          best.plan.block = {height, width};
        }
      }
    return best;
  }

private:
  /// What a dynamic size is taken to be. Most tiles divide it, so none wins by
  /// luck. In a signal, the fewer channels a layer has, the longer it is.
  int64_t guessSites() const {
    constexpr int64_t kSites = 240, kChannels = 1024, kMostFactor = 16;
    int64_t channels =
        problem.groups *
        std::max(problem.depth, problem.width * panels.phases[1]);
    return kSites *
           (problem.outputs[0] == 1
                ? std::clamp<int64_t>(kChannels / channels, 1, kMostFactor)
                : 1);
  }

  /// A dynamic size leaves half of its last block unused, on average.
  double countBlocks(int axis, int64_t size) const {
    return problem.outputs[axis] ? divideCeilSigned(sites[axis], size)
                                 : 1.0 * sites[axis] / size;
  }

  double getTapBytes() const {
    return problem.getPaddedDepth() * problem.getScalarBytes() * base.vectors *
           problem.getLanes(target);
  }

  /// Each piece of a plane starts a new stream of stores.
  double getPlaneCycles() const {
    return 150 * problem.groups * problem.width * panels.phases[0];
  }

  /// Cycles for each byte of a working set of `size`, beyond the first cache.
  double getToll(double size) const {
    return size > 0.5 * target.l2Bytes   ? 1 / 24.0
           : size > 0.7 * target.l1Bytes ? 1 / 96.0
                                         : 0;
  }

  /// The cycles of one tap of a tile, in a panel of `panelTaps`.
  double estimateTap(int64_t rows, double panelTaps) const {
    int64_t steps = problem.getPaddedDepth() / problem.getPacking();
    double products = rows * base.vectors;
    double loads =
        base.vectors + (problem.isDepthwise(target) ? products : rows);
    // Two multiplications and two loads a cycle. A chain of sums that waits for
    // its multiplier takes four.
    double latency = addsApart() ? 1 : 4;
    // A panel that outgrows the first cache streams from the second.
    double stepBytes = base.vectors * target.vectorBytes;
    bool streams = panelTaps * steps * stepBytes > 0.7 * target.l1Bytes;
    double step = std::max({products / 2, loads / 2, latency,
                            streams ? stepBytes / 20 : 0}) +
                  0.06 * loads + 0.1;
    return steps * step + 4;
  }

  /// Whether the instruction leaves it to another to add its products to a sum.
  bool addsApart() const {
    const DotInstruction *instruction = findInstruction(problem.dot, target);
    return instruction &&
           instruction->operands == DotInstruction::Operands::InputsWeights;
  }

  /// How many sites each row of accumulators stands for.
  int64_t getGroup() const { return panels.isPaired ? 2 : 1; }

  /// Sets the block, and returns what staging and streaming the weights cost.
  double chooseBlock(ConvolutionPlan &plan) const {
    double pixelBytes =
        problem.groups * problem.getPaddedDepth() * problem.getScalarBytes();
    double sumBytes = panels.isDirect
                          ? 0
                          : problem.sumBytes * problem.groups * problem.width *
                                panels.phases[0] * panels.phases[1];
    double weightBytes = taps * getTapBytes();
    double best = HUGE_VAL;
    int64_t tileWidth = plan.sites * getGroup();
    // Where the halo alone fills the cache, a small block would stage it again
    // for each few sites.
    double haloBytes =
        (1 + panels.halo[0]) * (1 + panels.halo[1]) * pixelBytes * getGroup();
    double mostBytes = std::max(
        (problem.isChannelsLast ? 0.5 : 0.75) * target.l2Bytes, 4 * haloBytes);
    int64_t tilesAcross = divideCeilSigned(sites[1], tileWidth);
    // Even splits, into a power of two of blocks, which threads share well.
    for (int64_t down = 1; down < 2 * sites[0]; down *= 2)
      for (int64_t across = 1; across < 2 * tilesAcross; across *= 2) {
        Spatial block = {divideCeilSigned(sites[0], down),
                         divideCeilSigned(tilesAcross, across) * tileWidth};
        double blocks = divideCeilSigned(sites[0], block[0]) *
                        divideCeilSigned(sites[1], block[1]);
        double staged = panels.countInputs(0, block[0]) *
                        panels.countInputs(1, block[1]) * pixelBytes *
                        getGroup();
        double bytes = staged + block[0] * block[1] * sumBytes;
        if (bytes > mostBytes && block[0] * block[1] > tileWidth)
          continue;
        double cycles =
            blocks *
            (100 + 20 * (block[0] + panels.halo[0] + panels.panels.size()) +
             staged / 16 +
             bytes * getToll(bytes + weightBytes / panels.panels.size()) +
             weightBytes * getToll(weightBytes + bytes));
        if (!problem.isChannelsLast)
          cycles += blocks * block[0] * getPlaneCycles();
        if (cycles < best) {
          best = cycles;
          plan.block = block;
        }
      }
    return best + (problem.packsWeights ? weightBytes / 8 : 0);
  }

  const ConvolutionProblem &problem;
  const Target &target;
  ConvolutionPlan base;
  ConvolutionPanels panels;
  Spatial sites;
  /// Summed over the panels: their terms, and the rows in which those lie.
  double taps = 0, tapRows = 0;
};

} // namespace

std::vector<ConvolutionPlan>
mlir::qfft::planConvolution(const ConvolutionProblem &problem,
                            const Target &target, size_t count) {
  constexpr int64_t kMostVectors = 4;
  std::vector<Estimate> estimates;
  for (auto [isMerged, isPaired] :
       {std::pair(false, false), {true, false}, {false, true}, {true, true}})
    for (int64_t vectors = 1; vectors <= kMostVectors; ++vectors) {
      ConvolutionPlan base{1, vectors, {1, 2}, isMerged, isPaired};
      if (errorToBool(base.verify(problem, target)) ||
          (isPaired && problem.keepsSigns && problem.isForward()))
        continue;
      Planner planner(problem, target, base);
      if (!planner.followsPlan())
        continue;
      for (int64_t sites = 1; sites <= planner.getMostSites(); ++sites) {
        estimates.push_back(planner.estimate(sites));
        for (int64_t length : {8, 12, 16, 24, 32, 64})
          if (std::optional<Estimate> spectral =
                  planner.estimateSpectral(sites, length))
            estimates.push_back(*spectral);
      }
    }
  llvm::stable_sort(estimates, [](const Estimate &a, const Estimate &b) {
    return a.cycles < b.cycles;
  });
  // The best of each length of transform come first, so that tuning sees them.
  llvm::SmallDenseSet<int64_t> lengths;
  std::vector<Estimate> others;
  llvm::erase_if(estimates, [&](const Estimate &estimate) {
    bool isFirst = lengths.insert(estimate.plan.transformLength).second;
    if (!isFirst)
      others.push_back(estimate);
    return !isFirst;
  });
  llvm::append_range(estimates, others);
  std::vector<ConvolutionPlan> plans;
  for (const Estimate &estimate : llvm::ArrayRef(estimates).take_front(count))
    plans.push_back(estimate.plan);
  return plans;
}
