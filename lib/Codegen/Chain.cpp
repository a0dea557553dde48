//===- Chain.cpp - Kernels that feed each other, tile by tile -------------===//

#include "Chain.h"

#include "Alignment.h"
#include "Emitters.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// A part of a port, whose first element is at `origin`.
class Window final : public Port {
public:
  Window(Port &whole, const Shape &origin) : whole(whole), origin(origin) {}
  ComplexExpr read(const Run &run) override { return whole.read(move(run)); }
  void write(const Run &run, const ComplexExpr &values) override {
    whole.write(move(run), values);
  }
  bool isFlat(int64_t count, bool inWholeRows) override {
    return whole.isFlat(count, inWholeRows);
  }
  Memory *getMemory() override { return whole.getMemory(); }
  void prefetch(ArrayRef<Index> position, bool isWrite) override {
    whole.prefetch(move({Shape(position), {}, 1}).first, isWrite);
  }

private:
  Run move(Run run) const {
    for (auto [position, start] : llvm::zip(run.first, origin))
      position = position + start;
    return run;
  }

  Port &whole;
  const Shape &origin;
};

/// Transforms that take the same rows, in the order in which they run.
class RowChain {
public:
  explicit RowChain(Reader &reader) : reader(reader), kernel(reader.kernel) {}

  /// Adds the fused transforms behind `tensor` that treat each position on its
  /// first `least` axes apart, and that it reads at those same positions.
  LogicalResult addProducers(Value tensor, int64_t least, Block *block) {
    Alignments found = findFusedKernels(tensor, /*isRoot=*/false, block);
    for (auto &[result, alignment] : found) {
      std::optional<FftDescription> fft =
          FftDescription::get(result.getDefiningOp());
      if (!fft ||
          std::min(alignment.leading, *llvm::min_element(fft->axes)) < least)
        continue;
      leading = std::min(leading, alignment.leading);
      if (failed(add(result.getDefiningOp(), least)))
        return failure();
    }
    return success();
  }

  LogicalResult add(Operation *op, int64_t least) {
    FftDescription fft = *FftDescription::get(op);
    int64_t firstAxis = *llvm::min_element(fft.axes);
    leading = std::min(leading, firstAxis);
    auto plans = getFftPlans(op, fft, kernel.target);
    if (failed(plans) ||
        (firstAxis >= least &&
         failed(addProducers(fft.input, least, op->getBlock()))))
      return failure();
    stages.push_back({op->getResult(0), fft, std::move(*plans), nullptr});
    return success();
  }

  /// How many positions on `axis` a tile should take, and at least `wanted`.
  int64_t chooseRows(int64_t axis, int64_t wanted) const {
    int64_t lanes = 1, bytes = 1;
    for (const Stage &stage : stages) {
      if (stage.plans.back().node == FftPlan::Node::Rows)
        lanes = std::max(lanes, stage.plans.back().lanes);
      bytes = std::max(bytes, getRowBytes(stage, axis));
    }
    return llvm::alignTo(std::max(wanted, kernel.target.l1Bytes / 2 / bytes),
                         lanes);
  }

  /// Runs all stages on `count` rows from `origin`, whose last entry is on the
  /// tiled axis. Each goes to a tile of `capacity` rows, or the last to `out`.
  void emit(const Shape &origin, const Index &count, int64_t capacity,
            Port *out) {
    int64_t axis = origin.size() - 1;
    for (Stage &stage : stages) {
      auto tileOf = [&](Value tensor, const Index &rows) {
        Shape shape = kernel.shapeOf(tensor);
        std::fill_n(shape.begin(), axis, 1);
        shape[axis] = rows;
        return shape;
      };
      Port *destination = &stage == &stages.back() ? out : nullptr;
      if (!destination) {
        stage.tile = allocateTile(kernel, elementType(stage.result),
                                  tileOf(stage.result, capacity), origin);
        destination = stage.tile.get();
      }
      Input input(reader, stage.fft.input);
      Window from(input, origin), to(*destination, origin);
      emitFft(kernel, stage.fft, stage.plans, tileOf(stage.fft.input, count),
              from, to);
      reader.redirect(stage.result, stage.tile.get());
    }
  }

  /// Memory of `shape` that is addressed as the part of a tensor from `origin`.
  static std::unique_ptr<Memory> allocateTile(Kernel &kernel, Type element,
                                              const Shape &shape,
                                              const Shape &origin) {
    int64_t axis = origin.size() - 1, parts = isComplex(element) ? 2 : 1;
    Shape strides = getDenseStrides(shape);
    std::fill_n(strides.begin(), axis, 0);
    Buffer buffer = kernel.scratch(getCarrier(element), product(shape) * parts);
    return std::make_unique<Memory>(
        kernel, buffer.from(0 - origin[axis] * strides[axis] * parts), element,
        shape, strides);
  }

  struct Stage {
    Value result;
    FftDescription fft;
    std::vector<FftPlan> plans;
    std::unique_ptr<Memory> tile;
  };
  static int64_t getRowBytes(const Stage &stage, int64_t axis) {
    Index bytes = byteSize(elementType(stage.result));
    for (int64_t size :
         tensorType(stage.result).getShape().drop_front(axis + 1))
      bytes = bytes * (ShapedType::isDynamic(size) ? kMaxSize : size);
    return *bytes.getConstant();
  }

