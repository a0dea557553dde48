//===- MoveViews.cpp - Views out from between ops that could fuse ---------===//

#include "Fusion.h"
#include "Transforms/Raising/Raising.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Planning.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_MOVEVIEWSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// For each group of a reshape that only adds or drops sizes of 1, the axis of
/// `expanded` that it keeps.
static std::optional<SmallVector<unsigned>>
findKeptAxes(RankedTensorType expanded, ArrayRef<ReassociationIndices> groups) {
  SmallVector<unsigned> kept;
  for (ArrayRef<int64_t> group : groups) {
    auto longer = llvm::filter_to_vector(
        group, [&](int64_t axis) { return expanded.getDimSize(axis) != 1; });
    if (longer.size() > 1)
      return std::nullopt;
    kept.push_back(longer.empty() ? group.front() : longer.front());
  }
  return kept;
}

/// The same quantize or dequantize, of `input` with its further axes.
template <typename OpTy>
static Value cloneExpanded(ImplicitLocOpBuilder &b, OpTy op, Value input,
                           ArrayRef<unsigned> kept) {
  auto clone = cast<OpTy>(b.clone(*op));
  clone.getInputMutable().assign(input);
  clone.getResult().setType(tensorType(input).clone(elementType(op)));
  if (std::optional<int64_t> axis = op.getAxis())
    clone.setAxis(kept[wrapAxis(*axis, kept.size())]);
  return clone;
}

/// The same elementwise op, on the source of `narrow`.
static Value cloneExpanded(ImplicitLocOpBuilder &b, linalg::GenericOp op,
                           tensor::CollapseShapeOp narrow,
                           ArrayRef<unsigned> kept) {
  Value input = narrow.getSrc();
  int64_t rank = rankOf(input);
  AffineMap identity = b.getMultiDimIdentityMap(rank);
  AffineMap dropping =
      AffineMap::getMultiDimMapWithTargets(rank, kept, b.getContext());
  Value empty = makeEmpty(b, elementType(op.getResult(0)), getShape(b, input));
  auto clone = cast<linalg::GenericOp>(b.clone(*op));
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [operand, map] : llvm::zip_equal(clone->getOpOperands(), maps)) {
    Value expanded = clone.isDpsInit(&operand) ? empty : nullptr;
    // Both sides of a residual sum come from layers.
    auto collapse = operand.get().getDefiningOp<tensor::CollapseShapeOp>();
    if (!expanded && collapse && map.isIdentity() &&
        collapse.getSrcType().getShape() == tensorType(input).getShape() &&
        collapse.getReassociation() == narrow.getReassociation())
      expanded = collapse.getSrc();
    map = expanded ? identity : map.compose(dropping);
    if (expanded)
      operand.set(expanded);
  }
  clone.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  clone.setIteratorTypesAttr(b.getArrayAttr(
      SmallVector<Attribute>(rank, op.getIteratorTypes().getValue().front())));
  clone.getResult(0).setType(empty.getType());
  return clone.getResult(0);
}

static bool mapsElementsOf(linalg::GenericOp op, Value tensor) {
  return op.getNumResults() == 1 && op.getNumLoops() > 0 &&
         op.hasPureTensorSemantics() && op.isAllParallelLoops() &&
         !op.hasIndexSemantics() &&
         !op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)) &&
         tensorType(op.getResult(0)).getShape() ==
             tensorType(tensor).getShape() &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
           return (operand.get() != tensor && !op.isDpsInit(&operand)) ||
                  op.getMatchingIndexingMap(&operand).isIdentity();
         });
}

template <typename OpTy>
static OpTy getUnblocked(Operation *op) {
  auto typed = dyn_cast_or_null<OpTy>(op);
  return typed && !typed.getBlockSize() ? typed : nullptr;
}

