//===- FinishLLVM.cpp - The last stage before translation -----------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "qfft/IR/Dialect.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/ModuleTarget.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_FINISHLLVMPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

namespace {

struct FinishLLVM final : qfft::impl::FinishLLVMPassBase<FinishLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = getTarget(module);
    if (failed(target) || failed(checkLowered(module)))
      return signalPassFailure();
    Builder b(module);
    module->removeAttr(kTargetAttr);
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    b.getStringAttr(target->triple));
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      if (!target->isWasm())
        function.setTargetCpu(target->cpu);
      function.setTargetFeaturesAttr(
          LLVM::TargetFeaturesAttr::get(b.getContext(), target->features));
      function.setNoUnwind(true);
      if (target->isX86() && target->vectorBytes == 64)
        function.setPreferVectorWidth("512");
    }
  }

  static LogicalResult checkLowered(ModuleOp module) {
    // Casts surround an op that stayed behind, so they are the last suspects.
    Operation *suspect = nullptr;
    module.getBody()->walk([&](Operation *op) {
      StringRef dialect = op->getName().getDialectNamespace();
      if (dialect != "llvm" && dialect != "omp" &&
          (!suspect || isa<UnrealizedConversionCastOp>(suspect)))
        suspect = op;
    });
    if (suspect)
      return suspect->emitOpError("has no lowering in the qfft pipeline");
    return success();
  }
};

} // namespace
