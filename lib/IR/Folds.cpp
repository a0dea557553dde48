//===- Folds.cpp - Folds and canonicalizations that keep every bit --------===//

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

/// A fold that makes a constant bigger stops at this many elements.
static constexpr int64_t kMaxGrownElements = 1 << 16;

/// The operands of `op`, if they are all constant and its result can be.
static std::optional<SmallVector<Constant>>
getConstants(Operation *op, ArrayRef<Attribute> operands) {
  SmallVector<Constant> constants;
  for (Attribute operand : operands) {
    std::optional<Constant> constant = Constant::get(operand);
    if (!constant)
      return std::nullopt;
    constants.push_back(*constant);
  }
  RankedTensorType type = tensorType(op->getResult(0));
  if (!type.hasStaticShape() ||
      (constants[0].isSplat() && constants[0].size() > kMaxGrownElements))
    return std::nullopt;
  return constants;
}

/// `value`, if it can stand for the result of `op`.
static OpFoldResult ifSameType(Operation *op, Value value) {
  return value.getType() == op->getResult(0).getType() ? value : Value();
}

/// Where the element at a flat `position` finds its quantization parameter.
template <typename OpTy>
static int64_t findParameter(OpTy op, const Constant &parameter,
                             int64_t position) {
  if (parameter.isSplat())
    return 0;
  ArrayRef<int64_t> shape = op.getInput().getType().getShape();
  int64_t axis = wrapAxis(*op.getAxis(), shape.size());
  int64_t inner = computeProduct(shape.drop_front(axis + 1));
  int64_t channel = position / inner % shape[axis];
  ShapedType type = parameter.getType();
  if (!op.getBlockSize() ||
      type.getRank() != static_cast<int64_t>(shape.size()))
    return channel;
  int64_t outer = position / inner / shape[axis];
  return (outer * type.getDimSize(axis) + channel / *op.getBlockSize()) *
             inner +
         position % inner;
}

/// Rounds the exact result of one operation on floats to `type`. A double has
/// enough bits for rounding twice to be the same as once.
static double roundTo(Type type, double value) {
  if (type.isF64())
    return value;
  if (type.isF32())
    return static_cast<float>(value);
  APFloat narrow(value);
  bool inexact = false;
  narrow.convert(cast<FloatType>(type).getFloatSemantics(),
                 APFloat::rmNearestTiesToEven, &inexact);
  return narrow.convertToDouble();
}

OpFoldResult QuantizeOp::fold(FoldAdaptor adaptor) {
  auto operands = getConstants(*this, adaptor.getOperands());
  if (!operands || isFloat8(elementType(getResult())))
    return {};
  const Constant &input = (*operands)[0], &scale = (*operands)[1],
                 &zeroPoint = (*operands)[2];
  Type scaleType = elementType(getScale());
  Type type = precisionOf(elementType(getInput()));
  if (scaleType.isF64() && !getReciprocal())
    type = scaleType;
  std::pair<int64_t, int64_t> limits = storageLimits(elementType(getResult()));
  auto bound = [&](int i, int64_t fallback) -> double {
    return getBounds().empty() ? fallback
                               : std::clamp((*operands)[3 + i].integer(),
                                            limits.first, limits.second);
  };
  double low = bound(0, limits.first), high = bound(1, limits.second);
  bool toEven = getRounding() == Rounding::HalfEven;

  return makeIntegers(getType(), [&](int64_t i) {
    double s = scale.real(findParameter(*this, scale, i));
    double z = zeroPoint.integer(findParameter(*this, zeroPoint, i));
    double x = input.real(i);
    double t = roundTo(type, getReciprocal()
                                 ? x * roundTo(type, roundTo(scaleType, 1 / s))
                                 : x / s);
    if (getOffsetFirst() && !std::isnan(t))
      t = roundTo(type, t + roundTo(type, std::exchange(z, 0)));
    double rounded = std::isnan(t) ? 0 : toEven ? std::rint(t) : std::round(t);
    return static_cast<int64_t>(std::min(std::max(rounded + z, low), high));
  });
}

static bool movesElements(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return isa<LayoutTransformOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::ExpandShapeOp>(op) ||
         (structured && op->getNumResults() == 1 &&
          structured.getNumDpsInputs() == 1 &&
          llvm::hasSingleElement(*structured.getBlock()));
}

static bool comesFromIntegers(Value value) {
  Operation *op = value.getDefiningOp();
  return op && (isa<DequantizeOp>(op) ||
                (movesElements(op) && comesFromIntegers(op->getOperand(0))));
}

