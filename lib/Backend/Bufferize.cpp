//===- Bufferize.cpp - Turn tensors into buffers --------------------------===//

#include "Calls.h"
#include "Loops.h"
#include "OneShot.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "qfft/Pipelines/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::bufferization;

/// Upstream's own error names no op.
static LogicalResult checkBufferizable(Operation *root) {
  SymbolTableCollection tables;
  WalkResult walk = root->walk([&](Operation *op) -> WalkResult {
    if (auto call = dyn_cast<func::CallOp>(op);
        call && failed(qfft::checkExternalCall(call, tables)))
      return failure();
    if (isa<BufferizableOpInterface, tensor::EmptyOp>(op) ||
        !hasTensorSemantics(op))
      return success();
    return op->emitOpError("has no lowering on tensors in the qfft pipeline");
  });
  return failure(walk.wasInterrupted());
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
    if (failed(qfft::liftBranchLoops(module, /*all=*/false)) ||
        failed(checkBufferizable(module)))
      return signalPassFailure();
    for (auto function : module.getOps<func::FuncOp>())
      for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setArgAttr(i, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(&getContext(), false));
    qfft::prepareForOneShot(module);
    if (failed(bufferize(module)))
      return signalPassFailure();
    qfft::serializeAllocatingLoops(module);
    // The kernels' regions have done their work, and may be inlined.
    module.walk([](scf::ExecuteRegionOp kernel) { kernel.setNoInline(false); });
  }
};

} // namespace
