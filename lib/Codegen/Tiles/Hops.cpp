//===- Hops.cpp - A kernel with overlap-adds, a few hops at a time --------===//

#include "Cuts.h"
#include "RowChain.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// An overlap-add, a few hops at a time.
struct OverlapStage {
  OverlapStage(Reader &reader, OverlapAddOp op, int64_t shift)
      : op(op), shift(shift), hop(op.getHop()),
        length(op.getInput().getType().getShape().back()),
        overlap(llvm::divideCeil(length, hop)), frames(reader) {}

  /// Computes the samples that a reader needs for `size` of its own from
  /// `first`.
  void emit(Reader &reader, ArrayRef<Index> outer, const Index &first,
            int64_t size) {
    Kernel &kernel = reader.kernel;
    Shape origin(outer.take_front(rankOf(op) - 1));
    Index frameCount = kernel.shapeOf(op.getInput())[origin.size()];
    int64_t mostHops =
        size % hop == 0 && shift % hop == 0 ? size / hop : size / hop + 2;
    Index begin = max(first + shift, 0) / hop;
    Index end = min(begin + mostHops, frameCount + overlap - 1);
    origin.push_back(max(begin - (overlap - 1), 0));
    Index count = max(min(end, frameCount) - origin.back(), 0);
    frames.emit(
        origin, mostHops + overlap - 1,
        [&](Value, function_ref<void(const Index &)> body) { body(count); });

    origin.back() = begin * hop;
    Shape shape(origin.size(), 1);
    shape.back() = mostHops * hop + llvm::PowerOf2Ceil(hop);
    line = allocateTile(kernel, elementType(op), shape, origin);
    kernel.loop(begin, end, [&](const Index &step) {
      // Away from the ends, no frame is missing.
      kernel.branch(
          step >= overlap - 1 && step < frameCount,
          [&] { emitHop(reader, origin, step, std::nullopt); },
          [&] { emitHop(reader, origin, step, frameCount); });
    });
    reader.redirect(op, line.get());
  }

  void emitHop(Reader &reader, Shape position, const Index &step,
               std::optional<Index> frameCount) {
    Kernel &kernel = reader.kernel;
    int64_t last = position.size() - 1;
    Type element = elementType(op);
    // The oldest frame reaches only the start of the hop.
    int64_t cut = length - (overlap - 1) * hop;
    for (auto [begin, end, count] : {std::tuple(int64_t{0}, cut, overlap),
                                     std::tuple(cut, hop, overlap - 1)})
      kernel.forRuns(
          end - begin, kernel.target.getLanes(byteSize(partType(element))),
          [&, begin = begin, count = count](const Index &start, int64_t width) {
            ComplexExpr sum =
                broadcastScalar(kernel.b, makeZero(kernel.b, element), width);
            auto addFrame = [&](const Index &back, const ComplexExpr &before) {
              Shape source = position;
              source[last] = step - back;
              source.push_back(back * hop + begin + start);
              return before + reader.read(op.getInput(),
                                          Run::along(source, last + 1, width));
            };
            if (frameCount) {
              Index oldest = min(step, count - 1),
                    newest = max(step - *frameCount + 1, 0);
              sum = ComplexExpr::fromParts(kernel.reduce(
                  oldest - newest + 1, sum.getParts(),
                  [&](const Index &i, const Kernel::Values &parts) {
                    return addFrame(oldest - i, ComplexExpr::fromParts(parts))
                        .getParts();
                  }));
            } else {
              for (int64_t back = count - 1; back >= 0; --back)
                sum = addFrame(back, sum);
            }
            // One wide store is quicker than pieces, and the next overwrites
            // its excess.
            int64_t stored = llvm::PowerOf2Ceil(width);
            Shape target = position;
            target[last] = step * hop + begin + start;
            line->write(
                Run::along(target, last, stored),
                sum.map([&](const Expr &part) { return widen(part, stored); }));
          });
  }

  OverlapAddOp op;
  int64_t shift, hop, length, overlap;
  RowChain frames;
  std::unique_ptr<Memory> line;
};

} // namespace

LogicalResult qfft::emitInHops(Reader &reader, const Schedule &schedule,
                               Destination &result) {
  Kernel &kernel = reader.kernel;
  std::vector<OverlapStage> stages;
  int64_t size = 0;
  for (const Schedule::Stage &scheduled : schedule.stages) {
    if (scheduled.owner)
      continue;
    auto op = cast<OverlapAddOp>(scheduled.op);
    OverlapStage &stage = stages.emplace_back(reader, op, scheduled.shift);
    for (const Schedule::Stage &transform : schedule.stages)
      if (transform.owner == op && failed(stage.frames.add(transform.op)))
        return failure();
    // Each tile computes again the frames that reach into it from the last.
    constexpr int64_t kFramesPerRepeated = 10, kMostBytes = 1 << 19;
    int64_t repeated = stage.overlap - 1;
    int64_t affordable =
        kMostBytes / (stage.length * byteSize(elementType(op)));
    int64_t wanted = std::max(
        std::min(kFramesPerRepeated * repeated, affordable), repeated + 1);
    if (stage.frames.size() > 0)
      size = std::max(
          size, (stage.frames.chooseRows(rankOf(op) - 1, wanted) - repeated) *
                    stage.hop);
  }

  constexpr int64_t kTileSamples = 2048;
  if (size == 0)
    size = llvm::alignTo(kTileSamples, stages.front().hop);
  Shape tiles = kernel.shapeOf(result.tensor);
  Index extent = std::exchange(tiles.back(), ceilDiv(tiles.back(), size));
  kernel.parallelLoops(
      tiles, size * stages.front().overlap * kCyclesPerElement,
      [&](Shape position) {
        Index first = position.back() * size;
        for (OverlapStage &stage : stages)
          stage.emit(reader, position, first, size);
        kernel.forRuns(
            min(extent - first, size),
            chooseElementwiseWidth(reader, result.tensor),
            [&](const Index &start, int64_t width) {
              position.back() = first + start;
              Run run = Run::along(position, position.size() - 1, width);
              result.memory.write(run, reader.read(result.tensor, run));
            });
      });
  return success();
}
