//===- LowerTosa.cpp - All of TOSA, by qfft and by upstream ---------------===//

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "qfft/Conversion/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;

static OpPassManager buildLowering() {
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addNestedPass<func::FuncOp>(tosa::createTosaInferShapesPass());
  pm.addPass(qfft::createConvertTosaToQFFTPass());
  pm.addPass(createTosaToMLProgram());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createTosaToSCFPass());
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(tosa::createTosaMakeBroadcastablePass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaMakeBroadcastablePass());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
  // The constant shapes, which no lowering erases.
  pm.addPass(qfft::createResolveSizesPass());
  return pm;
}

namespace {

struct LowerTosa final : qfft::impl::LowerTosaPassBase<LowerTosa> {
  void getDependentDialects(DialectRegistry &registry) const override {
    buildLowering().getDependentDialects(registry);
  }

  // Upstream's passes fold whatever they meet, which no other program wants.
  void runOnOperation() override {
    WalkResult search = getOperation().walk([](Operation *op) {
      return isa_and_nonnull<tosa::TosaDialect>(op->getDialect())
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (!search.wasInterrupted())
      return markAllAnalysesPreserved();
    OpPassManager lowering = buildLowering();
    if (failed(runPipeline(lowering, getOperation())))
      signalPassFailure();
  }
};

} // namespace
