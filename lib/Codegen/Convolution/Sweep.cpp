//===- Sweep.cpp - A convolution on the matrix engine ---------------------===//
//
// For each block of sites, the inputs are staged once. Each panel of weights
// then sweeps the block, a tile of sums at a time.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "Codegen/Matrix/Product.h"
#include "Results.h"
#include "Spectral.h"
#include "Staging.h"
#include "Weights.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

class Sweep {
public:
  Sweep(const Layer &layer, Reader &reader, Port &out)
      : layer(layer), kernel(layer.kernel), panels(layer.panels),
        plan(layer.plan), staging(layer, reader), results(layer, out),
        packed(packWeights(layer)) {
    for (const ConvolutionPanels::Panel &panel : panels.panels) {
      firstTaps.push_back(tapOffsets.size());
      tapCounts.push_back(panel.terms.size() / (panels.isPaired ? 3 : 1));
      for (const ConvolutionPanels::Term &term : panel.terms) {
        tapOffsets.push_back(
            staging.locate(term, panel.columns.front().channel));
        for (int axis : {0, 1})
          tapInputs[axis].push_back(term.input[axis]);
      }
    }
  }

  void emit() {
    Shape blocks = {layer.inShape[0]};
    for (int i : {0, 1})
      blocks.push_back(ceilDiv(layer.countSites(i, 0), plan.block[i]));
    int64_t cycles = plan.block[0] * plan.block[1] * tapOffsets.size() *
                     plan.vectors * layer.tile.problem.depth /
                     layer.tile.format.packing / 2;
    kernel.parallelLoops(blocks, cycles, [&](const Shape &position) {
      SiteBlock block{
          position[0],
          {position[1] * plan.block[0], position[2] * plan.block[1]}};
      inputs = staging.stage(block);
      results.beginBlock();
      if (panels.spectrum)
        convolveThroughTransforms(layer, staging, packed, results, block,
                                  inputs);
      else
        kernel.parallelLoop(panels.panels.size(), cycles / panels.panels.size(),
                            [&](const Index &panel) { sweep(block, panel); });
      results.endBlock(block);
    });
  }

private:
  /// One panel's work on one block.
  struct Task {
    const SiteBlock &block;
    Index panel, firstTap, taps;
    /// For `Results`.
    Shape description;
    std::array<Index, 2> sites;
  };

  void sweep(const SiteBlock &block, const Index &panel) {
    Task task{block,
              panel,
              Lookup(kernel, firstTaps)(panel),
              Lookup(kernel, tapCounts)(panel),
              results.describe(panel),
              {}};
    for (int i : {0, 1})
      task.sites[i] =
          layer.countSites(i, results.getPhase(task.description, i), block);

    // A dynamic width may turn out to fill only a part of one tile.
    constexpr int64_t kFewSites = 4;
    int64_t few = std::min(kFewSites, plan.sites / 2);
    kernel.branch(
        layer.isDynamic(1) && plan.sites > kFewSites
            ? task.sites[1] <=
                  (plan.sites - 1) / few * few * layer.getSiteStep()
            : false,
        [&] {
          if (!layer.isDynamic(0) && plan.block[0] >= plan.sites)
            return sweepDown(task);
          sweepAcross(task,
                      DotTile(kernel, layer.tile.problem, few, plan.vectors));
        },
        [&] { sweepAcross(task, layer.tile); });
  }

  void sweepAcross(const Task &task, const DotTile &tile) {
    int64_t tileWidth = tile.rows * layer.getSiteStep();
    kernel.loop(0, task.sites[0], [&](const Index &down) {
      kernel.loop(0, ceilDiv(max(task.sites[1], 0), tileWidth),
                  [&](const Index &step) {
                    emitTile(task, tile, {down, step * tileWidth},
                             {0, layer.getSiteStep()});
                  });
    });
  }

  /// With tiles that stand upright. The last moves back to stay in the block.
  void sweepDown(const Task &task) {
    Index tiles = ceilDiv(max(task.sites[0], 0), plan.sites);
    Index columns = ceilDiv(max(task.sites[1], 0), layer.getSiteStep());
    kernel.loop(0, tiles, [&](const Index &step) {
      Index down = min(step * plan.sites, plan.block[0] - plan.sites);
      kernel.loop(0, columns, [&](const Index &column) {
        emitTile(task, layer.tile, {down, column * layer.getSiteStep()},
                 {1, 0});
      });
    });
  }

