//===- Aliases.cpp - Uses of memory that the C ABI rules out --------------===//

#include "Aliases.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

static Operation *findWriter(Value buffer, const BufferViewFlowAnalysis &flow) {
  for (Value alias : flow.resolve(buffer))
    for (Operation *user : alias.getUsers())
      // A prefetch claims to write only so that it is not erased.
      if (!isa<memref::PrefetchOp>(user) &&
          hasEffect<MemoryEffects::Write>(user, alias))
        return user;
  return nullptr;
}

static bool outlivesItsTurn(memref::AllocOp allocation,
                            const BufferViewFlowAnalysis &flow) {
  if (!allocation->getParentOfType<LoopLikeOpInterface>())
    return false;
  return llvm::any_of(flow.resolve(allocation), [&](Value alias) {
    Operation *owner = alias.getParentRegion()->getParentOp();
    return isa<BlockArgument>(alias) && isa<LoopLikeOpInterface>(owner) &&
           &owner->getRegion(0) == alias.getParentRegion() &&
           owner->isAncestor(allocation);
  });
}

LogicalResult qfft::checkAliases(func::FuncOp function) {
  BufferViewFlowAnalysis flow(function);
  for (BlockArgument argument : function.getArguments())
    if (Operation *writer = findWriter(argument, flow))
      return emitError(writer->getLoc(), "this writes to argument ")
             << argument.getArgNumber()
             << ", but the C ABI only reads arguments; return the value";
  WalkResult walk = function.walk([&](Operation *op) -> WalkResult {
    if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      if (Operation *writer = findWriter(global, flow))
        return emitError(writer->getLoc(), "this writes to the global @")
               << global.getName()
               << ", but compiled code is re-entrant; pass the state in and "
                  "return it";
    if (auto allocation = dyn_cast<memref::AllocOp>(op);
        allocation && outlivesItsTurn(allocation, flow))
      return emitError(op->getLoc(),
                       "this buffer lives on into the next turn of its loop; "
                       "allocate it before the loop, or carry a tensor");
    return success();
  });
  return failure(walk.wasInterrupted());
}
