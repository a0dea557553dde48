//===- Reduction.cpp - Sums, products and extremes over some axes ---------===//
//
// The lanes follow the axis on which the input is contiguous. If that is
// reduced, each lane has a part of one line, and otherwise a line of its own.
//
//===----------------------------------------------------------------------===//

#include "Codegen/Emitters.h"
#include "IR/Kernels/Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;
using Values = Kernel::Values;

/// This many vectors at once hide the latency of the op that joins them.
static constexpr int64_t kChains = 4;

namespace {

class Reduction {
public:
  Reduction(Reader &reader, linalg::ReduceOp op)
      : reader(reader), kernel(reader.kernel), b(kernel.b),
        combiner(findCombiner(op.getBody())), input(op->getOperand(0)),
        initial(op->getOperand(1)), reduced(op.getDimensions()),
        shape(kernel.shapeOf(input)),
        lanes(kernel.target.getLanes(byteSize(elementType(input)))) {
    for (int64_t axis : llvm::seq<int64_t>(shape.size()))
      if (!llvm::is_contained(reduced, axis))
        kept.push_back(axis);
  }

  void emit(Port &out) {
    Shape sizes = pickAxes(kept);
    Index cycles = product(pickAxes(reduced)) / kElementsPerCycle + 1;
    std::optional<int64_t> axis = chooseKeptAxis();
    if (!axis)
      return kernel.parallelLoops(sizes, cycles, [&](const Shape &position) {
        out.write(Run::along(position, position.size() - 1, 1),
                  {reduceLine(position), {}});
      });
    Index extent = std::exchange(sizes[*axis], 1);
    bool isContiguous = kept[*axis] == findInnerAxis();
    kernel.parallelLoops(sizes, cycles * extent, [&](Shape position) {
      kernel.forRuns(
          extent, isContiguous ? kChains * lanes : lanes,
          [&](const Index &start, int64_t width) {
            position[*axis] = start;
            Expr total = accumulate(
                product(pickAxes(reduced)), width, [&](const Index &i) {
                  return read(place(position, reduced, i), kept[*axis], width);
                });
            Run run = Run::along(position, *axis, width);
            out.write(run, {combine(reader.read(initial, run).re, total), {}});
          },
          /*oftenShort=*/true);
    });
  }

  Expr reduceLine(const Shape &position) {
    // Rows that follow each other in memory make one line.
    int64_t axis = llvm::is_contained(reduced, findInnerAxis())
                       ? findInnerAxis()
                       : reduced.back();
    size_t flat = 1;
    int64_t rank = shape.size();
    while (axis == rank - 1 && flat < reduced.size() &&
           reduced[reduced.size() - 1 - flat] ==
               axis - static_cast<int64_t>(flat) &&
           reader.isFlat(input, flat + 1))
      ++flat;
    SmallVector<int64_t> outer =
        llvm::filter_to_vector(reduced, [&](int64_t other) {
          return other > axis || other <= axis - static_cast<int64_t>(flat);
        });
    Index extent = product(ArrayRef(shape).slice(axis + 1 - flat, flat));
    int64_t width = llvm::bit_floor<uint64_t>(
        std::clamp<int64_t>(extent.getConstant().value_or(lanes), 1, lanes));
    Expr total =
        accumulate(product(pickAxes(outer)), width, [&](const Index &i) {
          return reduceRow(place(position, outer, i), axis, extent, width);
        });
    Run run = Run::along(position, position.size() - 1, 1);
    return combine(reader.read(initial, run).re, narrow(total, 1));
  }

private:
  Shape pickAxes(ArrayRef<int64_t> axes) const {
    return llvm::map_to_vector<3>(axes,
                                  [&](int64_t axis) { return shape[axis]; });
  }

  int64_t findInnerAxis() const {
    int64_t axis = reader.findContiguousAxis(input);
    while (axis > 0 && shape[axis].is(1))
      --axis;
    return axis;
  }

  /// The axis of the result for the lanes, unless lines go one by one.
  std::optional<int64_t> chooseKeptAxis() const {
    int64_t inner = findInnerAxis();
    if (const auto *found = llvm::find(kept, inner); found != kept.end())
      return found - kept.begin();
    if (!(shape[inner] <= kLongestShortStep).isTrue() ||
        !(product(pickAxes(reduced)) < 4 * lanes).isTrue())
      return std::nullopt;
    for (int64_t axis = kept.size() - 1; axis >= 0; --axis)
      if (!shape[kept[axis]].is(1))
        return axis;
    return std::nullopt;
  }