/// Whether `value` is a factor of a convolution or of a matrix product, which
/// must stay quantized.
static bool feedsConvolution(Value value) {
  return llvm::any_of(value.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<ConvolutionOpInterface>(user))
      return use.getOperandNumber() < 2;
    auto structured = dyn_cast<linalg::LinalgOp>(user);
    if (structured && structured.getNumReductionLoops() > 0)
      return structured.isDpsInput(&use) &&
             llvm::any_of(structured.getDpsInputs(), [&](Value other) {
               return other != use.get() && comesFromIntegers(other);
             });
    return movesElements(user) && feedsConvolution(user->getResult(0));
  });
}

DenseElementsAttr DequantizeOp::evaluate() {
  std::optional<Constant> input = Constant::get(getInput());
  std::optional<Constant> scale = Constant::get(getScale());
  std::optional<Constant> zeroPoint = Constant::get(getZeroPoint());
  if (!input || !scale || !zeroPoint || !getType().hasStaticShape())
    return {};
  Type type = precisionOf(elementType(getResult()));
  return makeFloats(getType(), [&](int64_t i) {
    double q =
        isFloat8(elementType(getInput())) ? input->real(i) : input->integer(i);
    double steps = q - zeroPoint->integer(findParameter(*this, *zeroPoint, i));
    double s = scale->real(findParameter(*this, *scale, i));
    return roundTo(type, roundTo(type, steps) * roundTo(type, s));
  });
}

OpFoldResult DequantizeOp::fold(FoldAdaptor adaptor) {
  if (!getConstants(*this, adaptor.getOperands()) ||
      getType().getNumElements() > kMaxGrownElements ||
      feedsConvolution(getResult()))
    return {};
  return evaluate();
}

/// Folds `scale` and `scale_bias` of real constants.
static OpFoldResult foldScale(Operation *op, ArrayRef<Attribute> attributes,
                              bool viaFloat) {
  auto operands = getConstants(op, attributes);
  RankedTensorType type = tensorType(op->getResult(0));
  Type element = type.getElementType();
  if (!operands || isComplex(element) || (viaFloat && isI32(element)))
    return {};
  auto broadcast = [&](const Constant &operand, int64_t position) {
    int64_t source = 0, stride = 1;
    for (auto [size, full] :
         llvm::zip(llvm::reverse(operand.getType().getShape()),
                   llvm::reverse(type.getShape()))) {
      source += position % full % size * stride;
      position /= full;
      stride *= size;
    }
    return source;
  };
  const Constant &input = (*operands)[0], &scale = (*operands)[1],
                 &bias = operands->back();
  bool hasBias = operands->size() == 3;
  if (isFloat(element))
    return makeFloats(type, [&](int64_t i) {
      double y =
          roundTo(element, input.real(i) * scale.real(broadcast(scale, i)));
      return hasBias ? y + bias.real(broadcast(bias, i)) : y;
    });
  std::pair<int64_t, int64_t> limits = storageLimits(element);
  auto saturate = [&](int64_t value) {
    return std::clamp(value, limits.first, limits.second);
  };
  return makeIntegers(type, [&](int64_t i) {
    int64_t y = saturate(input.integer(i) * scale.integer(broadcast(scale, i)));
    return hasBias ? saturate(y + bias.integer(broadcast(bias, i))) : y;
  });
}

OpFoldResult ScaleOp::fold(FoldAdaptor adaptor) {
  Type factor = elementType(getScale());
  std::optional<Constant> scale = Constant::get(adaptor.getScale());
  // A complex 1 would turn an infinite part into NaN.
  if (scale && scale->isSplat() && !isComplex(factor) &&
      !(getViaFloat() && isI32(factor)) &&
      (isFloat(factor) ? scale->real() == 1 : scale->integer() == 1))
    return ifSameType(*this, getInput());
  return foldScale(*this, adaptor.getOperands(), getViaFloat());
}

OpFoldResult ScaleBiasOp::fold(FoldAdaptor adaptor) {
  return foldScale(*this, adaptor.getOperands(), getViaFloat());
}

