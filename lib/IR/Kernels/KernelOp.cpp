//===- KernelOp.cpp - The op that holds fused ops -------------------------===//

#include "Schedule.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/Descriptions.h"

using namespace mlir;
using namespace mlir::qfft;

SmallVector<Operation *> qfft::getTensorOps(KernelOp kernel) {
  SmallVector<Operation *> ops;
  for (Operation &op : kernel.getBody()->without_terminator())
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>) &&
        !isa<tensor::EmptyOp>(op) && !op.hasTrait<OpTrait::ConstantLike>())
      ops.push_back(&op);
  return ops;
}

StringRef qfft::getSourceName(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (generic && generic.getDoc())
    return *generic.getDoc();
  if (generic &&
      llvm::hasSingleElement(generic.getBody()->without_terminator()))
    op = &generic.getBody()->front();
  return op->getName().getStringRef();
}

/// Whether `use` reads no more than the sizes of a tensor, or else a window.
static bool isFollowed(OpOperand &use, ArrayRef<Operation *> ops, Block *body) {
  Operation *reader = body->findAncestorOpInBlock(*use.getOwner());
  return isa<tensor::DimOp, YieldOp>(use.getOwner()) ||
         llvm::is_contained(ops, reader);
}

LogicalResult KernelOp::verifyRegions() {
  Block *body = getBody();
  if (body->getArgumentTypes() != getInputs().getTypes())
    return emitOpError("must have a block argument for each operand");
  if (body->empty() || !isa<YieldOp>(body->back()) ||
      getYielded().getTypes() != getResultTypes() || getOutputs().empty())
    return emitOpError("must yield its results, and have at least one");
  if (getReasons().size() != getNumResults())
    return emitOpError("must have a reason for each result");
  SmallVector<Operation *> ops = getTensorOps(*this);
  if (llvm::Error error = Schedule::get(ops, getYielded()).takeError())
    return emitOpError("cannot be emitted: ") << toString(std::move(error));
  if (!isMemoryEffectFree(*this))
    return emitOpError("must have no side effects");
  for (Operation *op : ops) {
    for (OpOperand &use : op->getUses())
      if (!isFollowed(use, ops, body))
        return use.getOwner()->emitOpError(
            "reads a tensor that its kernel does not store");
    if (isa<LeaderOpInterface>(op) && failed(verifyPlan(op)))
      return failure();
  }
  return success();
}

SmallVector<Value> KernelOp::moveBodyOut() {
  Block *body = getBody();
  for (auto [argument, input] :
       llvm::zip_equal(body->getArguments(), getInputs()))
    argument.replaceAllUsesWith(input);
  SmallVector<Value> yielded(getYielded());
  body->back().erase();
  (*this)->getBlock()->getOperations().splice((*this)->getIterator(),
                                              body->getOperations());
  return yielded;
}

void qfft::inlineKernels(Operation *root) {
  root->walk([](KernelOp kernel) {
    kernel.walk([](linalg::GenericOp generic) { generic.removeDocAttr(); });
    kernel.replaceAllUsesWith(kernel.moveBodyOut());
    kernel.erase();
  });
}
