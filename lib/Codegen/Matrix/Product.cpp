//===- Product.cpp - One tile of a matrix product -------------------------===//

#include "Product.h"

using namespace mlir;
using namespace mlir::qfft;
using Values = Kernel::Values;

namespace {

struct Tap {
  /// Adds `count` steps, from step `first` on.
  Values multiplySteps(Values registers, const Index &first,
                       int64_t count) const {
    int64_t packing = tile.format.packing;
    auto add = [&](Values &values, const Index &step) {
      tile.accumulate(values, inputs.from(step * packing), pitch,
                      weights.from(step * packing * tile.vectors * tile.lanes));
    };
    // A large tile hides the cost of the loop, and has no register to spare.
    size_t large = tile.kernel.target.isWasm() ? 6 : 10;
    int64_t unrolled = registers.size() >= large ? 1 : 2;
    registers = tile.kernel.reduce(count / unrolled, registers,
                                   [&](const Index &i, Values values) {
                                     for (int64_t step : llvm::seq(unrolled))
                                       add(values, first + i * unrolled + step);
                                     return values;
                                   });
    for (int64_t step : llvm::seq(count - count % unrolled, count))
      add(registers, first + step);
    return registers;
  }

  /// The same for all `steps`, and sums that are wider than the registers.
  Values multiplyWide(Values sums, int64_t steps) const {
    // This many products of an i16 and a 9-bit weight fit in an i32.
    constexpr int64_t kSafeProducts = 256;
    int64_t chunk = kSafeProducts / tile.format.packing;
    auto addChunk = [&](Values wide, const Index &first, int64_t size) {
      Expr zero(tile.kernel.b,
                VectorType::get(tile.lanes, tile.problem.sumType), 0);
      Values part = tile.finish(
          multiplySteps(tile.start(Values(wide.size(), zero)), first, size));
      for (auto [sum, more] : llvm::zip_equal(wide, part))
        sum = sum + more.to(sum.getElementType());
      return wide;
    };
    sums = tile.kernel.reduce(steps / chunk, sums,
                              [&](const Index &i, const Values &wide) {
                                return addChunk(wide, i * chunk, chunk);
                              });
    return addChunk(sums, steps - steps % chunk, steps % chunk);
  }

  const DotTile &tile;
  Buffer inputs;
  int64_t pitch;
  Buffer weights;
};

} // namespace

Values qfft::multiplyTile(const DotTile &tile, const MatrixOperands &operands,
                          const Values &sums, const Index &firstTap,
                          const Index &taps) {
  int64_t tapSize = tile.vectors * tile.lanes * tile.problem.depth;
  int64_t steps = tile.problem.depth / tile.format.packing;
  bool isWide = sums.front().getElementType() != tile.problem.sumType;
  Lookup offsetOf(tile.kernel, operands.tapOffsets);
  Values total = tile.kernel.reduce(
      taps, isWide ? sums : tile.start(sums),
      [&](const Index &count, const Values &values) {
        Index index = firstTap + count;
        Tap tap{tile, operands.inputs.from(offsetOf(index)), operands.pitch,
                operands.weights.from(index * tapSize)};
        return tile.kernel.choose(
            operands.isLive ? operands.isLive(index) : true,
            [&] {
              return isWide ? tap.multiplyWide(values, steps)
                            : tap.multiplySteps(values, 0, steps);
            },
            [&] { return values; });
      });
  return isWide ? total : tile.finish(total);
}