  /// A position in the input, from that in the result and a flat one on `axes`.
  Shape place(const Shape &position, ArrayRef<int64_t> axes,
              const Index &flat) const {
    Shape full(shape.size());
    for (auto [axis, along] : llvm::zip_equal(kept, position))
      full[axis] = along;
    for (auto [axis, along] :
         llvm::zip_equal(axes, delinearize(flat, pickAxes(axes))))
      full[axis] = along;
    return full;
  }

  Expr read(const Shape &position, int64_t axis, int64_t width) {
    return reader.read(input, Run::along(position, axis, width)).re;
  }

  Expr getNeutral(int64_t width) {
    // Unlike 0, this keeps the sign of a sum of negative zeros.
    TypedAttr neutral = isa<arith::AddFOp>(combiner)
                            ? b.getFloatAttr(elementType(input), -0.0)
                            : *arith::getNeutralElement(combiner);
    return broadcast({b, arith::ConstantOp::create(b, neutral)}, width);
  }

  Expr combine(const Expr &lhs, const Expr &rhs) {
    Operation *op = b.clone(*combiner);
    op->setOperands({lhs, rhs});
    op->getResult(0).setType(lhs.getType());
    // In another order, a partial sum may overflow where none did.
    if (isa<arith::ArithIntegerOverflowFlagsInterface>(op))
      op->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                       arith::IntegerOverflowFlags::none));
    return {b, op->getResult(0)};
  }

  Expr narrow(Expr vector, int64_t width) {
    for (int64_t half = widthOf(vector) / 2; half >= width; half /= 2) {
      Expr low = pick(vector, 0, half);
      vector = combine(low, pick(vector, half, half));
    }
    return vector;
  }

  /// Joins `count` vectors. A long sum goes in blocks, so that its error grows
  /// more slowly.
  Expr accumulate(const Index &count, int64_t width,
                  function_ref<Expr(const Index &)> term) {
    constexpr int64_t kBlock = 256;
    if (count.is(1))
      return term(0);
    auto loop = [&](const Index &trips,
                    function_ref<Expr(const Index &)> next) {
      return kernel.reduce(trips, {getNeutral(width)},
                           [&](const Index &i, const Values &sum) {
                             return Values{combine(sum[0], next(i))};
                           })[0];
    };
    if (!isa<arith::AddFOp>(combiner) || (count <= kBlock).isTrue())
      return loop(count, term);
    return loop(ceilDiv(count, kBlock), [&](const Index &block) {
      return loop(min(count - block * kBlock, kBlock),
                  [&](const Index &i) { return term(block * kBlock + i); });
    });
  }

  /// Joins `extent` elements along `axis` into the lanes of one vector.
  Expr reduceRow(Shape position, int64_t axis, const Index &extent,
                 int64_t width) {
    auto readAt = [&](const Index &start, int64_t count) {
      position[axis] = start;
      return read(position, axis, count);
    };
    Expr offsets = Lanes(width).getOffsets(b, b.getI32Type());
    auto inVectors = [&] {
      int64_t wide = kChains * width;
      Index runs = extent / wide, done = runs * wide;
      Expr total = narrow(
          accumulate(runs, wide,
                     [&](const Index &i) { return readAt(i * wide, wide); }),
          width);
      // The last vector moves back, and leaves out what the others had.
      return kernel.reduce(
          ceilDiv(extent - done, width), {total},
          [&](const Index &i, const Values &sum) {
            Index first = done + i * width;
            if (extent.isKnownMultipleOf(width))
              return Values{combine(sum[0], readAt(first, width))};
            Index start = min(first, extent - width);
            Expr repeated =
                broadcastIndex(b, first - start, b.getI32Type(), width);
            Expr terms = readAt(start, width);
            return Values{combine(
                sum[0], select(offsets < repeated, getNeutral(width), terms))};
          });
    };
    auto oneByOne = [&] {
      Values total = kernel.reduce(
          extent, {getNeutral(1)}, [&](const Index &i, const Values &sum) {
            return Values{combine(sum[0], readAt(i, 1))};
          });
      Expr spread = widen(total[0], width);
      return Values{select(offsets == 0, spread, getNeutral(width))};
    };
    return kernel.choose(extent >= width, inVectors, oneByOne)[0];
  }

  Reader &reader;
  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  Operation *combiner;
  Value input, initial;
  SmallVector<int64_t> reduced, kept;
  Shape shape;
  int64_t lanes;
};

} // namespace

void qfft::emitReduction(Reader &reader, linalg::ReduceOp op, Port &out) {
  Reduction(reader, op).emit(out);
}

Expr qfft::reduceLine(Reader &reader, linalg::ReduceOp op,
                      const Shape &position) {
  return Reduction(reader, op).reduceLine(position);
}
