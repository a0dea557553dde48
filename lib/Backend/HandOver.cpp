//===- HandOver.cpp - The last stage before a host takes over -------------===//

#include "HostAliases.h"
#include "Loops.h"
#include "OneShot.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_HANDOVERPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// Moves the op of `value`, and those that it needs, in front of `kernel`.
static void hoist(Value value, scf::ExecuteRegionOp kernel) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getParentOp() != kernel)
    return;
  for (Value operand : op->getOperands())
    hoist(operand, kernel);
  op->moveBefore(kernel);
}

/// Upstream frees a buffer after its last use only in the block that allocates
/// it. It takes the whole kernel for one use, so it needs to see no cast
/// inside.
static void allocateResultsInFront(scf::ExecuteRegionOp kernel) {
  for (Value result : kernel.getRegion().front().getTerminator()->getOperands())
    if (auto tensor = result.getDefiningOp<bufferization::ToTensorOp>();
        tensor && tensor.getBuffer().getDefiningOp<memref::AllocOp>())
      hoist(tensor.getBuffer(), kernel);
}

/// Upstream gives each 4-bit element of a buffer a byte, but would pack those
/// of a vector that it loads or stores.
static void accessNibblesAsBytes(Operation *op) {
  auto load = dyn_cast<vector::LoadOp>(op);
  auto store = dyn_cast<vector::StoreOp>(op);
  if (!load && !store)
    return;
  OpOperand &base = load ? load.getBaseMutable() : store.getBaseMutable();
  Type nibble = elementType(base.get());
  if (!nibble.isSignlessInteger(4))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type bytes = cast<MemRefType>(base.get().getType()).clone(b.getI8Type());
  base.set(
      UnrealizedConversionCastOp::create(b, bytes, base.get()).getResult(0));
  if (store)
    return store.getValueToStoreMutable().assign(
        arith::ExtUIOp::create(b, store.getVectorType().clone(b.getI8Type()),
                               store.getValueToStore()));
  VectorType type = load.getVectorType();
  load.getResult().setType(type.clone(b.getI8Type()));
  b.setInsertionPointAfter(op);
  auto narrow = arith::TruncIOp::create(b, type, load);
  load.getResult().replaceAllUsesExcept(narrow, narrow);
}

static bool lacksIntrinsic(Operation *op) {
  using namespace math;
  return isa<AcoshOp, AsinhOp, AtanhOp, CbrtOp, ErfOp, ErfcOp>(op) &&
         !isHostOp(op);
}

namespace {

struct HandOver final : qfft::impl::HandOverPassBase<HandOver> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RewritePatternSet calls(&getContext());
    populateMathToLibmConversionPatterns(calls);
    if (failed(rewriteOps(module, std::move(calls), lacksIntrinsic)) ||
        failed(liftBranchLoops(module, /*all=*/true)))
      return signalPassFailure();
    module.walk<WalkOrder::PreOrder>([](Operation *op) {
      auto kernel = dyn_cast<scf::ExecuteRegionOp>(op);
      auto function = dyn_cast<func::FuncOp>(op);
      bool isKernel = kernel && kernel.getNoInline() && !isHostOp(op);
      if (isKernel)
        allocateResultsInFront(kernel);
      if (isKernel ||
          (function && function.getName().starts_with(kSharedKernelName)))
        op->walk(accessNibblesAsBytes);
    });
    prepareForOneShot(module);
    if (failed(addCopiesForHost(module)))
      return signalPassFailure();
    module.walk([](Operation *op) {
      for (StringRef name : {kForgetAttr, kFusedAttr, kHostAttr, kPlanAttr,
                             kSizeCheckAttr, kStreamAttr, kTargetAttr})
        op->removeDiscardableAttr(name);
    });
  }
};

} // namespace
