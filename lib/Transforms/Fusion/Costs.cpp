//===- Costs.cpp - When storing a tensor beats fusing it ------------------===//

#include "Fusion.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// A kernel emits its fused ops at each of its loads and stores. This many of
/// them keep the code small.
static constexpr int64_t kMostFusedOps = 25;

/// A chain of transforms is one loop, and LLVM is slow on a very long one.
static constexpr int64_t kMostTransforms = 8;

/// Whether computing the result a few times beats storing it.
static bool isCheap(Operation *op) {
  constexpr int64_t kMostArithmetic = 16;
  int64_t arithmetic = 0;
  WalkResult walk = op->walk([&](Operation *inner) {
    arithmetic += inner->getNumOperands() > 1 && inner->getNumResults() == 1 &&
                  !inner->getOperand(1).getType().isIndex();
    return isa<arith::DivFOp, LeaderOpInterface>(inner) ||
                   isa_and_nonnull<math::MathDialect>(inner->getDialect())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !walk.wasInterrupted() && arithmetic <= kMostArithmetic;
}

/// The envelope of an `istft` is cheaper to repeat for each signal of a batch
/// than to store.
static bool isEnvelope(Operation *op) {
  return isa<OverlapAddOp>(op) && rankOf(op->getResult(0)) == 1 &&
         op->getOperand(0).getDefiningOp<linalg::GenericOp>();
}

std::string qfft::findExcessCost(const Schedule &schedule) {
  if (llvm::count_if(schedule.stages, [](const Schedule::Stage &stage) {
        return isTransform(stage.op);
      }) > kMostTransforms)
    return "one kernel takes no more transforms";
  int64_t size = 0;
  for (auto [index, trace] : llvm::enumerate(schedule.traces)) {
    // The outputs may all ride on one store.
    if (index >= schedule.outputs.size())
      size = 0;
    for (const auto &[tensor, way] : trace) {
      Operation *op = tensor.getDefiningOp();
      // The mark is the program's own choice.
      if (isView(op) || op->hasAttr(kFusedAttr))
        continue;
      if (way.reuse == Window::Reuse::Broadcast && !isEnvelope(op))
        return "each of its elements is read many times";
      if (way.reuse == Window::Reuse::Overlap && !isCheap(op))
        return "overlapping windows read it, and it is costly to compute again";
      if (!isa<LeaderOpInterface>(op))
        size += way.places;
    }
    if (size > kMostFusedOps)
      return "the code of the kernel that reads it would grow too large";
  }
  return {};
}
