//===- Views.cpp - Runs of views, paddings and concatenations ------------===//

#include "Reader.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

/// `whole()` if `isRegular`, and otherwise the elements one by one.
static ComplexExpr computeIfRegular(Reader &reader, Value view, const Run &run,
                                    const Condition &isRegular,
                                    function_ref<ComplexExpr()> whole) {
  return reader.kernel.chooseParts(isRegular, whole, [&] {
    return gatherElements(
        reader.kernel, elementType(view), run.lanes,
        [&](const Index &i) { return reader.read(view, run.at(i)); });
  });
}

static bool followsLastAxis(const Run &run) {
  return !run.step.empty() && run.step.back().is(1) &&
         llvm::all_of(ArrayRef(run.step).drop_back(),
                      [](const Index &step) { return step.is(0); });
}

static ComplexExpr compute(Reader &reader, tensor::CastOp op, const Run &run) {
  return reader.read(op.getSource(), run);
}

static ComplexExpr compute(Reader &reader, tensor::ExtractSliceOp op,
                           const Run &run) {
  ImplicitLocOpBuilder &b = reader.kernel.b;
  Run source{{}, {}, run.lanes};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  size_t next = 0;
  for (auto [dim, offset, stride] :
       llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides())) {
    source.first.emplace_back(b, offset);
    source.step.emplace_back();
    if (dropped[dim])
      continue;
    source.first.back() =
        source.first.back() + run.first[next] * Index(b, stride);
    source.step.back() = run.step[next++] * Index(b, stride);
  }
  return reader.read(op.getSource(), source);
}

static ComplexExpr compute(Reader &reader, tensor::ExpandShapeOp op,
                           const Run &run) {
  Shape shape = reader.kernel.shapeOf(op);
  Run source{{}, {}, run.lanes};
  for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
    Index first, step;
    for (int64_t dim : group) {
      first = first * shape[dim] + run.first[dim];
      step = step * shape[dim] + run.step[dim];
    }
    source.first.push_back(first);
    source.step.push_back(step);
  }
  return reader.read(op.getSrc(), source);
}

static ComplexExpr compute(Reader &reader, tensor::CollapseShapeOp op,
                           const Run &run) {
  Shape shape = reader.kernel.shapeOf(op.getSrc());
  Run source{Shape(shape.size()), Shape(shape.size()), run.lanes};
  Condition staysInRow = true;
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    int64_t inner = group.back();
    while (inner > group.front() && shape[inner].is(1))
      --inner;
    if (inner > group.front() && dim + 1 == run.first.size() &&
        reader.isFlat(op.getSrc(), group.size())) {
      source.first.back() = run.first.back();
      source.step.back() = run.step.back();
      break;
    }
    llvm::copy(delinearize(run.first[dim],
                           ArrayRef(shape).slice(group.front(), group.size())),
               &source.first[group.front()]);
    source.step[inner] = run.step[dim];
    Index last = source.first[inner] + run.step[dim] * (run.lanes.size() - 1);
    if (inner > group.front() && !(last - source.first[inner]).is(0))
      staysInRow = staysInRow && last >= 0 && last < shape[inner];
  }
  return computeIfRegular(reader, op, run, staysInRow,
                          [&] { return reader.read(op.getSrc(), source); });
}

static ComplexExpr compute(Reader &reader, tensor::PadOp op, const Run &run) {
  Kernel &kernel = reader.kernel;
  ImplicitLocOpBuilder &b = kernel.b;
  Run source{run.first, run.step, run.lanes};
  Condition isInside = true, isOutside = false;
  for (auto [first, step, size, low, high] : llvm::zip_equal(
           source.first, source.step, kernel.shapeOf(op.getSource()),
           op.getMixedLowPad(), op.getMixedHighPad())) {
    if (isZeroInteger(low) && isZeroInteger(high))
      continue;
    first = first - Index(b, low);
    Index last = first + step * (run.lanes.size() - 1);
    Index least = min(first, last), most = max(first, last);
    isInside = isInside && least >= 0 && most < size;
    isOutside = isOutside || most < 0 || least >= size;
  }
  return kernel.chooseParts(
      isInside, [&] { return reader.read(op.getSource(), source); },
      [&] {
        return computeIfRegular(
            reader, op, run, run.lanes.size() == 1 || isOutside, [&] {
              Value padding = op.getConstantPaddingValue();
              if (op->isAncestor(padding.getParentBlock()->getParentOp()))
                padding = b.clone(*padding.getDefiningOp())->getResult(0);
              return broadcastScalar(b, padding, run.lanes.size());
            });
      });
}

