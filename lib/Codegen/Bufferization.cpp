//===- Bufferization.cpp - Kernels under a host's One-Shot Bufferize ------===//
//
// The analysis sees a kernel read its operands and give new tensors. One-Shot
// would then bufferize the body op by op, so the body becomes its vector code
// first, in the one hook that runs between the analysis and the rewriting.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "Emitters.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::qfft;

/// The analysis takes the tensors of a body for buffers, and adds copies.
static void dropCopy(AllocTensorOp copy) {
  IRRewriter rewriter(copy);
  if (copy.getCopy())
    return rewriter.replaceOp(copy, copy.getCopy());
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(copy, copy.getType(),
                                               copy.getDynamicSizes());
}

namespace {

struct KernelModel
    : BufferizableOpInterface::ExternalModel<KernelModel, KernelOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  bool bufferizesToAllocation(Operation *, Value value) const {
    return isa<OpResult>(value);
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(getMemRefTypeWithStaticIdentityLayout(
        cast<TensorType>(value.getType())));
  }

  /// The op itself must stay, since the analysis still knows its results.
  LogicalResult resolveConflicts(Operation *op, RewriterBase &,
                                 const AnalysisState &,
                                 const BufferizationState &) const {
    FailureOr<Target> target = getTarget(op);
    if (failed(target))
      return failure();
    op->walk(dropCopy);
    auto copy = cast<KernelOp>(op->clone());
    Region &region = op->getRegion(0);
    region.dropAllReferences();
    region.getBlocks().clear();
    ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
    b.createBlock(&region);
    YieldOp::create(b, b.insert(copy)->getResults());
    if (failed(emitKernel(copy, *target)))
      return failure();
    eraseUnusedOps(op);
    return success();
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    Block *body = cast<KernelOp>(op).getBody();
    Operation *yield = body->getTerminator();
    rewriter.inlineBlockBefore(body, op);
    rewriter.replaceOp(op, yield->getOperands());
    rewriter.eraseOp(yield);
    return success();
  }
};

} // namespace

void qfft::registerBufferizationExternalModels(DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *context, QFFTDialect *, BufferizationDialect *) {
        KernelOp::attachInterface<KernelModel>(*context);
        DialectRegistry emitted;
        createConvertQFFTToVectorPass()->getDependentDialects(emitted);
        for (StringRef name : emitted.getDialectNames())
          emitted.getDialectAllocator(name)(context);
      });
}
