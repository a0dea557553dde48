//===- ViewWindows.cpp - What views, paddings and concatenations read ----===//

#include "Windows.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

static Window findWindow(tensor::CastOp op) {
  return {op.getSource(), rankOf(op), 0, Window::Fit::Same};
}

static Window findWindow(ViewAsRealOp op) {
  return {op.getInput(), rankOf(op.getInput()), {}, Window::Fit::Parts};
}

static Window findWindow(ViewAsComplexOp op) {
  return {op.getInput(), rankOf(op), {}};
}

static Window findWindow(tensor::ExtractSliceOp op) {
  Window window{op.getSource(), 0, {}};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  ArrayRef<int64_t> offsets = op.getStaticOffsets();
  ArrayRef<int64_t> strides = op.getStaticStrides();
  while (window.leading < rankOf(op) && !dropped[window.leading] &&
         offsets[window.leading] == 0 && strides[window.leading] == 1)
    ++window.leading;
  if (!offsets.empty() && dropped.none() && strides.back() == 1 &&
      ShapedType::isStatic(offsets.back()))
    window.shift = offsets.back();
  return window;
}

static Window findWindow(tensor::PadOp op) {
  Window window{op.getSource(), 0, {}};
  ArrayRef<int64_t> low = op.getStaticLow(), high = op.getStaticHigh();
  while (window.leading < rankOf(op) && low[window.leading] == 0 &&
         high[window.leading] == 0)
    ++window.leading;
  if (!low.empty() && ShapedType::isStatic(low.back()))
    window.shift = -low.back();
  // A run across the border is read again, element by element.
  window.places = 2;
  return window;
}

static Window findReshapeWindow(Value source, RankedTensorType expanded,
                                ArrayRef<ReassociationIndices> groups) {
  auto areUnits = [&](ArrayRef<int64_t> axes) {
    return llvm::all_of(
        axes, [&](int64_t axis) { return expanded.getDimSize(axis) == 1; });
  };
  Window window{source, 0, {}};
  for (ArrayRef<int64_t> group : groups) {
    window.leading += areUnits(group.drop_front());
    if (group.size() > 1)
      break;
  }
  if (!groups.empty() && areUnits(ArrayRef(groups.back()).drop_back()))
    window.shift = 0;
  return window;
}

static Window findWindow(tensor::ExpandShapeOp op) {
  return findReshapeWindow(op.getSrc(), op.getResultType(),
                           op.getReassociationIndices());
}

static Window findWindow(tensor::CollapseShapeOp op) {
  return findReshapeWindow(op.getSrc(), op.getSrcType(),
                           op.getReassociationIndices());
}

namespace {

template <typename OpTy>
struct ViewWindows : WindowModel<ViewWindows<OpTy>, OpTy> {
  std::string findObstacle(Operation *op) const {
    for (Value tensor : {op->getOperand(0), Value(op->getResult(0))})
      if (StringRef obstacle = findTypeObstacle(tensor.getType());
          !obstacle.empty())
        return obstacle.str();
    auto pad = dyn_cast<tensor::PadOp>(op);
    return pad && !pad.getConstantPaddingValue()
               ? "its padding varies with the position"
               : "";
  }
  SmallVector<Window> getWindows(Operation *op) const {
    return {findWindow(cast<OpTy>(op))};
  }
  bool isView(Operation *op) const { return !isa<tensor::PadOp>(op); }
};

struct ConcatWindows : WindowModel<ConcatWindows, tensor::ConcatOp> {
  std::string findObstacle(Operation *op) const {
    return findTypeObstacle(op->getResult(0).getType()).str();
  }
  SmallVector<Window> getWindows(Operation *op) const {
    int64_t axis = cast<tensor::ConcatOp>(op).getDim();
    return llvm::map_to_vector<1>(op->getOperands(), [&](Value part) {
      Window window{part, axis, {}};
      if (axis + 1 < rankOf(part))
        window.shift = 0;
      return window;
    });
  }
};

} // namespace

template <typename... OpTys>
static void attach(MLIRContext &context) {
  (OpTys::template attachInterface<ViewWindows<OpTys>>(context), ...);
}

void qfft::attachViewWindows(MLIRContext &context) {
  attach<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
         tensor::ExtractSliceOp, tensor::PadOp, ViewAsComplexOp, ViewAsRealOp>(
      context);
  tensor::ConcatOp::attachInterface<ConcatWindows>(context);
}
