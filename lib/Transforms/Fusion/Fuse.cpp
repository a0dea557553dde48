//===- Fuse.cpp - Decide which tensors are never stored -------------------===//

#include "Fusion.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_FUSEPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// A kernel emits its fused ops at each of its loads and stores. This many of
/// them keep the code small.
static constexpr int64_t kMostFusedOps = 24;

/// A chain of transforms is one loop, and LLVM is slow on a very long one.
static constexpr int64_t kMostChainedKernels = 8;

static bool isHeavy(Operation *op) {
  return isTransform(op) || isConvolution(op);
}

/// Whether each element of the result is computed on its own.
static bool isPointwise(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic.hasPureTensorSemantics() && generic->getNumResults() > 0 &&
           generic.getNumReductionLoops() == 0;
  return isElementwise(op) || isa<LayoutTransformOp, FftShiftOp, IfftShiftOp,
                                  FrameOp, OverlapAddOp, tensor::PadOp>(op);
}

/// Whether computing the result twice beats storing it.
static bool isCheap(Operation *op) {
  return !isa<OverlapAddOp, QuantizeOp, RequantizeFixedOp>(op) &&
         !op->walk([](Operation *inner) {
              bool isSlow =
                  isa<arith::DivFOp>(inner) ||
                  isa_and_nonnull<math::MathDialect>(inner->getDialect());
              return isSlow ? WalkResult::interrupt() : WalkResult::advance();
            }).wasInterrupted();
}

/// A shift emits its producers again for the run that wraps around.
static int64_t getWeight(Operation *op) {
  return isa<FftShiftOp, IfftShiftOp>(op) ? 4 : 1;
}

namespace {

/// The one op that reads a tensor, and how.
struct Consumer {
  Operation *op = nullptr;
  /// At how many places its code reads the tensor.
  int64_t reads = 0;
  /// Whether it reads many elements more than once.
  bool repeats = false;
};

} // namespace

/// Weights and broadcast parameters are read many times, so they stay stored.
static bool takesFusedOperand(Operation *user, OpOperand &use) {
  if (use.getOperandNumber() == 0)
    return isPointwise(user) || isHeavy(user) || isView(user);
  return isPointwise(user) && tensorType(use.get()).getShape() ==
                                  tensorType(user->getOperand(0)).getShape();
}

static std::optional<Consumer> findConsumer(Value tensor) {
  Consumer consumer;
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    if (isa<tensor::DimOp>(user))
      continue;
    bool repeats = false;
    if (isa<tensor::ExtractOp>(user)) {
      user = user->getParentOp();
      repeats = !isa<linalg::GenericOp>(user) || !isPointwise(user) ||
                rankOf(user->getResult(0)) > rankOf(tensor);
    } else if (auto generic = dyn_cast<linalg::GenericOp>(user)) {
      // The envelope of an `istft` is cheaper to repeat for each signal of a
      // batch than to store.
      bool isEnvelope = tensor.getDefiningOp<OverlapAddOp>() &&
                        rankOf(tensor) == 1 &&
                        tensor.getDefiningOp()
                            ->getOperand(0)
                            .getDefiningOp<linalg::GenericOp>();
      repeats =
          !isPointwise(user) ||
          !(isEnvelope || generic.getMatchingIndexingMap(&use).isPermutation());
    } else if (auto frame = dyn_cast<FrameOp>(user)) {
      repeats = frame.getHop() < frame.getFrameLength();
    } else if (!takesFusedOperand(user, use)) {
      return std::nullopt;
    }
    if ((consumer.op && consumer.op != user) ||
        user->getBlock() != tensor.getParentBlock() ||
        (repeats && !isa<FrameOp>(user)))
      return std::nullopt;
    consumer = {user, consumer.reads + 1, repeats};
  }
  if (!consumer.op)
    return std::nullopt;
  if (isView(consumer.op)) {
    std::optional<Consumer> reader = findConsumer(consumer.op->getResult(0));
    // A reshape is never stored, so each of its readers would compute the op.
    bool canBeStored =
        isa<tensor::ExtractSliceOp, ViewAsComplexOp, ViewAsRealOp>(consumer.op);
    return reader || !canBeStored ? reader : consumer;
  }
  if (auto overlap = dyn_cast<OverlapAddOp>(consumer.op)) {
    int64_t length = tensorType(tensor).getShape().back();
    consumer.reads =
        llvm::divideCeil(std::max<int64_t>(length, 1), overlap.getHop());
  }
  return consumer;
}

namespace {

struct Fuse final : qfft::impl::FusePassBase<Fuse> {
  void runOnOperation() override {
    moveViews(getOperation());
    fuseQuantizedConvolutions(getOperation());
    // How many ops are emitted wherever each op is.
    DenseMap<Operation *, int64_t> sizes;
    DenseSet<Operation *> costly;
    // How many transforms and convolutions are fused into each op.
    DenseMap<Operation *, int64_t> kernels;
    getOperation().walk([&](Operation *op) {
      if (op->getNumResults() != 1 || !(isPointwise(op) || isHeavy(op)))
        return;
      std::optional<Consumer> consumer = findConsumer(op->getResult(0));
      if (!consumer)
        return;
      bool isCostly = costly.contains(op) || isHeavy(op) || !isCheap(op);
      int64_t size = isHeavy(op) || isa<OverlapAddOp>(op)
                         ? 0
                         : consumer->reads * (sizes[op] + getWeight(op));
      int64_t chained = kernels[op] + isHeavy(op);
      if ((consumer->repeats && isCostly) ||
          kernels[consumer->op] + chained >= kMostChainedKernels ||
          sizes[consumer->op] + size > kMostFusedOps)
        return;
      sizes[consumer->op] += size;
      kernels[consumer->op] += chained;
      if (isCostly)
        costly.insert(consumer->op);
      op->setAttr(kFusedAttr, UnitAttr::get(&getContext()));
      remarkDone(op, "fusion",
                 op->getName().getStringRef() + " is fused with " +
                     consumer->op->getName().getStringRef());
    });
  }
};

} // namespace
