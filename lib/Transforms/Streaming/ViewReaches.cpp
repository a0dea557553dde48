//===- ViewReaches.cpp - How the tensor dialect's ops read along time -----===//

#include "Reaches.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using Values = SmallVector<Value>;
using List = SmallVector<Reach>;

static Shape mapSizes(Rows &rows, ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector<3>(sizes, [&](OpFoldResult size) {
    auto value = dyn_cast<Value>(size);
    return Index(rows.b, value ? rows.mapping.lookupOrDefault(value) : size);
  });
}

static RankedTensorType getRowsType(const Rows &rows) {
  return withAnyLength(rows.result.getType(), rows.axis);
}

/// The axis of the larger tensor for `axis` of the smaller.
static int64_t skipDropped(const llvm::SmallBitVector &dropped, int64_t axis) {
  int64_t whole = dropped.find_first_unset();
  while (axis-- > 0)
    whole = dropped.find_next_unset(whole);
  return whole;
}

/// How many elements of a group of axes follow each row of `axis`, if only axes
/// of size 1 come before it.
static std::optional<int64_t>
countInner(RankedTensorType type, ArrayRef<int64_t> group, int64_t axis) {
  int64_t count = 1;
  for (int64_t other : group) {
    if (other != axis &&
        (other < axis ? type.getDimSize(other) != 1 : type.isDynamicDim(other)))
      return std::nullopt;
    count *= other > axis ? type.getDimSize(other) : 1;
  }
  return count > 0 ? std::optional(count) : std::nullopt;
}

static llvm::Error refuseReshape() {
  return createStringError(
      "it mixes time with an axis that comes before it or "
      "is dynamic, so its rows are not in the order of time");
}

namespace {

struct EmptyReaches : ReachModel<EmptyReaches, tensor::EmptyOp> {
  Reaches getReaches(Operation *, OpResult, int64_t) const { return List(); }
  Values buildRows(Operation *op, Rows &rows) const {
    Shape shape = mapSizes(rows, cast<tensor::EmptyOp>(op).getMixedSizes());
    shape[rows.axis] = rows.count;
    return {makeEmpty(rows.b, elementType(rows.result), shape)};
  }
};

struct CastReaches : ReachModel<CastReaches, tensor::CastOp> {
  Reaches getReaches(Operation *op, OpResult, int64_t axis) const {
    if (!isa<RankedTensorType>(op->getOperand(0).getType()))
      return createStringError("its operand has no rank");
    return List{{op->getOperand(0), axis}};
  }
  Values buildRows(Operation *, Rows &rows) const {
    Value taken = rows.take(qfft::getReaches(rows)[0], rows.first, rows.count);
    return {castIfNeeded(rows.b, taken, getRowsType(rows))};
  }
};

struct SliceReaches : ReachModel<SliceReaches, tensor::ExtractSliceOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::ExtractSliceOp>(operation);
    int64_t source = skipDropped(op.getDroppedDims(), axis);
    int64_t stride = op.getStaticStrides()[source];
    if (stride < 1)
      return createStringError("its step along time is dynamic or goes back");
    Reach reach{op.getSource(), source, false, stride};
    if (op.isDynamicOffset(source))
      reach.position = op.getDynamicOffset(source);
    else
      reach.first = reach.last = op.getStaticOffset(source);
    return List{reach};
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<tensor::ExtractSliceOp>(operation);
    Reach reach = qfft::getReaches(rows).front();
    Shape offsets = mapSizes(rows, op.getMixedOffsets()),
          sizes = mapSizes(rows, op.getMixedSizes());
    Index begin =
        std::exchange(offsets[reach.axis], 0) + rows.first * reach.stride;
    Index span = rows.count * reach.stride - (reach.stride - 1);
    Value taken =
        rows.take(reach, begin, reach.stride == 1 ? span : max(span, 0));
    SmallVector<OpFoldResult> begins = foldAll(rows.b, offsets),
                              counts = foldAll(rows.b, sizes);
    counts[reach.axis] = rows.count.materialize(rows.b);
    return {tensor::ExtractSliceOp::create(
        rows.b, getRowsType(rows), taken, begins, counts,
        foldAll(rows.b, mapSizes(rows, op.getMixedStrides())))};
  }
};

struct InsertReaches : ReachModel<InsertReaches, tensor::InsertSliceOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::InsertSliceOp>(operation);
    llvm::SmallBitVector dropped = op.getDroppedDims();
    if (dropped[axis] || op.getStaticOffsets()[axis] != 0 ||
        op.getStaticStrides()[axis] != 1)
      return createStringError("it writes at a fixed place in time");
    dropped.resize(axis);
    return List{{op.getSource(), axis - static_cast<int64_t>(dropped.count())},
                {op.getDest(), axis}};
  }

  Values buildRows(Operation *, Rows &rows) const {
    auto copy = cast<tensor::InsertSliceOp>(cloneOnSameRows(rows));
    SmallVector<OpFoldResult> sizes = copy.getMixedSizes();
    sizes[rows.axis] = rows.count.materialize(rows.b);
    return {tensor::InsertSliceOp::create(
        rows.b, copy.getSource(), copy.getDest(), copy.getMixedOffsets(), sizes,
        copy.getMixedStrides())};
  }
};