/// conv(expand(dequantize(x))) -> conv(dequantize(expand(x)))
static void hoistExpansion(OpOperand &operand) {
  auto expand = operand.get().getDefiningOp<tensor::ExpandShapeOp>();
  if (!expand)
    return;
  auto dequantize = getUnblocked<DequantizeOp>(expand.getSrc().getDefiningOp());
  auto kept =
      findKeptAxes(expand.getResultType(), expand.getReassociationIndices());
  if (!dequantize || !kept ||
      dequantize.getInput().getType().getShape() !=
          dequantize.getType().getShape())
    return;
  ImplicitLocOpBuilder b(dequantize.getLoc(), expand);
  Value input = b.createOrFold<tensor::ExpandShapeOp>(
      expand.getResultType().clone(elementType(dequantize.getInput())),
      dequantize.getInput(), expand.getReassociationIndices(),
      expand.getMixedOutputShape());
  operand.set(cloneExpanded(b, dequantize, input, *kept));
}

/// Whether `op` only moves the elements of its first operand, or adds zeros.
static bool movesElements(Operation *op) {
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return pad.getConstantPaddingValue() &&
           matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat());
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return copiesInput(generic) &&
           generic.getIndexingMapsArray().back().isPermutation() &&
           isa<TensorType>(op->getOperand(0).getType()) &&
           llvm::hasSingleElement(*generic.getBody());
  return isView(op) && !isQFFTOp(op) &&
         isa<RankedTensorType>(op->getResult(0).getType());
}

/// The same movement of `integers`, among which `zero` stands for 0.
static Value cloneMovement(ImplicitLocOpBuilder &b, Operation *op,
                           Value integers, int64_t zero) {
  Type storage = elementType(integers);
  RankedTensorType type = tensorType(op->getResult(0)).clone(storage);
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return tensor::PadOp::create(b, type, integers, pad.getMixedLowPad(),
                                 pad.getMixedHighPad(),
                                 Expr(b, b.getI32Type(), zero).to(storage));
  auto generic = dyn_cast<linalg::GenericOp>(op);
  Value empty;
  if (generic)
    empty = makeEmpty(b, storage, getShape(b, generic.getOutputs().front()));
  Operation *clone = b.clone(*op);
  clone->setOperand(0, integers);
  clone->getResult(0).setType(type);
  if (generic) {
    clone->setOperand(1, empty);
    clone->getResult(0).setType(empty.getType());
    for (BlockArgument element : clone->getRegion(0).getArguments())
      element.setType(storage);
  }
  return clone->getResult(0);
}

/// move(dequantize(x)) -> dequantize(move(x)), with one scale for all of `x`.
static void hoistMovements(OpOperand &operand, int64_t depth = 0) {
  constexpr int64_t kMostMovements = 8;
  Operation *op = operand.get().getDefiningOp();
  if (!op || depth == kMostMovements || !movesElements(op))
    return;
  hoistMovements(op->getOpOperand(0), depth + 1);
  auto dequantize = op->getOperand(0).getDefiningOp<DequantizeOp>();
  if (!dequantize || dequantize.getAxis() ||
      dequantize.getInput().getType().getShape() !=
          dequantize.getType().getShape())
    return hoistExpansion(operand);
  std::optional<int64_t> zero = getSplatInteger(dequantize.getZeroPoint());
  if (!zero && isa<tensor::PadOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value moved = cloneMovement(b, op, dequantize.getInput(), zero.value_or(0));
  auto clone = cast<DequantizeOp>(b.clone(*dequantize));
  clone.getInputMutable().assign(moved);
  clone.getResult().setType(tensorType(op->getResult(0)));
  operand.set(clone);
}

/// Lets an op that has already passed the collapse of another operand read the
/// source of this one too.
static void skipCollapse(linalg::GenericOp op, tensor::CollapseShapeOp collapse,
                         ArrayRef<unsigned> kept) {
  int64_t rank = rankOf(collapse.getSrc());
  if (op.getNumLoops() != rank ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      cast<ShapedType>(op.getOutputs().back().getType()).getShape() !=
          collapse.getSrcType().getShape())
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (OpOperand *input : op.getDpsInputOperands())
    if (AffineMap &map = maps[input->getOperandNumber()];
        input->get() == collapse && map == AffineMap::getMultiDimMapWithTargets(
                                               rank, kept, op.getContext())) {
      input->set(collapse.getSrc());
      map = maps.back();
    }
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
}

/// op(collapse(x)) -> collapse(op(x)). Returns the new op, if there is one.
static Value sinkCollapse(tensor::CollapseShapeOp collapse, Operation *user) {
  auto kept =
      findKeptAxes(collapse.getSrcType(), collapse.getReassociationIndices());
  if (!kept || user->getNumResults() != 1)
    return {};
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(user);
      expand && expand.getType() == collapse.getSrcType() &&
      findKeptAxes(expand.getResultType(), expand.getReassociationIndices()) ==
          kept)
    expand.replaceAllUsesWith(collapse.getSrc());
  ImplicitLocOpBuilder b(user->getLoc(), user);
  Value source = collapse.getSrc(), narrow = collapse, result;
  if (auto generic = dyn_cast<linalg::GenericOp>(user)) {
    if (mapsElementsOf(generic, narrow))
      result = cloneExpanded(b, generic, collapse, *kept);
    else
      skipCollapse(generic, collapse, *kept);
  } else if (llvm::count(user->getOperands(), narrow) == 1 &&
             user->getOperand(0) == narrow) {
    if (auto quantize = getUnblocked<QuantizeOp>(user))
      result = cloneExpanded(b, quantize, source, *kept);
    else if (auto dequantize = getUnblocked<DequantizeOp>(user))
      result = cloneExpanded(b, dequantize, source, *kept);
  }
  if (!result)
    return {};
  Value collapsed = tensor::CollapseShapeOp::create(
      b, result, collapse.getReassociationIndices());
  user->getResult(0).replaceAllUsesWith(
      castIfNeeded(b, collapsed, user->getResult(0).getType()));
  user->erase();
  return result;
}

