//===- Pass.cpp - Lower qfft ops to tuned kernels -------------------------===//

#include "Chain.h"
#include "Store.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Layouts.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Planning.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQFFTTOVECTORPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

template <typename OpTy>
static bool hasBlockedLayout(OpTy op) {
  ConvolutionGeometry geometry = op.getGeometry();
  return geometry.data.isBlocked() || geometry.kernel.isBlocked() ||
         geometry.out.isBlocked();
}

/// Moves blocked layouts into transforms that are fused with the convolution.
template <typename OpTy>
static Value unblock(ImplicitLocOpBuilder &b, OpTy op) {
  ConvolutionGeometry geometry = op.getGeometry();
  auto choose = [](const Layout &layout, StringRef plain) {
    return layout.isBlocked() ? Layout::get(plain) : layout;
  };
  Value result = convertLayouts(b, op, choose(geometry.data, "NHWC"),
                                choose(geometry.kernel, "IOHW"),
                                choose(geometry.out, "NHWC"));
  Operation *conv = result.getDefiningOp();
  if (geometry.out.isBlocked())
    conv = conv->getOperand(0).getDefiningOp();
  if (geometry.data.isBlocked())
    if (auto transform = conv->getOperand(0).getDefiningOp<LayoutTransformOp>())
      transform->setAttr(kFusedAttr, b.getUnitAttr());
  return result;
}

/// Whether the sizes of the results can be had without running `op`.
static bool tellsSizes(Operation *op) {
  return isa<ReifyRankedShapedTypeOpInterface>(op) || isReadable(op) ||
         llvm::none_of(op->getResultTypes(), [](Type type) {
           auto tensor = dyn_cast<TensorType>(type);
           return tensor && !tensor.hasStaticShape();
         });
}

namespace {

struct ConvertQFFTToVector final
    : qfft::impl::ConvertQFFTToVectorPassBase<ConvertQFFTToVector> {
  void runOnOperation() override {
    FailureOr<Target> target = getTarget(getOperation());
    if (failed(target) || failed(lowerToLinalg(*target)) ||
        failed(emitKernels(*target)))
      return signalPassFailure();
    eraseUnusedOps(getOperation());
    getOperation().walk([](Operation *op) { op->removeAttr(kFusedAttr); });
  }

  /// Leaves generics, views and the ops that have a tuned kernel.
  LogicalResult lowerToLinalg(const Target &target) {
    RewritePatternSet elementwise(&getContext()), portable(&getContext());
    populateElementwiseToLinalgPatterns(elementwise);
    addLowering(elementwise, unblock<Conv2DTransposeOp>, hasBlockedLayout);
    addLowering(elementwise, unblock<QnnConv2DTransposeOp>, hasBlockedLayout);
    if (failed(rewriteOps(getOperation(), std::move(elementwise),
                          [](Operation *op) {
                            return isQFFTOp(op) && !isChainedOverlapAdd(op);
                          })))
      return failure();
    populateQFFTToLinalgPatterns(portable);
    return rewriteOps(getOperation(), std::move(portable), [&](Operation *op) {
      if (!isQFFTOp(op) || hasTunedKernel(op, target) || isReadable(op) ||
          isChainedOverlapAdd(op))
        return false;
      remarkMissed(op, "fallback",
                   op->getName().getStringRef() +
                       " has no tuned kernel for these sizes, and takes "
                       "the portable lowering");
      op->removeAttr(kFusedAttr);
      return true;
    });
  }

  /// From the last op back, so that an op which its users have absorbed is
  /// known to be unneeded by the time that it is reached.
  LogicalResult emitKernels(const Target &target) {
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
        ops.push_back(op);
      return isa<linalg::LinalgOp>(op) ? WalkResult::skip()
                                       : WalkResult::advance();
    });
    DenseSet<Operation *> unneeded;
    DenseMap<Value, SmallVector<Value>> followers;
    auto isNeeded = [&](Value value) {
      return llvm::any_of(value.getUsers(), [&](Operation *user) {
        return !isa<tensor::DimOp>(user) && !unneeded.contains(user) &&
               !unneeded.contains(user->getParentOp());
      });
    };
    for (Operation *op : llvm::reverse(ops)) {
      for (OpResult result : op->getResults()) {
        if (!isNeeded(result) || !isRoot(op))
          continue;
        // A kernel emits each follower at each of its stores.
        constexpr size_t kMostFollowers = 2;
        if (Value leader = findLeader(op);
            leader && followers[leader].size() < kMostFollowers)
          followers[leader].push_back(result);
        else if (failed(store(result, followers[result], target)))
          return failure();
      }
      if (llvm::none_of(op->getResults(), isNeeded) && isMemoryEffectFree(op) &&
          tellsSizes(op))
        unneeded.insert(op);
    }
    return success();
  }
};

} // namespace