static ComplexExpr compute(Reader &reader, tensor::ConcatOp op,
                           const Run &run) {
  Kernel &kernel = reader.kernel;
  int64_t axis = op.getDim();
  Index first = run.first[axis],
        last = first + run.step[axis] * (run.lanes.size() - 1);
  Index least = min(first, last), most = max(first, last);
  std::function<ComplexExpr(ValueRange, Index)> readFrom =
      [&](ValueRange parts, const Index &begin) {
        auto readPart = [&] {
          return computeIfRegular(
              reader, op, run,
              begin.is(0) || (first - last).is(0) || least >= begin, [&] {
                Run source{run.first, run.step, run.lanes};
                source.first[axis] = first - begin;
                return reader.read(parts.front(), source);
              });
        };
        if (parts.size() == 1)
          return readPart();
        Index end = begin + kernel.shapeOf(parts.front())[axis];
        return kernel.chooseParts(most < end, readPart, [&] {
          return readFrom(parts.drop_front(), end);
        });
      };
  return readFrom(op.getInputs(), 0);
}

static ComplexExpr compute(Reader &reader, ViewAsComplexOp op, Run run) {
  int64_t width = run.lanes.size();
  bool isAlongRow = followsLastAxis(run);
  run.rowLength = 0;
  run.first.push_back(0);
  run.step.push_back(0);
  if (isAlongRow && reader.isFlat(op.getInput(), 2)) {
    Run pairs = Run::along(run.first, run.first.size() - 1, 2 * width);
    return deinterleave(reader.read(op.getInput(), pairs).re)
        .map([&](const Expr &part) { return run.lanes.arrange(part); });
  }
  Expr re = reader.read(op.getInput(), run).re;
  run.first.back() = 1;
  return {re, reader.read(op.getInput(), run).re};
}

static ComplexExpr compute(Reader &reader, ViewAsRealOp op, const Run &run) {
  int64_t width = run.lanes.size();
  Run source{run.first, run.step, run.lanes};
  Index along = source.first.pop_back_val(), part = along % 2;
  Index step = source.step.pop_back_val();
  if (!source.first.empty())
    source.first.back() = source.first.back() + along / 2;
  if (followsLastAxis(run) && width % 2 == 0)
    return computeIfRegular(reader, op, run, part == 0, [&] {
      Run numbers =
          Run::along(source.first, source.first.size() - 1, width / 2);
      return ComplexExpr{
          run.lanes.arrange(interleave(reader.read(op.getInput(), numbers))),
          {}};
    });
  return computeIfRegular(reader, op, run, step * (width - 1) == 0, [&] {
    ComplexExpr z = reader.read(op.getInput(), source);
    ImplicitLocOpBuilder &b = reader.kernel.b;
    return ComplexExpr{select(Expr(b, (part == 0).materialize(b)), z.re, z.im),
                       {}};
  });
}

/// These say over how many axes the source must be flat, for the view to be so
/// over `count`. Zero means that nothing would make it so.
static int64_t countFlatAxes(tensor::CastOp, int64_t count) { return count; }
static int64_t countFlatAxes(ViewAsComplexOp, int64_t count) {
  return count + 1;
}
static int64_t countFlatAxes(ViewAsRealOp, int64_t count) { return count - 1; }

static int64_t countFlatAxes(tensor::ExpandShapeOp op, int64_t count) {
  return llvm::count_if(op.getReassociationIndices(),
                        [&](ArrayRef<int64_t> group) {
                          return group.back() >= rankOf(op) - count;
                        });
}

static int64_t countFlatAxes(tensor::CollapseShapeOp op, int64_t count) {
  return rankOf(op.getSrc()) -
         op.getReassociationIndices().end()[-count].front();
}

static int64_t countFlatAxes(tensor::ExtractSliceOp op, int64_t count) {
  ArrayRef<int64_t> row = op.getType().getShape().take_back(count - 1);
  bool keepsRows =
      op.hasUnitStride() && ShapedType::isStaticShape(row) &&
      row == op.getSourceType().getShape().take_back(count - 1) &&
      op.getDroppedDims().find_last() < rankOf(op.getSource()) - count;
  return keepsRows ? count : 0;
}

static int64_t countFlatAxes(tensor::PadOp op, int64_t count) {
  return op.getPaddedDims().find_last() < rankOf(op) - count ? count : 0;
}

static int64_t countFlatAxes(tensor::ConcatOp op, int64_t count) {
  return static_cast<int64_t>(op.getDim()) < rankOf(op) - count ? count : 0;
}

template <typename Result, typename Visitor>
static Result visitView(Operation *view, Visitor visitor) {
  return TypeSwitch<Operation *, Result>(view)
      .template Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
                     tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                     tensor::PadOp, ViewAsComplexOp, ViewAsRealOp>(visitor);
}

ComplexExpr qfft::computeView(Reader &reader, Operation *view, const Run &run) {
  return visitView<ComplexExpr>(
      view, [&](auto op) { return compute(reader, op, run); });
}

bool qfft::isViewFlat(Reader &reader, Operation *view, int64_t count,
                      bool inWholeRows) {
  int64_t needed = visitView<int64_t>(
      view, [&](auto op) { return countFlatAxes(op, count); });
  // Only a cast hands on the length of a row.
  return needed > 0 &&
         llvm::all_of(cast<WindowOpInterface>(view).getWindows(),
                      [&](const Window &window) {
                        return reader.isFlat(window.tensor, needed,
                                             inWholeRows &&
                                                 isa<tensor::CastOp>(view));
                      });
}
