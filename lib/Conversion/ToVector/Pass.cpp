//===- Pass.cpp - Lower qfft ops to tuned kernels -------------------------===//

#include "Chain.h"
#include "Emitters.h"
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
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQFFTTOVECTORPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// Once the portable lowering has taken the rest, these ops have tuned kernels.
static bool hasKernel(Operation *op) {
  return isQFFTOp(op) && !isReadable(op) && !isa<OverlapAddOp>(op);
}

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

/// The fused transform or convolution that `tensor` follows from element by
/// element, if there is one.
static Operation *findAnchor(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (hasKernel(op))
    return op;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || generic->getNumResults() != 1 || !isReadable(generic))
    return nullptr;
  for (Value input : generic.getInputs()) {
    Operation *producer = input.getDefiningOp();
    if (!producer || !producer->hasAttr(kFusedAttr) ||
        producer->getBlock() != op->getBlock())
      continue;
    bool isAligned = llvm::all_of(input.getUses(), [&](OpOperand &use) {
      return isa<tensor::DimOp>(use.getOwner()) ||
             (use.getOwner() == op &&
              generic.getMatchingIndexingMap(&use).isIdentity());
    });
    if (Operation *anchor = isAligned ? findAnchor(input) : nullptr)
      return anchor;
  }
  return nullptr;
}

static LogicalResult emitAnchor(Reader &reader, Operation *anchor, Port &out) {
  Kernel &kernel = reader.kernel;
  auto conv = ConvolutionDescription::get(anchor, kernel.target);
  if (!conv)
    return emitTransformChain(reader, anchor, out);
  FailureOr<ConvolutionPlan> plan =
      getConvolutionPlan(anchor, *conv, kernel.target);
  Input in(reader, conv->data);
  if (succeeded(plan))
    emitConvolution(kernel, *conv, *plan, elementType(anchor->getResult(0)), in,
                    out);
  return plan;
}

/// Emits the kernel that stores `result`, and returns the stored tensor.
static FailureOr<Value> materialize(OpResult result, const Target &target) {
  Kernel kernel(result.getOwner(), target);
  Reader reader(kernel);
  Shape shape = kernel.shapeOf(result);
  Memory memory(kernel, kernel.allocateResult(tensorType(result), shape),
                elementType(result), shape);

  // A view is the same bytes, so its source may write them.
  Value tensor = result;
  if (Operation *view = result.getOwner();
      isa<ViewAsComplexOp, ViewAsRealOp>(view)) {
    Operation *source = view->getOperand(0).getDefiningOp();
    if (source && source->hasAttr(kFusedAttr) &&
        (hasKernel(source) || isReadable(source))) {
      tensor = view->getOperand(0);
      memory = isa<ViewAsRealOp>(view) ? memory.viewAsComplex()
                                       : memory.viewAsReal();
    }
  }

  if (Operation *anchor = findAnchor(tensor)) {
    Epilogue epilogue(reader, anchor->getResult(0), tensor, memory);
    if (failed(emitAnchor(reader, anchor, epilogue)))
      return failure();
  } else if (failed(emitElementwiseChain(reader, tensor, memory))) {
    return failure();
  }
  return kernel.finish();
}

/// Whether a kernel should store the results of `op`, if they are needed.
static bool isRoot(Operation *op) {
  if (hasKernel(op) || isa<OverlapAddOp>(op))
    return true;
  if (!isReadable(op))
    return false;
  // A slice or a reshape of memory is no work.
  Value source = op->getOperand(0);
  while (isa_and_nonnull<tensor::ExtractSliceOp>(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  return isa<linalg::GenericOp, tensor::PadOp, ViewAsComplexOp, ViewAsRealOp>(
             op) ||
         (isa<tensor::ExtractSliceOp>(op) &&
          (isComputed(source) ||
           (source.getDefiningOp<OverlapAddOp>() &&
            source.getDefiningOp()->hasAttr(kFusedAttr))));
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
        FailureOr<Value> stored = materialize(result, target);
        if (failed(stored))
          return failure();
        result.replaceUsesWithIf(*stored, [](OpOperand &use) {
          return !isa<tensor::DimOp>(use.getOwner());
        });
      }
      if (llvm::none_of(op->getResults(), isNeeded) && isMemoryEffectFree(op))
        unneeded.insert(op);
    }
    return success();
  }
};

} // namespace
