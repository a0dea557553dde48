//===- Pass.cpp - Lower qfft ops to linalg on tensors ---------------------===//

#include "IR/Kernels/Schedule.h"
#include "Lowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CONVERTQFFTTOLINALGPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

void qfft::populateElementwiseToLinalgPatterns(RewritePatternSet &patterns) {
  populateDecomposePatterns(patterns);
  populateQuantizationLowerings(patterns);
  populateRangeLowerings(patterns);
  populateScaleLowerings(patterns);
  populateMovementLowerings(patterns);
  populateVolumeLowerings(patterns);
}

void qfft::populateQFFTToLinalgPatterns(RewritePatternSet &patterns) {
  populateElementwiseToLinalgPatterns(patterns);
  populateViewLowerings(patterns);
  populateFourierLowerings(patterns);
  populateConvolutionLowerings(patterns);
}

namespace {

struct ConvertQFFTToLinalg final
    : qfft::impl::ConvertQFFTToLinalgPassBase<ConvertQFFTToLinalg> {
  void runOnOperation() override {
    inlineKernels(getOperation());
    RewritePatternSet patterns(&getContext());
    populateQFFTToLinalgPatterns(patterns);
    if (failed(rewriteOps(getOperation(), std::move(patterns))))
      return signalPassFailure();
    // A tool that lacks the dialect must be able to read the result.
    getOperation().walk([](Operation *op) {
      op->removeAttr(kFusedAttr);
      op->removeAttr(kPlanAttr);
    });
    if (!keepTarget)
      getOperation()->removeAttr(kTargetAttr);
  }
  using Base::Base;
};

} // namespace
