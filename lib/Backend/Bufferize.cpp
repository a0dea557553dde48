//===- Bufferize.cpp - Turn tensors into buffers --------------------------===//

#include "Loops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/Pipelines/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::bufferization;

/// Upstream would update a mutable global in place.
static void copyGlobal(ml_program::GlobalLoadOp load) {
  auto type = dyn_cast<RankedTensorType>(load.getType());
  if (!type)
    return;
  OpBuilder b(load->getNextNode());
  auto copy = AllocTensorOp::create(b, load.getLoc(), type, ValueRange(), load);
  load.getResult().replaceAllUsesExcept(copy, copy);
}

/// Upstream drops the contents of a destination that the body does not read,
/// and takes the result's sizes from the part that is written. Two casts, which
/// fold later, keep it from both.
static void keepUnwrittenElements(linalg::LinalgOp op) {
  for (OpResult result : op->getResults()) {
    OpOperand *destination = op.getDpsInitOperand(result.getResultNumber());
    if (op.getMatchingIndexingMap(destination).isPermutation())
      continue;
    auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBlock());
    Value old = op.getMatchingBlockArgument(destination);
    UnrealizedConversionCastOp::create(b, old.getType(), old);
    b.setInsertionPointAfter(op);
    auto whole = tensor::CastOp::create(b, result.getType(), result);
    result.replaceAllUsesExcept(whole, whole);
  }
}

/// Upstream takes a write from constant zeros to cover its tensor, even with a
/// mask.
static void keepUnwrittenLanes(vector::TransferWriteOp op) {
  Operation *parent = op->getParentOp();
  ImplicitLocOpBuilder b(op.getLoc(),
                         isa<vector::MaskOp>(parent) ? parent : op);
  for (OpOperand &index : op.getIndicesMutable())
    if (isZeroInteger(index.get()))
      index.set(arith::AddIOp::create(b, index.get(), index.get()));
}

/// Upstream's analysis misses that a switch's results may be what it yields.
static void expandSwitch(scf::IndexSwitchOp choice) {
  if (!hasTensorSemantics(choice))
    return;
  ImplicitLocOpBuilder b(choice.getLoc(), choice);
  Region &otherwise = choice.getDefaultRegion();
  for (auto [value, body] :
       llvm::zip_equal(choice.getCases(), choice.getCaseRegions())) {
    Region outer(choice);
    b.createBlock(&outer);
    Value isCase =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, choice.getArg(),
                              arith::ConstantIndexOp::create(b, value));
    auto branch = scf::IfOp::create(b, choice.getResultTypes(), isCase);
    branch.getThenRegion().takeBody(body);
    branch.getElseRegion().takeBody(otherwise);
    scf::YieldOp::create(b, branch.getResults());
    otherwise.takeBody(outer);
  }
  Block &first = otherwise.front();
  Operation *yield = first.getTerminator();
  IRRewriter rewriter(b.getContext());
  rewriter.inlineBlockBefore(&first, choice);
  rewriter.replaceOp(choice, yield->getOperands());
  yield->erase();
}

/// Upstream's own error names no op.
static LogicalResult checkBufferizable(Operation *root) {
  WalkResult walk = root->walk([](Operation *op) -> WalkResult {
    if (isa<BufferizableOpInterface, tensor::EmptyOp>(op) ||
        !hasTensorSemantics(op))
      return success();
    return op->emitOpError("has no lowering on tensors in the qfft pipeline");
  });
  return failure(walk.wasInterrupted());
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

static LogicalResult bufferize(ModuleOp module) {
  OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  options.memCpyFn = [](OpBuilder &b, Location loc, Value from, Value to) {
    if (from != to)
      linalg::makeMemRefCopyOp(b, loc, from, to);
    return success();
  };
  OneShotAnalysisState analysis(module, options);
  if (failed(analyzeModuleOp(module, analysis)))
    return failure();
  SmallVector<qfft::CarriedTensor> carried =
      qfft::findCarriedTensors(module, analysis);
  BufferizationState state;
  if (failed(insertTensorCopies(module, analysis, state)))
    return failure();
  llvm::for_each(carried, qfft::carryInOneBuffer);
  return bufferizeModuleOp(module, options, state);
}

namespace {

struct Bufferize final : qfft::impl::BufferizePassBase<Bufferize> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                    scf::SCFDialect, tensor::TensorDialect, ub::UBDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(qfft::liftBranchLoops(module)) ||
        failed(checkBufferizable(module)))
      return signalPassFailure();
    for (auto function : module.getOps<func::FuncOp>())
      for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setArgAttr(i, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(&getContext(), false));
    module.walk(expandSwitch);
    module.walk(copyGlobal);
    module.walk(keepUnwrittenElements);
    module.walk(keepUnwrittenLanes);
    module.walk([](tensor::EmptyOp empty) { unshare(empty); });
    if (failed(bufferize(module)))
      return signalPassFailure();
    qfft::serializeAllocatingLoops(module);
    // The kernels' regions have done their work, and may be inlined.
    module.walk([](scf::ExecuteRegionOp kernel) { kernel.setNoInline(false); });
  }
};

} // namespace
