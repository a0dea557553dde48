//===- LowerForKernels.cpp - Leave only the ops that kernels take ---------===//

#include "Fusion.h"
#include "IR/Kernels/Plans.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Layouts.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

template <typename OpTy>
static bool hasBlockedLayout(OpTy op) {
  return op.getGeometry().hasBlockedLayout();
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

namespace {

struct NameKeeper final : RewriterBase::Listener {
  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, ValueRange values) override {
    if (!isQFFTOp(op))
      return;
    auto older = names.find(op);
    OperationName name = older == names.end() ? op->getName() : older->second;
    for (Value value : values) {
      if (auto cast = value.getDefiningOp<tensor::CastOp>())
        value = cast.getSource();
      if (Operation *lowered = value.getDefiningOp())
        names.try_emplace(lowered, name);
    }
  }
  void notifyOperationErased(Operation *op) override { names.erase(op); }

  SourceNames names;
};

} // namespace

static bool needsLowering(Operation *op) {
  return isQFFTOp(op) && !isa<KernelOp>(op) &&
         !isa<KernelOp>(op->getParentOp()) && !mayJoinKernel(op);
}

/// A tensor that only lends its shape, or is one number, need not be stored.
static void dropUnreadOperands(linalg::GenericOp op) {
  if (isa<KernelOp>(op->getParentOp()) || !mayJoinKernel(op))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value tensor = operand.get();
    if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)) &&
                                 splat.getElementType().isSignlessIntOrFloat())
      op.getMatchingBlockArgument(&operand).replaceAllUsesWith(
          arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>()));
    if (!isa<TensorType>(tensor.getType()) ||
        tensor.getDefiningOp<tensor::EmptyOp>() ||
        (isHostOp(op) && op.isDpsInit(&operand)) ||
        op.payloadUsesValueFromOperand(&operand))
      continue;
    SmallVector<Value> sizes =
        tensor::createDynamicDimValues(b, b.getLoc(), tensor);
    operand.set(tensor::EmptyOp::create(b, tensorType(tensor), sizes));
  }
}

FailureOr<SourceNames> qfft::lowerForKernels(Operation *root) {
  NameKeeper keeper;
  RewritePatternSet elementwise(root->getContext()),
      portable(root->getContext());
  populateElementwiseToLinalgPatterns(elementwise);
  addLowering(elementwise, unblock<Conv2DOp>, hasBlockedLayout);
  addLowering(elementwise, unblock<QnnConv2DOp>, hasBlockedLayout);
  addLowering(elementwise, unblock<Conv2DTransposeOp>, hasBlockedLayout);
  addLowering(elementwise, unblock<QnnConv2DTransposeOp>, hasBlockedLayout);
  if (failed(rewriteOps(root, std::move(elementwise), needsLowering, &keeper)))
    return failure();
  populateQFFTToLinalgPatterns(portable);
  auto fallsBack = [](Operation *op) {
    if (!needsLowering(op))
      return false;
    warnOfIgnoredPlan(op);
    remarkMissed(op, "fallback",
                 op->getName().getStringRef() +
                     " has no tuned kernel for these sizes, and takes the "
                     "portable lowering");
    op->removeAttr(kFusedAttr);
    return true;
  };
  if (failed(rewriteOps(root, std::move(portable), fallsBack, &keeper)))
    return failure();
  root->walk(dropUnreadOperands);
  eraseUnusedOps(root);
  return std::move(keeper.names);
}