/// Folds an op that moves elements. On each axis of the result, position `i`
/// adds `offset(axis, i)` to the flat position in the input.
static OpFoldResult foldMove(Operation *op, Attribute attribute,
                             function_ref<int64_t(int64_t, int64_t)> offset) {
  std::optional<Constant> input = Constant::get(attribute);
  RankedTensorType type = tensorType(op->getResult(0));
  if (!input || !type.hasStaticShape())
    return {};
  return input->gather(type, [&](int64_t position) {
    int64_t source = 0;
    for (int64_t axis = type.getRank() - 1; axis >= 0; --axis) {
      source += offset(axis, position % type.getDimSize(axis));
      position /= type.getDimSize(axis);
    }
    return source;
  });
}

OpFoldResult LayoutTransformOp::fold(FoldAdaptor adaptor) {
  if (getSrcLayout() == getDstLayout())
    return ifSameType(*this, getInput());
  std::optional<Constant> input = Constant::get(adaptor.getInput());
  if (!input || !getType().hasStaticShape())
    return {};
  Layout source = getSrcLayout().getLayout();
  Layout target = getDstLayout().getLayout();
  SmallVector<int64_t> strides = computeStrides(input->getType().getShape());
  ArrayRef<int64_t> shape = getType().getShape();
  return input->gather(getType(), [&](int64_t position) {
    std::array<int64_t, 26> logical = {};
    for (auto [dim, size] :
         llvm::zip(llvm::reverse(target.getDims()), llvm::reverse(shape))) {
      logical[dim.axis - 'A'] += position % size * dim.step;
      position /= size;
    }
    int64_t flat = 0;
    for (auto [dim, stride] : llvm::zip(source.getDims(), strides)) {
      int64_t steps = logical[dim.axis - 'A'] / dim.step;
      flat += (dim.block ? steps % dim.block : steps) * stride;
    }
    return flat;
  });
}

/// transform(transform(x, a, b), b, c) -> transform(x, a, c)
LogicalResult LayoutTransformOp::canonicalize(LayoutTransformOp op,
                                              PatternRewriter &rewriter) {
  auto first = op.getInput().getDefiningOp<LayoutTransformOp>();
  if (!first || first.getDstLayout() != op.getSrcLayout())
    return failure();
  rewriter.replaceOpWithNewOp<LayoutTransformOp>(
      op, op.getType(), first.getInput(), first.getSrcLayout(),
      op.getDstLayout());
  return success();
}

template <typename Inverse, typename OpTy>
static OpFoldResult foldShift(OpTy op, Attribute input, int64_t roundUp) {
  SmallVector<int64_t> axes = op.getAxes();
  if (auto inverse = op.getInput().template getDefiningOp<Inverse>()) {
    SmallVector<int64_t> undone = inverse.getAxes();
    if (std::is_permutation(axes.begin(), axes.end(), undone.begin(),
                            undone.end()))
      return ifSameType(op, inverse.getInput());
  }
  if (axes.empty())
    return ifSameType(op, op.getInput());
  ArrayRef<int64_t> shape = op.getType().getShape();
  return foldMove(op, input, [&](int64_t axis, int64_t i) {
    int64_t n = shape[axis];
    int64_t source =
        llvm::is_contained(axes, axis) ? (i + (n + roundUp) / 2) % n : i;
    return source * computeProduct(shape.drop_front(axis + 1));
  });
}

OpFoldResult FftShiftOp::fold(FoldAdaptor adaptor) {
  return foldShift<IfftShiftOp>(*this, adaptor.getInput(), 1);
}

OpFoldResult IfftShiftOp::fold(FoldAdaptor adaptor) {
  return foldShift<FftShiftOp>(*this, adaptor.getInput(), 0);
}

template <typename Inverse, typename OpTy>
static OpFoldResult foldView(OpTy op, ArrayRef<Attribute> attributes) {
  if (auto inverse = op.getInput().template getDefiningOp<Inverse>())
    return ifSameType(op, inverse.getInput());
  auto operands = getConstants(op, attributes);
  if (!operands)
    return {};
  return DenseElementsAttr::getFromRawBuffer(op.getType(),
                                             operands->front().expand());
}

OpFoldResult ViewAsComplexOp::fold(FoldAdaptor adaptor) {
  return foldView<ViewAsRealOp>(*this, adaptor.getOperands());
}

OpFoldResult ViewAsRealOp::fold(FoldAdaptor adaptor) {
  return foldView<ViewAsComplexOp>(*this, adaptor.getOperands());
}

OpFoldResult FftC2COp::fold(FoldAdaptor) {
  bool isIdentity = llvm::all_of(getAxes(), [&](int64_t axis) {
    return getInput().getType().getDimSize(axis) == 1;
  });
  return isIdentity ? ifSameType(*this, getInput()) : OpFoldResult();
}
