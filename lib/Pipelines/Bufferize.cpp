//===- Bufferize.cpp - Turn tensors into buffers --------------------------===//

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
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

/// The workspace has one place for each allocation, so a buffer from one turn
/// of a loop cannot live on into the next.
static void yieldInPlace(scf::ForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  OpBuilder b(yield);
  for (auto [yielded, carried] :
       llvm::zip_equal(yield->getOpOperands(), loop.getRegionIterArgs()))
    if (isa<TensorType>(carried.getType()) &&
        !isLoopOver(yielded.get(), carried))
      yielded.set(MaterializeInDestinationOp::create(b, yield->getLoc(),
                                                     yielded.get(), carried)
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
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setArgAttr(i, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(&getContext(), false));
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
