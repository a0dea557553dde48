//===- Pass.cpp - Lower kernels to vector code ----------------------------===//

#include "Emitters.h"
#include "Sharing.h"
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
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQFFTTOVECTORPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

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