  /// Whether a dilation puts many of a site's taps on the border. Only a border
  /// of floats is 0, and adds nothing.
  bool skipsTaps(int axis) const {
    constexpr int64_t kLeastHalo = 16;
    int64_t halo = panels.halo[axis];
    return layer.problem.isFloat && layer.problem.axes[axis].dilation > 1 &&
           halo >= kLeastHalo &&
           2 * halo >= layer.inShape[1 + axis].getConstant().value_or(0);
  }

  /// The tile's rows are the sites from `first` on, each `step` from the last.
  void emitTile(const Task &task, const DotTile &tile,
                const std::array<Index, 2> &first, Spatial step) {
    const Index &down = first[0], &across = first[1];
    auto meetsInput = [&](const Index &tap) {
      Condition meets = true;
      for (int axis : {0, 1}) {
        if (!skipsTaps(axis))
          continue;
        Index begin =
            (task.block.first[axis] + first[axis]) * panels.steps[axis] +
            Lookup(kernel, tapInputs[axis])(tap);
        // A pair of sites reads two pixels further.
        Index last = begin + (tile.rows - 1) * step[axis] * panels.steps[axis] +
                     2 * panels.isPaired;
        meets = meets && last >= 0 && begin < layer.inShape[1 + axis];
      }
      return meets;
    };
    MatrixOperands operands{inputs.from(staging.locate(down, across)),
                            *staging.locate(step[0], step[1]).getConstant(),
                            tapOffsets, packed.weights, meetsInput};
    auto finish = [&](ArrayRef<Expr> all, const Index &left) {
      for (int64_t row : llvm::seq(tile.rows)) {
        Index y = down + row * step[0], x = left + row * step[1];
        bool isSafe = !panels.isDirect || (row == 0 && !panels.isPaired);
        Condition isInside = isSafe ? true : x < task.sites[1];
        if (!isSafe && step[0] != 0)
          isInside = isInside && y < task.sites[0];
        kernel.branch(isInside, [&] {
          results.take(all.slice(row * plan.vectors, plan.vectors),
                       task.description, task.block, y, x);
        });
      }
    };
    Kernel::Values initial, all;
    for (int64_t vector : llvm::seq(plan.vectors))
      initial.push_back(packed.initialSums.load(
          (task.panel * plan.vectors + vector) * tile.lanes, tile.lanes));
    for (int64_t row = 0; row < tile.rows; ++row)
      llvm::append_range(all, initial);
    all = multiplyTile(tile, operands, all, task.firstTap, task.taps);
    if (!panels.isPaired)
      return finish(all, across);
    // No register is free to hold what both sites start from.
    Buffer shared = kernel.scratch(layer.sumType, all.size() * tile.lanes);
    for (auto [i, sum] : llvm::enumerate(all))
      shared.store(i * tile.lanes, sum);
    kernel.loop(0, 2, [&](const Index &side) {
      for (auto [i, sum] : llvm::enumerate(all))
        sum = shared.load(i * tile.lanes, tile.lanes);
      finish(multiplyTile(tile, operands, all,
                          task.firstTap + (side + 1) * task.taps, task.taps),
             across + side);
    });
  }

  const Layer &layer;
  Kernel &kernel;
  const ConvolutionPanels &panels;
  const ConvolutionPlan &plan;
  Staging staging;
  Results results;
  PackedWeights packed;
  Buffer inputs;
  /// For each panel.
  std::vector<int64_t> firstTaps, tapCounts;
  /// For each tap of each panel, where its inputs lie from a site.
  std::vector<int64_t> tapOffsets;
  /// The same in pixels, down and across.
  std::array<std::vector<int64_t>, 2> tapInputs;
};

} // namespace

void qfft::emitConvolution(Reader &reader, const ConvolutionDescription &conv,
                           const ConvolutionPlan &plan, Type result,
                           Port &out) {
  Layer layer(reader.kernel, conv, plan, result);
  Sweep(layer, reader, out).emit();
}
