//===- Bufferize.cpp - Turn tensors into buffers --------------------------===//

#include "EntrySizes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/Pipelines/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::bufferization;

/// Whether `result` comes from an inner loop that works in `tensor`.
static bool isLoopOver(Value result, Value tensor) {
  auto loop = result.getDefiningOp<scf::ForOp>();
  return loop && loop.getTiedLoopInit(cast<OpResult>(result))->get() == tensor;
}

static Value copy(ImplicitLocOpBuilder &b, Value tensor) {
  return AllocTensorOp::create(b, cast<RankedTensorType>(tensor.getType()),
                               ValueRange(), tensor);
}

/// A loop cannot work in a tensor that it goes on reading.
static void copyInitsInUse(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto readsInLoop = [&](Operation *user) {
    return loop->isProperAncestor(user) && !isa<tensor::DimOp>(user);
  };
  for (OpOperand &init : loop.getInitArgsMutable())
    if (isa<RankedTensorType>(init.get().getType()) &&
        !init.get().getDefiningOp<tensor::EmptyOp>() &&
        llvm::any_of(init.get().getUsers(), readsInLoop))
      init.set(copy(b, init.get()));
}

/// Whether `result` may share memory with a carried tensor other than
/// `carried`.
static bool mayOverlapAnother(Value result, Value carried) {
  while (auto op = result.getDefiningOp<DestinationStyleOpInterface>())
    result = op.getTiedOpOperand(cast<OpResult>(result))->get();
  return result != carried &&
         !isa_and_nonnull<ToTensorOp, tensor::EmptyOp>(result.getDefiningOp());
}

static void requireSameSizes(ImplicitLocOpBuilder &b, Value yielded,
                             Value carried) {
  qfft::Condition agree = true;
  for (auto [after, before] :
       llvm::zip_equal(qfft::getShape(b, yielded), qfft::getShape(b, carried)))
    agree = agree && after == before;
  if (!agree.isTrue())
    cf::AssertOp::create(b, agree.materialize(b), qfft::kCarriedSizeCheck);
}

/// The workspace has one place for each allocation, so a buffer from one turn
/// of a loop cannot live on into the next.
static void yieldInPlace(scf::ForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  ImplicitLocOpBuilder b(yield->getLoc(), yield);
  SmallVector<std::pair<OpOperand *, Value>> copies;
  for (auto [yielded, carried] :
       llvm::zip_equal(yield->getOpOperands(), loop.getRegionIterArgs()))
    if (isa<RankedTensorType>(carried.getType()) && yielded.get() != carried &&
        !isLoopOver(yielded.get(), carried))
      copies.emplace_back(&yielded, carried);
  // As in a swap, one copy could overwrite the source of the next.
  for (auto [yielded, carried] : copies) {
    requireSameSizes(b, yielded->get(), carried);
    if (copies.size() > 1 && mayOverlapAnother(yielded->get(), carried))
      yielded->set(copy(b, yielded->get()));
  }
  for (auto [yielded, carried] : copies)
    yielded->set(MaterializeInDestinationOp::create(b, yielded->get(), carried)
                     .getResult());
}

/// CSE gives all ops of one shape one `tensor.empty`, and the analysis then
/// takes cubic time to tell them apart.
static void unshare(tensor::EmptyOp empty) {
  for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
    Operation *user = empty->getBlock()->findAncestorOpInBlock(*use.getOwner());
    if (user && !empty->hasOneUse())
      use.set(OpBuilder(user).clone(*empty)->getResult(0));
  }
}

namespace {

struct Bufferize final : qfft::impl::BufferizePassBase<Bufferize> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                    tensor::TensorDialect>();
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setArgAttr(i, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(&getContext(), false));
    getOperation().walk(copyInitsInUse);
    getOperation().walk(yieldInPlace);
    getOperation().walk([](tensor::EmptyOp empty) { unshare(empty); });

    OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.setFunctionBoundaryTypeConversion(
        LayoutMapOption::IdentityLayoutMap);
    options.memCpyFn = [](OpBuilder &b, Location loc, Value from, Value to) {
      if (from != to)
        linalg::makeMemRefCopyOp(b, loc, from, to);
      return success();
    };
    BufferizationState state;
    if (failed(runOneShotModuleBufferize(getOperation(), options, state)))
      signalPassFailure();
  }
};

} // namespace
