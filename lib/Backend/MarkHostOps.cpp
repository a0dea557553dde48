//===- MarkHostOps.cpp - Tell a host's ops from qfft's --------------------===//

#include "Elementary.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_MARKHOSTOPSPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static bool isUpstreamElementwise(Operation *op) {
  if (auto linalg = dyn_cast<linalg::LinalgOp>(op))
    return linalg.hasPureTensorSemantics() && linalg.isAllParallelLoops() &&
           !isa<linalg::FillOp>(op);
  return isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         OpTrait::hasElementwiseMappableTraits(op) &&
         isa<RankedTensorType>(op->getResult(0).getType());
}

/// The elementwise ops that could ride on the loads or stores of a qfft op.
static DenseSet<Operation *> findRiders(Operation *root) {
  SmallVector<Operation *> seeds;
  root->walk([&](Operation *op) {
    if (isQFFTOp(op))
      seeds.push_back(op);
  });
  DenseSet<Operation *> riders;
  for (bool isForward : {false, true}) {
    SetVector<Operation *> found(seeds.begin(), seeds.end());
    for (size_t next = 0; next < found.size(); ++next) {
      Operation *op = found[next];
      SmallVector<Operation *> neighbours;
      if (isForward)
        llvm::append_range(neighbours, op->getUsers());
      else
        for (Value operand : op->getOperands())
          neighbours.push_back(operand.getDefiningOp());
      for (Operation *other : neighbours)
        if (other && other->getBlock() == op->getBlock() &&
            (isUpstreamElementwise(other) || isView(other) ||
             isa<tensor::PadOp>(other)))
          found.insert(other);
    }
    riders.insert_range(llvm::make_filter_range(found, isUpstreamElementwise));
  }
  return riders;
}

static LogicalResult generalizeRiders(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet generics(context), reals(context);
  linalg::populateElementwiseToLinalgConversionPatterns(generics);
  linalg::populateLinalgNamedOpsGeneralizationPatterns(generics);
  DenseSet<Operation *> riders = findRiders(root);
  if (failed(rewriteOps(root, std::move(generics), [&](Operation *op) {
        return riders.contains(op) && !isa<linalg::GenericOp>(op);
      })))
    return failure();

  SmallVector<Operation *> bodies;
  riders = findRiders(root);
  root->walk([&](linalg::GenericOp op) {
    if (riders.contains(op))
      bodies.push_back(op);
  });
  llvm::for_each(bodies, expandComplexFunctions);
  ConversionTarget target(*context);
  target.addLegalDialect<arith::ArithDialect, linalg::LinalgDialect,
                         math::MathDialect>();
  target.addLegalOp<complex::CreateOp, complex::ImOp, complex::ReOp>();
  populateComplexToStandardConversionPatterns(reals);
  return applyPartialConversion(bodies, target, std::move(reals));
}

namespace {

struct MarkHostOps final : qfft::impl::MarkHostOpsPassBase<MarkHostOps> {
  void runOnOperation() override {
    if (failed(generalizeRiders(getOperation())))
      return signalPassFailure();
    getOperation().getBody()->walk([&](Operation *op) {
      if (!isQFFTOp(op) && !op->hasTrait<OpTrait::ConstantLike>())
        op->setDiscardableAttr(kHostAttr, UnitAttr::get(&getContext()));
    });
  }
};

} // namespace
