//===- Fuse.cpp - Mark the ops that kernels would not store ---------------===//

#include "Fusion.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_FUSEPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

struct Fuse final : qfft::impl::FusePassBase<Fuse> {
  void runOnOperation() override {
    inlineKernels(getOperation());
    moveViews(getOperation());
    fuseQuantizedConvolutions(getOperation());
    // A copy is formed into kernels. Its locations lead back to these ops.
    IRMapping copies;
    OwningOpRef<Operation *> trial = getOperation()->clone(copies);
    for (auto [op, copy] : copies.getOperationMap())
      if (op->getNumResults() == 1 && !isView(op))
        copy->setLoc(OpaqueLoc::get(reinterpret_cast<uintptr_t>(op),
                                    TypeID::get<Operation>(), op->getLoc()));
    if (failed(formKernels(*trial, Candidates::All)))
      return signalPassFailure();
    reportKernels(*trial);

    // Of the ops that one became, the last gives its result.
    DenseMap<Operation *, bool> isFused;
    trial->walk([&](Operation *op) {
      auto origin = dyn_cast<OpaqueLoc>(op->getLoc());
      if (origin && origin.getUnderlyingTypeID() == TypeID::get<Operation>() &&
          isa<WindowOpInterface>(op) && !isView(op))
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        isFused[reinterpret_cast<Operation *>(origin.getUnderlyingLocation())] =
            isa<KernelOp>(op->getParentOp()) &&
            llvm::none_of(op->getUsers(), llvm::IsaPred<YieldOp>);
    });
    for (auto [op, fused] : isFused)
      if (fused)
        op->setAttr(kFusedAttr, UnitAttr::get(&getContext()));
  }
};

} // namespace