  std::vector<Stage> stages;
  /// On this many axes from the first, all stages keep rows apart.
  int64_t leading = kMaxRank;

private:
  Reader &reader;
  Kernel &kernel;
};

} // namespace

/// About what a transform takes for each element.
static constexpr int64_t kCyclesPerElement = 2;

LogicalResult qfft::emitTransformChain(Reader &reader, Operation *op,
                                       Port &out) {
  Kernel &kernel = reader.kernel;
  RowChain chain(reader);
  if (failed(chain.add(op, /*least=*/1)))
    return failure();
  const RowChain::Stage &last = chain.stages.back();
  Shape shape = kernel.shapeOf(last.fft.input);
  if (chain.stages.size() == 1) {
    Input in(reader, last.fft.input);
    emitFft(kernel, last.fft, last.plans, shape, in, out);
    return success();
  }

  // Inner axes that are too short for a tile go whole.
  int64_t axis = chain.leading - 1;
  while (axis > 0 && (shape[axis] < chain.chooseRows(axis, 1)).isTrue())
    --axis;
  int64_t rows = chain.chooseRows(axis, 1);
  Index extent = shape[axis];
  Shape tiles(shape.begin(), shape.begin() + axis);
  tiles.push_back(ceilDiv(extent, rows));
  Index cycles = product(ArrayRef(shape).drop_front(axis + 1)) * rows *
                 kCyclesPerElement * chain.stages.size();
  kernel.parallelLoops(tiles, cycles, [&](Shape origin) {
    origin[axis] = origin[axis] * rows;
    Index count = extent.isKnownMultipleOf(rows)
                      ? rows
                      : min(extent - origin[axis], rows);
    chain.emit(origin, count, rows, &out);
  });
  return success();
}

bool qfft::isChainedOverlapAdd(Operation *op) {
  constexpr int64_t kMostOverlap = 64;
  auto add = dyn_cast_or_null<OverlapAddOp>(op);
  if (!add || isHalf(elementType(add)))
    return false;
  int64_t length = add.getInput().getType().getShape().back();
  return ShapedType::isStatic(length) && add.getHop() <= length &&
         length <= kMostOverlap * add.getHop();
}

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
    frames.emit(origin, max(min(end, frameCount) - origin.back(), 0),
                mostHops + overlap - 1, nullptr);

    origin.back() = begin * hop;
    Shape shape(origin.size(), 1);
    shape.back() = mostHops * hop + llvm::PowerOf2Ceil(hop);
    line = RowChain::allocateTile(kernel, elementType(op), shape, origin);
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

LogicalResult qfft::emitElementwiseChain(Reader &reader, Value tensor,
                                         Port &out) {
  Kernel &kernel = reader.kernel;
  Block *block = tensor.getParentBlock();
  Alignments found = findFusedKernels(tensor, /*isRoot=*/true, block);
  std::vector<OverlapStage> stages;
  int64_t size = 0;
  for (auto &[result, alignment] : found) {
    auto op = result.getDefiningOp<OverlapAddOp>();
    if (!isChainedOverlapAdd(op) || !alignment.shift ||
        rankOf(op) > rankOf(tensor) || alignment.leading < rankOf(op) - 1)
      continue;
    OverlapStage &stage = stages.emplace_back(reader, op, *alignment.shift);
    if (failed(stage.frames.addProducers(op.getInput(), rankOf(op), block)))
      return failure();
    // Each tile computes again the frames that reach into it from the last.
    constexpr int64_t kFramesPerRepeated = 10, kMostBytes = 1 << 19;
    int64_t repeated = stage.overlap - 1;
    int64_t affordable =
        kMostBytes / (stage.length * byteSize(elementType(op)));
    int64_t wanted = std::max(
        std::min(kFramesPerRepeated * repeated, affordable), repeated + 1);
    if (!stage.frames.stages.empty())
      size = std::max(
          size, (stage.frames.chooseRows(rankOf(op) - 1, wanted) - repeated) *
                    stage.hop);
  }
  if (stages.empty()) {
    emitElementwise(reader, tensor, out);
    return success();
  }

  constexpr int64_t kTileSamples = 2048;
  if (size == 0)
    size = llvm::alignTo(kTileSamples, stages.front().hop);
  Shape tiles = kernel.shapeOf(tensor);
  Index extent = std::exchange(tiles.back(), ceilDiv(tiles.back(), size));
  kernel.parallelLoops(
      tiles, size * stages.front().overlap * kCyclesPerElement,
      [&](Shape position) {
        Index first = position.back() * size;
        for (OverlapStage &stage : stages)
          stage.emit(reader, position, first, size);
        kernel.forRuns(min(extent - first, size),
                       chooseElementwiseWidth(tensor, kernel.target),
                       [&](const Index &start, int64_t width) {
                         position.back() = first + start;
                         Run run =
                             Run::along(position, position.size() - 1, width);
                         out.write(run, isReadable(tensor.getDefiningOp())
                                            ? reader.compute(tensor, run)
                                            : reader.read(tensor, run));
                       });
      });
  return success();
}
