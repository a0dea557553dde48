//===- Pass.cpp - Lower kernels to vector code ----------------------------===//

#include "Sharing.h"
#include "Tiles/Cuts.h"
#include "Transforms/Fusion/Fusion.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQFFTTOVECTORPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// Allocates `result`, to be written as `written`, of which it may be a view.
static Destination allocate(Kernel &kernel, Value result, Value written) {
  Shape shape = kernel.shapeOf(result);
  OpBuilder::InsertionGuard guard = kernel.moveToStart();
  Memory memory(kernel, kernel.allocateResult(tensorType(result), shape),
                elementType(result), shape);
  if (written == result)
    return {written, memory};
  return {written, isAnyComplex(elementType(written)) ? memory.viewAsComplex()
                                                      : memory.viewAsReal()};
}

FailureOr<EmittedKernel> qfft::emitKernel(KernelOp op, const Target &target) {
  SmallVector<Operation *> ops = getTensorOps(op);
  SmallVector<Value> yielded = op.moveBodyOut();
  Schedule schedule = llvm::cantFail(Schedule::get(ops, yielded));
  Kernel kernel(op, target);
  Reader reader(kernel, schedule);
  SmallVector<Destination, 1> results;
  for (auto [result, output] : llvm::zip_equal(yielded, schedule.outputs))
    results.push_back(allocate(kernel, result, output.tensor));
  if (schedule.cut == Cut::Lines)
    emitInLines(reader, schedule, results.front());
  else if (failed(schedule.cut == Cut::None
                      ? emitWhole(reader, schedule, results)
                  : schedule.cut == Cut::Rows
                      ? emitInRowTiles(reader, schedule, results)
                      : emitInHops(reader, schedule, results.front())))
    return failure();
  EmittedKernel emitted = kernel.finish();
  for (auto [result, stored, inner] :
       llvm::zip_equal(op.getResults(), emitted.region.getResults(), yielded)) {
    result.replaceUsesWithIf(inner, [](OpOperand &use) {
      return isa<tensor::DimOp>(use.getOwner());
    });
    result.replaceAllUsesWith(stored);
  }
  op.erase();
  return emitted;
}

namespace {

struct ConvertQFFTToVector final
    : qfft::impl::ConvertQFFTToVectorPassBase<ConvertQFFTToVector> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = getTarget(module);
    if (failed(target) || failed(formKernels(module, Candidates::Marked)))
      return signalPassFailure();
    SmallVector<KernelOp> kernels;
    module.walk([&](KernelOp kernel) { kernels.push_back(kernel); });
    KernelSharing sharing;
    // From the last back, so that each size that is asked of a result goes to
    // the op that can tell it.
    for (KernelOp kernel : llvm::reverse(kernels)) {
      FailureOr<EmittedKernel> emitted = emitKernel(kernel, *target);
      if (failed(emitted))
        return signalPassFailure();
      sharing.add(*emitted);
    }
    sharing.finish();
    eraseUnusedOps(module);
    module.walk([](Operation *op) { op->removeAttr(kFusedAttr); });
  }
};

} // namespace
