//===- LeaderWindows.cpp - The ops that have loops of their own -----------===//

#include "Windows.h"
#include "qfft/IR/Descriptions.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr const char *kUntuned =
    "it has no tuned kernel for these sizes";

namespace {

template <typename OpTy>
struct TransformWindows : WindowModel<TransformWindows<OpTy>, OpTy> {
  static constexpr Cut kCut = Cut::Rows;

  std::string findObstacle(Operation *op) const {
    return FftDescription::get(op) ? "" : kUntuned;
  }
  SmallVector<Window> getWindows(Operation *op) const {
    SmallVector<int64_t> axes = cast<OpTy>(op).getAxes();
    return {{op->getOperand(0), *llvm::min_element(axes), {}}};
  }
};

template <typename OpTy>
struct ConvolutionWindows : WindowModel<ConvolutionWindows<OpTy>, OpTy> {
  static constexpr Cut kCut = Cut::None;

  std::string findObstacle(Operation *op) const {
    ConvolutionGeometry geometry = cast<OpTy>(op).getGeometry();
    if (geometry.hasBlockedLayout())
      return "it has a blocked layout";
    // Whether there is a kernel does not depend on the machine.
    return ConvolutionDescription::get(op, Target()) ? "" : kUntuned;
  }
  SmallVector<Window> getWindows(Operation *op) const {
    return llvm::map_to_vector<1>(op->getOperands(), [](Value operand) {
      return Window{operand, 0, {}};
    });
  }
};

struct OverlapWindows : WindowModel<OverlapWindows, OverlapAddOp> {
  static constexpr Cut kCut = Cut::Hops;

  static int64_t getLength(OverlapAddOp op) {
    return op.getInput().getType().getShape().back();
  }
  std::string findObstacle(Operation *operation) const {
    constexpr int64_t kMostOverlap = 64;
    auto op = cast<OverlapAddOp>(operation);
    int64_t length = getLength(op);
    return !isHalf(elementType(op)) && ShapedType::isStatic(length) &&
                   op.getHop() <= length && length <= kMostOverlap * op.getHop()
               ? ""
               : kUntuned;
  }
  SmallVector<Window> getWindows(Operation *operation) const {
    auto op = cast<OverlapAddOp>(operation);
    Window window{op.getInput(), rankOf(op) - 1, {}};
    window.places = llvm::divideCeil(getLength(op), op.getHop());
    return {window};
  }
};

} // namespace

template <template <typename> class Model, typename... OpTys>
static void attach(MLIRContext &context) {
  (attachLeader<Model<OpTys>, OpTys>(context), ...);
}

void qfft::attachLeaderWindows(MLIRContext &context) {
  attach<TransformWindows, FftC2COp, FftR2COp, FftC2ROp>(context);
  attach<ConvolutionWindows, Conv2DOp, Conv2DTransposeOp, QnnConv2DOp,
         QnnConv2DTransposeOp>(context);
  attachLeader<OverlapWindows, OverlapAddOp>(context);
}
