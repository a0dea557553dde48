//===- Loops.cpp - Fit loops to buffers -----------------------------------===//

#include "Loops.h"

#include "OneShot.h"
#include "Transforms/Checks/SizeCheck.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/Index.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::qfft;

static bool hasLoop(Region &region, bool needsMemory) {
  if (region.empty() || region.hasOneBlock())
    return false;
  auto takesMemory = [](Block *block) {
    return llvm::any_of(block->getArgumentTypes(),
                        llvm::IsaPred<TensorType, BaseMemRefType>);
  };
  for (auto cycle = llvm::scc_begin(&region); !cycle.isAtEnd(); ++cycle)
    if (cycle.hasCycle() && !isHostOp(cycle->front()->getTerminator()) &&
        (!needsMemory || llvm::any_of(*cycle, takesMemory)))
      return true;
  return false;
}

namespace {

struct Lifting final : ControlFlowToSCFTransformation {
  /// A poison tensor has no buffer.
  Value getUndefValue(Location loc, OpBuilder &b, Type type) override {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !tensor.hasStaticShape())
      return ControlFlowToSCFTransformation::getUndefValue(loc, b, type);
    return tensor::EmptyOp::create(b, loc, tensor, ValueRange());
  }
};

} // namespace

LogicalResult qfft::liftBranchLoops(Operation *root, bool all) {
  WalkResult walk = root->walk([&](Region *region) -> WalkResult {
    if (!hasLoop(*region, /*needsMemory=*/!all))
      return success();
    for (Block &block : llvm::drop_begin(*region))
      for (BlockArgument argument : block.getArguments())
        if (auto tensor = dyn_cast<TensorType>(argument.getType());
            tensor && !tensor.hasStaticShape())
          return emitError(argument.getLoc(),
                           "a loop of branches cannot carry a tensor of "
                           "dynamic size; use scf.for or scf.while");
    Lifting lifting;
    DominanceInfo dominance;
    return LogicalResult(transformCFGToSCF(*region, lifting, dominance));
  });
  return failure(walk.wasInterrupted());
}

SmallVector<CarriedTensor>
qfft::findCarriedTensors(Operation *root,
                         const OneShotAnalysisState &analysis) {
  auto isSameBuffer = [&](Value a, Value b) {
    return isa<TensorType>(a.getType()) && isa<TensorType>(b.getType()) &&
           analysis.areEquivalentBufferizedValues(a, b);
  };
  SmallVector<CarriedTensor> found;
  root->walk([&](scf::ForOp loop) {
    for (BlockArgument argument : loop.getRegionIterArgs()) {
      OpOperand *yielded = loop.getTiedLoopYieldedValue(argument);
      if (isa<TensorType>(argument.getType()) &&
          !isSameBuffer(yielded->get(), argument))
        found.push_back(
            {loop.getTiedLoopInit(argument), yielded,
             analysis.areAliasingBufferizedValues(yielded->get(), argument)});
    }
  });
  // The condition hands on a copy of each tensor that is not updated in place,
  // so nothing overlaps.
  root->walk([&](scf::WhileOp loop) {
    ValueRange passed = loop.getConditionOp().getArgs();
    for (auto [i, argument] : llvm::enumerate(loop.getBeforeArguments())) {
      OpOperand &yielded = loop.getYieldOp()->getOpOperand(i);
      bool staysInPlace =
          i < passed.size() && isSameBuffer(passed[i], argument) &&
          isSameBuffer(yielded.get(), loop.getAfterArguments()[i]);
      if (isa<TensorType>(argument.getType()) && !staysInPlace)
        found.push_back({&loop.getInitsMutable()[i], &yielded, false});
    }
  });
  return found;
}

void qfft::requireSameSizes(ImplicitLocOpBuilder &b, Value yielded,
                            Value buffer) {
  Condition agree = true;
  for (auto [after, before] :
       llvm::zip_equal(getShape(b, yielded), getShape(b, buffer)))
    agree = agree && after == before;
  addSizeCheck(b, agree, "a tensor changes its size from turn to turn");
}

void qfft::carryInOneBuffer(const CarriedTensor &carried) {
  Operation *loop = carried.initial->getOwner();
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  Value buffer = carried.initial->get();
  if (!isa_and_nonnull<AllocTensorOp, tensor::EmptyOp>(
          buffer.getDefiningOp()) ||
      !buffer.hasOneUse())
    buffer = copyTensor(b, buffer);
  carried.initial->set(buffer);

  b.setInsertionPoint(carried.yielded->getOwner());
  Value next = carried.yielded->get();
  requireSameSizes(b, next, buffer);
  MaterializeInDestinationOp::create(
      b, carried.mayOverlap ? copyTensor(b, next) : next, buffer);
  carried.yielded->set(buffer);
}

void qfft::serializeAllocatingLoops(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](Operation *loop) {
    auto forall = dyn_cast<scf::ForallOp>(loop);
    bool hasUncountedThreads =
        forall
            ? !forall.isNormalized() || !forall.getDynamicUpperBound().empty()
            : isa<scf::ParallelOp>(loop) && loop->getNumResults() == 0;
    auto stop = [](memref::AllocOp) { return WalkResult::interrupt(); };
    if (!hasUncountedThreads || !loop->walk(stop).wasInterrupted())
      return;
    remarkMissed(loop, "threads",
                 "this loop runs on one thread, as it needs scratch memory "
                 "and does not count from 0 to a constant");
    rewriter.setInsertionPoint(loop);
    if (forall)
      (void)scf::forallToForLoop(rewriter, forall);
    else
      (void)scf::parallelForToNestedFors(rewriter, cast<scf::ParallelOp>(loop));
  });
}