static void sinkCollapses(Value convolved) {
  SmallVector<Value> pending = {convolved};
  SmallVector<tensor::CollapseShapeOp> collapses;
  while (!pending.empty()) {
    for (Operation *next : llvm::to_vector(pending.pop_back_val().getUsers()))
      if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(next))
        collapses.push_back(collapse);
    for (tensor::CollapseShapeOp collapse : std::exchange(collapses, {}))
      for (Operation *user :
           SetVector<Operation *>(collapse->user_begin(), collapse->user_end()))
        if (Value result = sinkCollapse(collapse, user))
          pending.push_back(result);
  }
}

/// slice(fft(x)) -> fft(slice(x)), where the slice takes whole transforms.
static void hoistSlice(Operation *op, const FftDescription &fft) {
  auto slice =
      dyn_cast_or_null<tensor::ExtractSliceOp>(getOnlyUser(op->getResult(0)));
  if (!slice || slice->getBlock() != op->getBlock() ||
      slice.getType().getRank() != rankOf(fft.input))
    return;
  SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
  for (int64_t axis : fft.axes) {
    int64_t length = tensorType(fft.input).getDimSize(axis);
    if (ShapedType::isDynamic(length) || slice.isDynamicSize(axis) ||
        slice.getStaticSize(axis) != slice.getSourceType().getDimSize(axis) ||
        slice.getStaticOffsets()[axis] != 0 ||
        slice.getStaticStrides()[axis] != 1)
      return;
    sizes[axis] = getAsIndexOpFoldResult(op->getContext(), length);
  }
  ImplicitLocOpBuilder b(op->getLoc(), slice);
  Value rows = tensor::ExtractSliceOp::create(
      b, fft.input, slice.getMixedOffsets(), sizes, slice.getMixedStrides());
  Operation *clone = b.clone(*op);
  clone->setOperand(0, rows);
  clone->getResult(0).setType(slice.getType());
  slice.replaceAllUsesWith(clone->getResult(0));
}

void qfft::moveViews(Operation *root) {
  SmallVector<Operation *> leaders;
  root->walk([&](Operation *op) {
    if (isConvolution(op) || FftDescription::get(op))
      leaders.push_back(op);
  });
  for (Operation *op : leaders) {
    if (std::optional<FftDescription> fft = FftDescription::get(op))
      hoistSlice(op, *fft);
    else
      sinkCollapses(op->getResult(0));
  }
  for (Operation *op : llvm::make_filter_range(leaders, isConvolution))
    for (OpOperand &operand : op->getOpOperands().take_front(2))
      hoistMovements(operand);
  eraseUnusedOps(root);
}

namespace {

struct MoveViews final : qfft::impl::MoveViewsPassBase<MoveViews> {
  void runOnOperation() override { moveViews(getOperation()); }
};

} // namespace
