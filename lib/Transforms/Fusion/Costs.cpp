//===- Costs.cpp - When storing a tensor beats fusing it ------------------===//

#include "Fusion.h"
#include "IR/Kernels/Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

/// Lines under this length are quicker side by side than one by one.
static bool hasShortLines(linalg::ReduceOp op) {
  constexpr int64_t kShortestLine = 8;
  ArrayRef<int64_t> line = tensorType(op->getOperand(0))
                               .getShape()
                               .drop_front(rankOf(op.getResult(0)));
  return ShapedType::isStaticShape(line) &&
         llvm::product_of(line) < kShortestLine;
}

/// Whether `tensor` has one number for each of the first `rank` axes' lines,
/// which follows from a reduction. LLVM computes that once for the line.
static bool isStatistic(Value tensor, int64_t rank, int64_t depth = 0) {
  constexpr int64_t kLongest = 12;
  Operation *op = tensor.getDefiningOp();
  if (auto reduce = dyn_cast_or_null<linalg::ReduceOp>(op))
    return !reduce.getDimensions().empty() && reducesLastAxes(reduce) &&
           !hasShortLines(reduce) && rankOf(tensor) <= rank;
  auto windows = dyn_cast_or_null<WindowOpInterface>(op);
  if (!windows || isa<LeaderOpInterface>(op) || depth == kLongest ||
      !windows.findObstacle().empty())
    return false;
  ArrayRef<int64_t> shape = tensorType(tensor).getShape();
  while (!shape.empty() && shape.back() == 1)
    shape = shape.drop_back();
  return static_cast<int64_t>(shape.size()) <= rank &&
         llvm::any_of(windows.getWindows(), [&](const Window &window) {
           return isStatistic(window.tensor, rank, depth + 1);
         });
}

/// A run across a seam would be read element by element. As a result, each part
/// has a loop of its own.
static bool joinsWithinRows(Value tensor) {
  auto concat = tensor.getDefiningOp<tensor::ConcatOp>();
  return concat && llvm::all_of(concat.getType().getShape().drop_front(
                                    concat.getDim() + 1),
                                [](int64_t size) { return size == 1; });
}

std::string qfft::findExcessCost(const Schedule &schedule) {
  bool mayHaveLines = schedule.outputs.size() == 1 &&
                      llvm::all_of(schedule.stages, [](Schedule::Stage stage) {
                        return stage.op.getCut() == Cut::Lines;
                      });
  if (schedule.cut == Cut::Lines &&
      llvm::any_of(schedule.stages, [](Schedule::Stage stage) {
        return hasShortLines(cast<linalg::ReduceOp>(*stage.op));
      }))
    return "its lines are too short to take one by one";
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
      if (joinsWithinRows(tensor) &&
          (index >= schedule.outputs.size() || !schedule.stages.empty() ||
           tensor != schedule.outputs[index].tensor))
        return "a concatenation along the rows is quickest on its own";
      if (way.reuse == Window::Reuse::Broadcast && !isEnvelope(op) &&
          !(mayHaveLines && isStatistic(tensor, way.leading)))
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
