//===- Reader.cpp - Compute fused tensors where they are read -------------===//

#include "Reader.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Tensors.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

bool qfft::isReadable(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return canVectorize(generic);
  if (auto pad = dyn_cast<tensor::PadOp>(op);
      pad && !pad.getConstantPaddingValue())
    return false;
  return (isView(op) || isa<tensor::PadOp>(op)) &&
         isNumber(elementType(op->getResult(0)));
}

bool qfft::isComputed(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !isReadable(op))
    return false;
  if (isa<linalg::GenericOp, tensor::PadOp>(op))
    return op->hasAttr(kFusedAttr);
  // Reshaping memory is free.
  return isa<tensor::ExtractSliceOp, ViewAsComplexOp, ViewAsRealOp>(op) ||
         isComputed(op->getOperand(0));
}

int64_t qfft::findContiguousAxis(Value tensor, bool isRoot) {
  auto generic = tensor.getDefiningOp<linalg::GenericOp>();
  if (generic && (isRoot || isComputed(tensor)) && rankOf(tensor) > 1)
    for (OpOperand *input : generic.getDpsInputOperands())
      if (AffineMap map = generic.getMatchingIndexingMap(input);
          map.isPermutation())
        return map.getDimPosition(findContiguousAxis(input->get()));
  return rankOf(tensor) - 1;
}

Memory *Reader::getMemory(Value tensor) {
  if (Port *port = redirected.lookup(tensor))
    return port->getMemory();
  if (auto found = memories.find(tensor); found != memories.end())
    return found->second.get();
  OpBuilder::InsertionGuard guard = kernel.moveToStart();
  std::unique_ptr<Memory> memory;
  Operation *op = tensor.getDefiningOp();
  if (!isComputed(tensor)) {
    memory =
        std::make_unique<Memory>(kernel, kernel.read(tensor),
                                 elementType(tensor), kernel.shapeOf(tensor));
  } else if (isa<ViewAsComplexOp, ViewAsRealOp>(op) &&
             !redirected.lookup(op->getOperand(0))) {
    if (Memory *viewed = getMemory(op->getOperand(0)))
      memory = std::make_unique<Memory>(isa<ViewAsRealOp>(op)
                                            ? viewed->viewAsReal()
                                            : viewed->viewAsComplex());
  }
  return (memories[tensor] = std::move(memory)).get();
}

ComplexExpr Reader::read(Value tensor, const Run &run) {
  if (Port *port = redirected.lookup(tensor))
    return port->read(run);
  if (Memory *memory = getMemory(tensor))
    return memory->read(run);
  return compute(tensor, run);
}

static ComplexExpr computeView(Reader &reader, tensor::CastOp op,
                               const Run &run) {
  return reader.read(op.getSource(), run);
}

static ComplexExpr computeView(Reader &reader, tensor::ExtractSliceOp op,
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

static ComplexExpr computeView(Reader &reader, tensor::ExpandShapeOp op,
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

ComplexExpr Reader::computeIfRegular(Value tensor, const Run &run,
                                     const Condition &isRegular,
                                     function_ref<ComplexExpr()> whole) {
  return kernel.chooseParts(isRegular, whole, [&] {
    return gatherElements(
        kernel, elementType(tensor), run.lanes,
        [&](const Index &i) { return compute(tensor, run.at(i)); });
  });
}

static ComplexExpr computeView(Reader &reader, tensor::CollapseShapeOp op,
                               const Run &run) {
  Shape shape = reader.kernel.shapeOf(op.getSrc());
  Run source{Shape(shape.size()), Shape(shape.size()), run.lanes};
  Condition staysInRow = true;
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    llvm::copy(delinearize(run.first[dim],
                           ArrayRef(shape).slice(group.front(), group.size())),
               &source.first[group.front()]);
    int64_t inner = group.back();
    while (inner > group.front() && shape[inner].is(1))
      --inner;
    source.step[inner] = run.step[dim];
    Index last = source.first[inner] + run.step[dim] * (run.lanes.size() - 1);
    if (inner > group.front() && !(last - source.first[inner]).is(0))
      staysInRow = staysInRow && last >= 0 && last < shape[inner];
  }
  return reader.computeIfRegular(
      op, run, staysInRow, [&] { return reader.read(op.getSrc(), source); });
}

static ComplexExpr computeView(Reader &reader, tensor::PadOp op,
                               const Run &run) {
  Kernel &kernel = reader.kernel;
  ImplicitLocOpBuilder &b = kernel.b;
  Run source = run;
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
        return reader.computeIfRegular(
            op, run, run.lanes.size() == 1 || isOutside, [&] {
              Value padding = op.getConstantPaddingValue();
              if (op->isAncestor(padding.getParentBlock()->getParentOp()))
                padding = b.clone(*padding.getDefiningOp())->getResult(0);
              return broadcastScalar(b, padding, run.lanes.size());
            });
      });
}