struct PadReaches : ReachModel<PadReaches, tensor::PadOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::PadOp>(operation);
    int64_t before = op.getStaticLow()[axis];
    if (ShapedType::isDynamic(before) || !op.getConstantPaddingValue())
      return createStringError("its padding before the signal is dynamic, or "
                               "varies with the position");
    return List{{op.getSource(), axis, !op.getPaddedDims()[axis], 1, 1, -before,
                 -before}};
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<tensor::PadOp>(operation);
    Reach reach = qfft::getReaches(rows).front();
    Value padding = op.getConstantPaddingValue();
    padding = padding.getParentBlock()->getParentOp() == op
                  ? rows.b.clone(*padding.getDefiningOp())->getResult(0)
                  : rows.mapping.lookupOrDefault(padding);
    Value taken = reach.isSame
                      ? rows.take(reach, rows.first, rows.count)
                      : rows.takePadded(reach, rows.first + reach.first,
                                        rows.count, padding);
    Shape low = mapSizes(rows, op.getMixedLowPad()),
          high = mapSizes(rows, op.getMixedHighPad());
    low[rows.axis] = high[rows.axis] = 0;
    SmallVector<OpFoldResult> lows = foldAll(rows.b, low),
                              highs = foldAll(rows.b, high);
    return {rows.b.createOrFold<tensor::PadOp>(Type(), taken, lows, highs,
                                               padding)};
  }
};

struct ConcatReaches : ReachModel<ConcatReaches, tensor::ConcatOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::ConcatOp>(operation);
    bool isAlongTime = static_cast<int64_t>(op.getDim()) == axis;
    List reaches;
    int64_t before = 0;
    for (Value part : op.getInputs())
      if (!isAlongTime || tensorType(part).isDynamicDim(axis))
        reaches.push_back({part, axis, !isAlongTime, 1, 1, -before, -before});
      else
        before += tensorType(part).getDimSize(axis);
    if (isAlongTime && reaches.size() != 1)
      return createStringError(
          "it puts one signal after another, so it needs all of the first");
    return reaches;
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    Reach reach = qfft::getReaches(rows).front();
    if (reach.isSame) {
      Value joined = cloneOnSameRows(rows)->getResult(0);
      joined.setType(getRowsType(rows));
      return {joined};
    }
    Values pieces;
    Index begin = rows.first, left = rows.count;
    for (Value part : operation->getOperands()) {
      bool isSignal = part == reach.tensor;
      Index length = isSignal ? rows.countKnown(part)
                              : tensorType(part).getDimSize(rows.axis);
      Index size = min(max(length - begin, 0), left);
      pieces.push_back(isSignal ? rows.take(reach, begin, size)
                                : slice(rows.b, rows.mapping.lookup(part),
                                        rows.axis, min(begin, length), size));
      begin = max(begin - length, 0);
      left = left - size;
    }
    return {tensor::ConcatOp::create(rows.b, rows.axis, pieces)};
  }
};

struct ExpandReaches : ReachModel<ExpandReaches, tensor::ExpandShapeOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::ExpandShapeOp>(operation);
    for (auto [source, group] : llvm::enumerate(op.getReassociationIndices()))
      if (llvm::is_contained(group, axis))
        if (std::optional<int64_t> inner =
                countInner(op.getResultType(), group, axis))
          return List{{op.getSrc(), static_cast<int64_t>(source), *inner == 1,
                       *inner, 1, 0, *inner - 1}};
    return refuseReshape();
  }

  Values buildRows(Operation *operation, Rows &rows) const {
    auto op = cast<tensor::ExpandShapeOp>(operation);
    Reach reach = qfft::getReaches(rows).front();
    Value taken =
        rows.take(reach, rows.first * reach.stride, rows.count * reach.stride);
    SmallVector<OpFoldResult> sizes =
        foldAll(rows.b, mapSizes(rows, op.getMixedOutputShape()));
    sizes[rows.axis] = rows.count.materialize(rows.b);
    return {tensor::ExpandShapeOp::create(rows.b, getRowsType(rows), taken,
                                          op.getReassociationIndices(), sizes)};
  }
};

struct CollapseReaches : ReachModel<CollapseReaches, tensor::CollapseShapeOp> {
  Reaches getReaches(Operation *operation, OpResult, int64_t axis) const {
    auto op = cast<tensor::CollapseShapeOp>(operation);
    RankedTensorType type = op.getSrcType();
    ReassociationIndices group = op.getReassociationIndices()[axis];
    int64_t source = *llvm::max_element(group, [&](int64_t a, int64_t b) {
      return static_cast<uint64_t>(type.getDimSize(a)) <
             static_cast<uint64_t>(type.getDimSize(b));
    });
    if (std::optional<int64_t> inner = countInner(type, group, source))
      return List{{op.getSrc(), source, *inner == 1, 1, *inner}};
    return refuseReshape();
  }

  /// Whole rows of the source become final together, but a reader may want a
  /// part of one.
  Values buildRows(Operation *operation, Rows &rows) const {
    Reach reach = qfft::getReaches(rows).front();
    Index begin = rows.first / reach.repeats,
          skipped = rows.first % reach.repeats;
    Value taken =
        rows.take(reach, begin, ceilDiv(skipped + rows.count, reach.repeats));
    Value flat = tensor::CollapseShapeOp::create(
        rows.b, taken,
        cast<tensor::CollapseShapeOp>(operation).getReassociationIndices());
    return {reach.isSame ? flat
                         : slice(rows.b, flat, rows.axis, skipped, rows.count)};
  }
};

} // namespace

void qfft::registerViewReaches(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, tensor::TensorDialect *) {
    tensor::CastOp::attachInterface<CastReaches>(*context);
    tensor::CollapseShapeOp::attachInterface<CollapseReaches>(*context);
    tensor::ConcatOp::attachInterface<ConcatReaches>(*context);
    tensor::EmptyOp::attachInterface<EmptyReaches>(*context);
    tensor::ExpandShapeOp::attachInterface<ExpandReaches>(*context);
    tensor::ExtractSliceOp::attachInterface<SliceReaches>(*context);
    tensor::InsertSliceOp::attachInterface<InsertReaches>(*context);
    tensor::PadOp::attachInterface<PadReaches>(*context);
  });
}
