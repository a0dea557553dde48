//===- ConvolutionPlanner.cpp - The cost model that picks tiles -----------===//

#include "qfft/Support/ConvolutionPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir::qfft;
using llvm::divideCeilSigned;
using Dot = Target::Dot;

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
    constexpr int64_t kDynamicSites = 256;
    for (auto [i, axis] : llvm::enumerate(problem.axes))
      sites[i] = problem.outputs[i]
                     ? divideCeilSigned(problem.outputs[i] + panels.shift[i],
                                        axis.stride)
                     : kDynamicSites;
    for (const auto &panel : panels.panels)
      taps += panel.offsets.size();
  }

  /// How many sites' accumulators fit beside the weights and the temporaries.
  int64_t getMostSites() const {
    bool needsProduct = problem.dot == Dot::Pairs
                            ? target.dot != Dot::Vnni
                            : !problem.isFloat || !target.hasFma;
    int64_t weights = base.vectors * (problem.dot == Dot::Smmla ? 2 : 1);
    int64_t free =
        target.registers - weights - 1 - (needsProduct && target.isX86());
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
    double latency =
        problem.dot == Dot::Pairs && target.dot != Dot::Vnni ? 1 : 4;
    double step =
        std::max({products / 2, loads / 2, latency}) + 0.06 * loads + 0.1;
    double perTile =
        taps * (steps * step + 4) +
        panels.panels.size() * (products * (panels.isDirect ? 0 : 1) + 12);
    double tiles = sites[0] * divideCeilSigned(sites[1], tileSites);
    double cycles = tiles * perTile + chooseBlock(plan);
    return {plan, cycles};
  }

private:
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
    int64_t tilesAcross = divideCeilSigned(sites[1], plan.sites);
    // Even splits, into a power of two of blocks, which threads share well.
    for (int64_t down = 1; down < 2 * sites[0]; down *= 2)
      for (int64_t across = 1; across < 2 * tilesAcross; across *= 2) {
        Spatial block = {divideCeilSigned(sites[0], down),
                         divideCeilSigned(tilesAcross, across) * plan.sites};
        double blocks = divideCeilSigned(sites[0], block[0]) *
                        divideCeilSigned(sites[1], block[1]);
        double staged = (block[0] + panels.halo[0]) *
                        (block[1] + panels.halo[1]) * pixelBytes;
        double bytes = staged + block[0] * block[1] * sumBytes;
        if (bytes > 0.5 * target.l2Bytes && block[0] * block[1] > plan.sites)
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
        if (cycles < best) {
          best = cycles;
          plan.block = block;
        }
      }
    return best;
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
  for (bool isMerged : {false, true})
    for (int64_t vectors = 1; vectors <= kMostVectors; ++vectors) {
      ConvolutionPlan base{1, vectors, {1, 1}, isMerged};
      if (errorToBool(base.verify(problem, target)))
        continue;
      Planner planner(problem, target, base);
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