static ComplexExpr computeView(Reader &reader, ViewAsComplexOp op, Run run) {
  int64_t width = run.lanes.size();
  auto isZero = [](const Index &step) { return step.is(0); };
  bool isAlongRow = !run.step.empty() && run.step.back().is(1) &&
                    llvm::all_of(ArrayRef(run.step).drop_back(), isZero);
  run.first.push_back(0);
  run.step.push_back(0);
  if (isAlongRow && reader.isFlat(op.getInput(), 2, /*inWholeRows=*/false)) {
    Run pairs = Run::along(run.first, run.first.size() - 1, 2 * width);
    return deinterleave(reader.read(op.getInput(), pairs).re)
        .map([&](const Expr &part) { return run.lanes.arrange(part); });
  }
  Expr re = reader.read(op.getInput(), run).re;
  run.first.back() = 1;
  return {re, reader.read(op.getInput(), run).re};
}

static ComplexExpr computeView(Reader &reader, ViewAsRealOp op,
                               const Run &run) {
  Run source = run;
  Index part = source.first.pop_back_val();
  Condition keepsPart =
      source.step.pop_back_val() * (run.lanes.size() - 1) == 0;
  return reader.computeIfRegular(op, run, keepsPart, [&] {
    ComplexExpr z = reader.read(op.getInput(), source);
    ImplicitLocOpBuilder &b = reader.kernel.b;
    return ComplexExpr{select(Expr(b, (part == 0).materialize(b)), z.re, z.im),
                       {}};
  });
}

ComplexExpr Reader::compute(Value tensor, const Run &run) {
  return TypeSwitch<Operation *, ComplexExpr>(tensor.getDefiningOp())
      .Case([&](linalg::GenericOp) {
        return computeGeneric(*this, cast<OpResult>(tensor), run);
      })
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
            tensor::ExtractSliceOp, tensor::PadOp, ViewAsComplexOp,
            ViewAsRealOp>(
          [&](auto view) { return computeView(*this, view, run); });
}

bool Reader::isFlat(Value tensor, int64_t count, bool inWholeRows,
                    bool isRoot) {
  if (count <= 1)
    return true;
  if (Port *port = redirected.lookup(tensor))
    return port->getMemory() != port || port->isFlat(count, inWholeRows);
  if (!isRoot && getMemory(tensor))
    return true;
  if (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    return isFlat(cast.getSource(), count, inWholeRows);
  auto generic = tensor.getDefiningOp<linalg::GenericOp>();
  if (!generic)
    return false;
  int64_t first = generic.getNumLoops() - count;
  for (auto index : generic.getBody()->getOps<linalg::IndexOp>())
    if (static_cast<int64_t>(index.getDim()) >= first)
      return false;
  AffineMap identity = kernel.b.getMultiDimIdentityMap(generic.getNumLoops());
  return llvm::all_of(generic->getOpOperands(), [&](OpOperand &operand) {
    ArrayRef<AffineExpr> results =
        generic.getMatchingIndexingMap(&operand).getResults();
    auto ignoresRow = [&](AffineExpr expr) {
      return llvm::none_of(llvm::seq(first, first + count), [&](int64_t dim) {
        return expr.isFunctionOfDim(dim);
      });
    };
    return !generic.payloadUsesValueFromOperand(&operand) ||
           llvm::all_of(results, ignoresRow) ||
           (inWholeRows &&
            llvm::all_of(results,
                         [&](AffineExpr expr) {
                           return ignoresRow(expr) ||
                                  expr == identity.getResults().back();
                         })) ||
           (results.take_back(count) ==
                identity.getResults().take_back(count) &&
            llvm::all_of(results.drop_back(count), ignoresRow) &&
            isFlat(operand.get(), count, inWholeRows));
  });
}

void Reader::prefetch(Value tensor, ArrayRef<Index> position) {
  if (redirected.lookup(tensor))
    return;
  if (Memory *memory = getMemory(tensor))
    return memory->prefetch(position, /*isWrite=*/false);
  if (auto generic = tensor.getDefiningOp<linalg::GenericOp>())
    for (OpOperand *operand : generic.getDpsInputOperands())
      if (generic.getMatchingIndexingMap(operand).isIdentity())
        prefetch(operand->get(), position);
}

void Epilogue::write(const Run &run, const ComplexExpr &values) {
  if (produced == result)
    return destination.write(run, values);
  pending = values;
  pendingRun = run;
  reader.redirect(produced, this);
  destination.write(run, reader.compute(result, run));
  reader.redirect(produced, nullptr);
}

ComplexExpr Epilogue::read(const Run &run) {
  if (run.lanes.size() == pendingRun.lanes.size())
    return pending;
  // An op that cannot take the run whole asks for one element at a time.
  Index element;
  for (auto [here, first] : llvm::zip_equal(run.first, pendingRun.first))
    element = element + (here - first);
  return pending.map([&](const Expr &part) {
    return pickVariable(pendingRun.lanes.restore(part), element);
  });
}

bool Epilogue::isFlat(int64_t count, bool inWholeRows) {
  reader.redirect(produced, this);
  bool isFlat = produced == result ||
                reader.isFlat(result, count, inWholeRows, /*isRoot=*/true);
  reader.redirect(produced, nullptr);
  return isFlat && destination.isFlat(count, inWholeRows);
}
