//===- Reader.cpp - Compute fused tensors where they are read -------------===//

#include "Reader.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

bool Reader::isComputed(Value tensor) const {
  return schedule.contains(tensor) && !redirected.lookup(tensor) &&
         !isa<LeaderOpInterface>(tensor.getDefiningOp());
}

SetVector<Value> Reader::findSources(Value tensor) const {
  SetVector<Value> sources;
  sources.insert(tensor);
  for (size_t next = 0; next < sources.size(); ++next)
    if (isComputed(sources[next]))
      for (const Window &window :
           sources[next].getDefiningOp<WindowOpInterface>().getWindows())
        sources.insert(window.tensor);
  return sources;
}

int64_t Reader::findContiguousAxis(Value tensor) const {
  auto generic = tensor.getDefiningOp<linalg::GenericOp>();
  if (generic && isComputed(tensor) && rankOf(tensor) > 1)
    for (OpOperand *input : generic.getDpsInputOperands())
      if (AffineMap map = generic.getMatchingIndexingMap(input);
          map.isPermutation())
        return map.getDimPosition(findContiguousAxis(input->get()));
  return rankOf(tensor) - 1;
}

Memory *Reader::getMemory(Value tensor) {
  if (Port *port = redirected.lookup(tensor))
    return port->getMemory();
  if (!schedule.contains(tensor)) {
    if (!loaded.contains(tensor)) {
      OpBuilder::InsertionGuard guard = kernel.moveToStart();
      loaded[tensor] =
          &memories.emplace_back(kernel, kernel.read(tensor),
                                 elementType(tensor), kernel.shapeOf(tensor));
    }
    return loaded[tensor];
  }
  Operation *op = tensor.getDefiningOp();
  Memory *viewed = isa<ViewAsComplexOp, ViewAsRealOp>(op)
                       ? getMemory(op->getOperand(0))
                       : nullptr;
  if (!viewed)
    return nullptr;
  return &memories.emplace_back(
      isa<ViewAsRealOp>(op) ? viewed->viewAsReal() : viewed->viewAsComplex());
}

ComplexExpr Reader::read(Value tensor, const Run &run) {
  if (Port *port = redirected.lookup(tensor))
    return port->read(run);
  if (Memory *memory = getMemory(tensor))
    return memory->read(run);
  assert(isComputed(tensor) && "a leader is read before it has run");

  // Values that are each used twice would otherwise double the code at each op.
  Block *block = kernel.b.getInsertionBlock();
  for (const Computed &earlier : computed)
    if (earlier.tensor == tensor && earlier.run == run &&
        earlier.block->getParent()->isAncestor(block->getParent()))
      return earlier.values;
  Operation *op = tensor.getDefiningOp();
  Location outer = kernel.b.getLoc();
  kernel.b.setLoc(op->getLoc());
  ++depth;
  ComplexExpr values = isa<linalg::GenericOp>(op)
                           ? computeGeneric(*this, cast<OpResult>(tensor), run)
                           : computeView(*this, op, run);
  kernel.b.setLoc(outer);
  if (--depth == 0)
    computed.clear();
  else
    computed.push_back({tensor, run, block, values});
  return values;
}

bool Reader::isFlat(Value tensor, int64_t count, bool inWholeRows) {
  // Memory and tiles are dense, and what a leader hands on is the whole run.
  if (count <= 1 || !isComputed(tensor))
    return true;
  std::tuple<Value, int64_t, char> question(tensor, count, inWholeRows);
  if (auto known = flatness.find(question); known != flatness.end())
    return known->second;
  Operation *op = tensor.getDefiningOp();
  auto generic = dyn_cast<linalg::GenericOp>(op);
  bool isFlat = generic ? isGenericFlat(*this, generic, count, inWholeRows)
                        : isViewFlat(*this, op, count, inWholeRows);
  return flatness[question] = isFlat;
}

void Reader::prefetch(Value tensor, ArrayRef<Index> position) {
  SmallVector<std::pair<Value, Shape>> pending = {{tensor, Shape(position)}};
  DenseSet<Value> seen;
  while (!pending.empty()) {
    auto [source, at] = pending.pop_back_val();
    if (!seen.insert(source).second)
      continue;
    if (!schedule.contains(source)) {
      getMemory(source)->prefetch(at);
    } else if (auto view = source.getDefiningOp<ViewAsComplexOp>()) {
      at.push_back(0);
      pending.emplace_back(view.getInput(), at);
    } else if (isComputed(source)) {
      SmallVector<Window> windows =
          source.getDefiningOp<WindowOpInterface>().getWindows();
      for (const Window &window : llvm::reverse(windows))
        if (window.fit != Window::Fit::Other)
          pending.emplace_back(window.tensor, Shape(ArrayRef(at).take_front(
                                                  rankOf(window.tensor))));
    }
  }
}
