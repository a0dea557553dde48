//===- CheckSizes.cpp - Assert the constraints on dynamic sizes -----------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_CHECKSIZESPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

// Upstream's run-time verification of these ops branches, and accepts a linalg
// operand that is too large, so the conditions are stated here.

static Condition sizesAgree(ImplicitLocOpBuilder &b, linalg::LinalgOp op) {
  SmallVector<OpFoldResult> lastIndices;
  SmallVector<Index> trips;
  Condition isEmpty = false, agree = true, inBounds = true;
  for (const Range &range : op.createLoopRanges(b, b.getLoc())) {
    trips.emplace_back(b, range.size);
    lastIndices.push_back((trips.back() - 1).fold(b));
    isEmpty = isEmpty || trips.back() == 0;
  }
  SmallVector<OpFoldResult> firstIndices(trips.size(), b.getIndexAttr(0));
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [expr, size] :
         llvm::zip_equal(map.getResults(), getShape(b, operand.get()))) {
      if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
        agree = agree && size == trips[dim.getPosition()];
        continue;
      }
      for (ArrayRef<OpFoldResult> corner : {firstIndices, lastIndices}) {
        Index position(b, affine::makeComposedFoldedAffineApply(
                              b, b.getLoc(),
                              AffineMap::get(trips.size(), 0, expr), corner));
        inBounds = inBounds && position >= 0 && position < size;
      }
    }
  }
  return agree && (isEmpty || inBounds);
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::CastOp op) {
  Condition agree = true;
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return agree;
  for (auto [size, written] :
       llvm::zip_equal(getShape(b, op.getSource()), tensorType(op).getShape()))
    if (ShapedType::isStatic(written))
      agree = agree && size == written;
  return agree;
}

static Condition sliceFits(ImplicitLocOpBuilder &b,
                           OffsetSizeAndStrideOpInterface op, Value whole) {
  Condition fits = true;
  for (auto [extent, first, count, stride] :
       llvm::zip_equal(getShape(b, whole), op.getMixedOffsets(),
                       op.getMixedSizes(), op.getMixedStrides())) {
    Index begin(b, first), size(b, count);
    Index last = begin + (size - 1) * Index(b, stride);
    fits =
        fits && (size == 0 || (size > 0 && size <= kMaxSize && begin >= 0 &&
                               begin < extent && last >= 0 && last < extent));
  }
  return fits;
}

static Condition sizesAgree(ImplicitLocOpBuilder &b,
                            tensor::ExtractSliceOp op) {
  return sliceFits(b, op, op.getSource());
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::InsertSliceOp op) {
  Condition agree = sliceFits(b, op, op.getDest());
  Shape source = getShape(b, op.getSource());
  const Index *size = source.begin();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, count] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped[dim])
      agree = agree && *size++ == Index(b, count);
  return agree;
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::ExpandShapeOp op) {
  Condition agree = true;
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  for (auto [size, group] : llvm::zip_equal(getShape(b, op.getSrc()),
                                            op.getReassociationIndices())) {
    Index total = 1;
    for (int64_t dim : group) {
      Index factor(b, sizes[dim]);
      total = total * factor;
      agree = agree && factor >= 0 && factor <= kMaxSize && total <= kMaxSize;
    }
    agree = agree && total == size;
  }
  return agree;
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::PadOp op) {
  Condition agree = true;
  for (auto [size, low, high, written] :
       llvm::zip_equal(getShape(b, op.getSource()), op.getMixedLowPad(),
                       op.getMixedHighPad(), op.getResultType().getShape())) {
    Index before(b, low), after(b, high);
    for (const Index &margin : {before, after})
      agree = agree && margin >= 0 && margin <= kMaxSize;
    if (ShapedType::isStatic(written))
      agree = agree && before + size + after == written;
  }
  return agree;
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::ConcatOp op) {
  Condition agree = true;
  Shape first = getShape(b, op.getInputs().front());
  for (Value input : op.getInputs().drop_front())
    for (auto [dim, size] : llvm::enumerate(getShape(b, input)))
      if (dim != op.getDim())
        agree = agree && size == first[dim];
  return agree;
}

/// A check in the body of an elementwise op would keep it from vectors.
static Condition indicesFit(ImplicitLocOpBuilder &b, Operation *op,
                            Value tensor, ValueRange indices) {
  Condition fits = true;
  if (op->getParentOfType<linalg::LinalgOp>() ||
      op->getParentOfType<tensor::GenerateOp>() ||
      op->getParentOfType<tensor::PadOp>())
    return fits;
  for (auto [index, size] : llvm::zip_equal(indices, getShape(b, tensor)))
    fits = fits && Index(b, index) >= 0 && Index(b, index) < size;
  return fits;
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::ExtractOp op) {
  return indicesFit(b, op, op.getTensor(), op.getIndices());
}

static Condition sizesAgree(ImplicitLocOpBuilder &b, tensor::InsertOp op) {
  return indicesFit(b, op, op.getDest(), op.getIndices());
}

static void addChecks(Operation *op) {
  if (isHostOp(op))
    return;
  auto describe = [](Operation *op, StringRef fault) {
    return (op->getName().getStringRef() + ": " + fault).str();
  };
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (isQFFTOp(op) && isa<RuntimeVerifiableOpInterface>(op))
    return cast<RuntimeVerifiableOpInterface>(op).generateRuntimeVerification(
        b, op->getLoc(), describe);
  Condition agree =
      TypeSwitch<Operation *, Condition>(op)
          .Case<linalg::LinalgOp, tensor::CastOp, tensor::ConcatOp,
                tensor::ExpandShapeOp, tensor::ExtractOp,
                tensor::ExtractSliceOp, tensor::InsertOp, tensor::InsertSliceOp,
                tensor::PadOp>([&](auto typed) { return sizesAgree(b, typed); })
          .Default(Condition(true));
  if (!agree.isTrue())
    cf::AssertOp::create(b, agree.materialize(b),
                         describe(op, "the sizes do not agree"));
}

namespace {

struct CheckSizes final : qfft::impl::CheckSizesPassBase<CheckSizes> {
  void runOnOperation() override {
    DenseSet<Operation *> written;
    getOperation().walk([&](cf::AssertOp check) { written.insert(check); });
    for (Operation &op : getOperation().getOps())
      if (!op.hasAttr(kStreamAttr))
        op.walk(addChecks);
    getOperation().walk([&](cf::AssertOp check) {
      if (!written.contains(check))
        check->setAttr(kSizeCheckAttr, UnitAttr::get(&getContext()));
    });
  }
};

} // namespace
