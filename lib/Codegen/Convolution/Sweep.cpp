//===- Sweep.cpp - A transposed convolution on the matrix engine ----------===//
//
// For each block of sites, the inputs are staged once. Each panel of weights
// then sweeps the block, a tile of sums at a time.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "Codegen/Matrix/Product.h"
#include "Results.h"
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
      llvm::append_values(records, tapOffsets.size(),
                          panel.terms.size() / (panels.isPaired ? 3 : 1));
      llvm::append_range(records, results.describe(panel));
      for (const ConvolutionPanels::Term &term : panel.terms)
        tapOffsets.push_back(
            staging.locate(term, panel.columns.front().channel));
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
    Lookup lookUp(kernel, records);
    int64_t fields = records.size() / panels.panels.size();
    Shape record;
    for (int64_t field : llvm::seq(fields))
      record.push_back(lookUp(panel * fields + field));
    Task task{block,
              panel,
              record[0],
              record[1],
              Shape(ArrayRef(record).drop_front(2)),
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
          sweep(task, DotTile(kernel, layer.tile.problem, few, plan.vectors));
        },
        [&] { sweep(task, layer.tile); });
  }

  void sweep(const Task &task, const DotTile &tile) {
    int64_t tileWidth = tile.rows * layer.getSiteStep();
    kernel.loop(0, task.sites[0], [&](const Index &down) {
      kernel.loop(0, ceilDiv(max(task.sites[1], 0), tileWidth),
                  [&](const Index &step) {
                    emitTile(task, tile, down, step * tileWidth);
                  });
    });
  }

  void emitTile(const Task &task, const DotTile &tile, const Index &down,
                const Index &across) {
    MatrixOperands operands{inputs.from(staging.locate(down, across)),
                            staging.getPitch() * layer.getSiteStep(),
                            tapOffsets, packed.weights};
    auto finish = [&](ArrayRef<Expr> all, const Index &first) {
      for (int64_t row : llvm::seq(tile.rows)) {
        Index x = first + row * layer.getSiteStep();
        bool isSafe = !panels.isDirect || (row == 0 && !panels.isPaired);
        kernel.branch(isSafe ? true : x < task.sites[1], [&] {
          results.take(all.slice(row * plan.vectors, plan.vectors),
                       task.description, task.block, down, x);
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
  /// For each panel: its first tap, their number, and where its sums go.
  std::vector<int64_t> records;
  /// For each tap of each panel, where its inputs lie from a site.
  std::vector<int64_t> tapOffsets;
};

} // namespace

void qfft::emitConvolution(Reader &reader, const ConvolutionDescription &conv,
                           const ConvolutionPlan &plan, Type result,
                           Port &out) {
  Layer layer(reader.kernel, conv, plan, result);
  Sweep(layer, reader, out).emit();
}
