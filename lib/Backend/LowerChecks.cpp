//===- LowerChecks.cpp - Return an error code where an assert fails -------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "qfft/Pipelines/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_LOWERCHECKSPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static LogicalResult lower(cf::AssertOp check) {
  auto function = dyn_cast<func::FuncOp>(check->getParentOp());
  if (!function || function.getNumResults() != 1 ||
      !function.getResultTypes().front().isSignlessInteger(32))
    return check.emitOpError("cannot return an error code from inside '")
           << check->getParentOp()->getName() << "'";
  ImplicitLocOpBuilder b(check.getLoc(), check);
  Block *before = check->getBlock();
  Block *after = before->splitBlock(check);
  Block *failed = b.createBlock(&function.getBody(), function.end());
  func::ReturnOp::create(
      b, Value(arith::ConstantIntOp::create(
             b, b.getI32Type(), static_cast<int>(Status::CheckFailed))));
  b.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(b, check.getArg(), after, failed);
  check.erase();
  return success();
}

namespace {

struct LowerChecks final : qfft::impl::LowerChecksPassBase<LowerChecks> {
  void runOnOperation() override {
    SmallVector<cf::AssertOp> checks;
    getOperation().walk([&](cf::AssertOp check) { checks.push_back(check); });
    // From the last back, each split moves the fewest ops.
    for (cf::AssertOp check : llvm::reverse(checks))
      if (failed(lower(check)))
        return signalPassFailure();
  }
};

} // namespace
