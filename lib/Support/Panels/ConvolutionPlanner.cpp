//===- ConvolutionPlanner.cpp - The cost model that picks tiles -----------===//

#include "Support/Target/Machines.h"
#include "qfft/Support/ConvolutionPlan.h"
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
    // Most tiles divide this, so none wins by luck.
    constexpr int64_t kDynamicSites = 240;
    for (auto [i, axis] : llvm::enumerate(problem.axes))
      sites[i] = problem.outputs[i]
                     ? divideCeilSigned(problem.outputs[i] + panels.shift[i],
                                        axis.stride)
                     : kDynamicSites;
    for (const auto &panel : panels.panels)
      taps += panel.terms.size();
  }

  bool followsPlan() const { return panels.isPaired == base.isPaired; }

  /// How many sites' accumulators fit beside the weights and the temporaries.
  int64_t getMostSites() const {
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
    int64_t steps = problem.getPaddedDepth() / problem.getPacking();
    double products = tileSites * plan.vectors;
    double loads =
        plan.vectors + (problem.isDepthwise(target) ? products : tileSites);
    // Two multiplications and two loads a cycle. A chain of sums that waits for
    // its multiplier takes four.
    double latency = addsApart() ? 1 : 4;
    // A panel that outgrows the first cache streams from the second.
    double stepBytes = plan.vectors * target.vectorBytes;
    bool streams =
        taps / panels.panels.size() * steps * stepBytes > 0.7 * target.l1Bytes;
    double step = std::max({products / 2, loads / 2, latency,
                            streams ? stepBytes / 20 : 0}) +
                  0.06 * loads + 0.1;
    double perTile =
        taps * (steps * step + 4) +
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

private:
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
                                problem.axes[0].stride * problem.axes[1].stride;
    double weightBytes = taps * problem.getPaddedDepth() *
                         problem.getScalarBytes() * plan.vectors *
                         problem.getLanes(target);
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
        double staged = (block[0] + panels.halo[0]) *
                        (block[1] + panels.halo[1]) * pixelBytes * getGroup();
        double bytes = staged + block[0] * block[1] * sumBytes;
        if (bytes > mostBytes && block[0] * block[1] > tileWidth)
          continue;
        // Cycles for each byte that comes from beyond a cache.
        auto toll = [&](double size) {
          return size > 0.5 * target.l2Bytes   ? 1 / 24.0
                 : size > 0.7 * target.l1Bytes ? 1 / 96.0
                                               : 0;
        };
        double cycles =
            blocks *
            (100 + 20 * (block[0] + panels.halo[0] + panels.panels.size()) +
             staged / 16 +
             bytes * toll(bytes + weightBytes / panels.panels.size()) +
             weightBytes * toll(weightBytes + bytes));
        // Each piece of a plane starts a new stream of stores.
        if (!problem.isChannelsLast)
          cycles += blocks * 150 * problem.groups * problem.width * block[0] *
                    problem.axes[0].stride;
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
  /// Summed over the panels.
  double taps = 0;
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
      if (errorToBool(base.verify(problem, target)))
        continue;
      Planner planner(problem, target, base);
      if (!planner.followsPlan())
        continue;
      for (int64_t sites = 1; sites <= planner.getMostSites(); ++sites)
        estimates.push_back(planner.estimate(sites));
    }
  llvm::stable_sort(estimates, [](const Estimate &a, const Estimate &b) {
    return a.cycles < b.cycles;
  });
  std::vector<ConvolutionPlan> plans;
  for (const Estimate &estimate : llvm::ArrayRef(estimates).take_front(count))
    plans.push_back(estimate.plan);
  return plans;
}
