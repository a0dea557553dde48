//===- FuseQuantized.cpp - Float convolutions between quantizers ----------===//
//
// quantize(relu(conv(dequantize(x), dequantize(w), bias)))
//   -> requantize(qnn_conv(x, w, round(bias / (sx * sw))))
//
// Before any other op, the sums go back to floats:
//   conv(dequantize(x), dequantize(w), bias) -> qnn_conv(x, w) * sx * sw + bias
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_FUSEQUANTIZERSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;
using llvm::createStringError;
using llvm::Error;

namespace {

/// An elementwise op that is one `arith` op on a tensor and a constant.
struct BinaryStep {
  static std::optional<BinaryStep> match(Value input) {
    auto linalg = dyn_cast_or_null<linalg::LinalgOp>(getOnlyUser(input));
    if (!linalg || linalg->getNumResults() != 1 ||
        !linalg.isAllParallelLoops() ||
        !linalg.getIndexingMapsArray().back().isIdentity())
      return std::nullopt;
    // An `arith` op on tensors also has its input as its destination.
    auto reads = llvm::make_filter_range(
        linalg->getOpOperands(), [&](OpOperand &operand) {
          return operand.get() == input &&
                 linalg.payloadUsesValueFromOperand(&operand);
        });
    if (!llvm::hasSingleElement(reads))
      return std::nullopt;
    OpOperand &use = *reads.begin();
    Value element = linalg.getMatchingBlockArgument(&use);
    Operation *op =
        linalg.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
    if (!op || op->getNumOperands() != 2 ||
        llvm::count(op->getOperands(), element) != 1 ||
        !linalg.getMatchingIndexingMap(&use).isIdentity())
      return std::nullopt;
    Value other = op->getOperand(op->getOperand(0) == element);
    BinaryStep step{op, linalg->getResult(0), {}, {}};
    auto argument = dyn_cast<BlockArgument>(other);
    if (argument && argument.getOwner() == linalg.getBlock()) {
      OpOperand *operand = linalg.getMatchingOpOperand(argument);
      other = operand->get();
      for (AffineExpr expr :
           linalg.getMatchingIndexingMap(operand).getResults())
        if (!isa<AffineConstantExpr>(expr))
          step.follows.push_back(expr);
    }
    if (FloatAttr scalar; matchPattern(other, m_Constant(&scalar)))
      step.constant = Constant::get(DenseElementsAttr::get(
          RankedTensorType::get({}, scalar.getType()), Attribute(scalar)));
    else
      step.constant = Constant::get(other);
    return step.constant ? std::optional(step) : std::nullopt;
  }

  Operation *op;
  Value result;
  std::optional<Constant> constant;
  /// The loops that index the constant.
  SmallVector<AffineExpr> follows;
};

class Fusion {
public:
  explicit Fusion(ConvolutionOpInterface conv)
      : conv(conv), floats(conv->getResult(0)), geometry(conv.getGeometry()),
        data(conv.getData().getDefiningOp<DequantizeOp>()),
        weight(conv.getWeight().getDefiningOp<DequantizeOp>()) {}

  /// Whether both operands are dequantized. Finds the quantizer, if any.
  bool match() {
    if (!data || !weight)
      return false;
    Value value = floats;
    AffineExpr channel =
        getAffineDimExpr(geometry.out.findOuter('C'), conv.getContext());
    std::optional<BinaryStep> step = BinaryStep::match(value);
    if (step && isa<arith::AddFOp>(step->op) &&
        (step->constant->isSplat() || (geometry.out.getBlocking('C') == 1 &&
                                       step->follows == ArrayRef(channel)))) {
      biases.push_back(*step->constant);
      step = BinaryStep::match(value = step->result);
    }
    hasRelu = step && isa<arith::MaximumFOp, arith::MaxNumFOp>(step->op) &&
              step->constant->isSplat() && step->constant->real() == 0;
    quantize = dyn_cast_or_null<QuantizeOp>(
        getOnlyUser(hasRelu ? step->result : value));
    if (quantize && quantize.getInput() != (hasRelu ? step->result : value))
      quantize = nullptr;
    return true;
  }

  /// Says why the rewrite would be unsound, if it would.
  Error check() {
    Type input = elementType(data.getInput());
    if (!(isByte(input) || input.isSignlessInteger(16)) ||
        !isByte(elementType(weight.getInput())))
      return createStringError(
          "the integer op takes i8, ui8 or i16 data and 8-bit weights");
    if (!hasOneElement(data.getScale()) || !hasOneElement(data.getZeroPoint()))
      return createStringError(
          "the data's scales vary on an axis that the sum runs over");
    if (!weight.getInput().getType().hasStaticShape())
      return createStringError("the weight has a dynamic size");
    SmallVector<int64_t> sizes = getStaticShape(
        getLogicalShape(geometry.kernel, Rules({}, {}).shapeOf(weight),
                        geometry.getKernelAxes()));
    std::tie(depth, width) = geometry.getGroupChannels(sizes[0], sizes[1]);
    terms = depth * llvm::product_of(ArrayRef(sizes).drop_front(2));
    if (Error error = checkWeightParameters())
      return error;
    if (!quantize)
      return checkFloatResult();
    if (Error error = checkResult())
      return error;
    return convertBias();
  }

  void rewrite() {
    ImplicitLocOpBuilder b(conv.getLoc(),
                           quantize ? quantize : conv.getOperation());
    Value weightScale = perChannel(b, weight.getScale());
    SmallVector<Value> operands = {
        data.getInput(),     weight.getInput(),
        data.getZeroPoint(), perChannel(b, weight.getZeroPoint()),
        data.getScale(),     weightScale};
    if (!bias.empty())
      operands.push_back(makeConstant(
          b, makeIntegers(RankedTensorType::get(bias.size(), b.getI32Type()),
                          [&](int64_t channel) { return bias[channel]; })));
    Type sumType =
        tensorType(floats).clone(b.getIntegerType(mayOverflowI32() ? 64 : 32));
    StringAttr name =
        b.getStringAttr("qfft.qnn_" + conv->getName().stripDialect());
    Value sums = b.create(b.getLoc(), name, operands, sumType, conv->getAttrs())
                     ->getResult(0);

    if (!quantize)
      return floats.replaceAllUsesWith(scaleBack(b, sums, weightScale));
    SmallVector<Value> bounds(quantize.getBounds());
    // `--qfft-validate` has seen that constant scales are positive.
    bool isPositive = Constant::get(quantize.getScale()).has_value();
    if (hasRelu && isPositive)
      bounds = getReluBounds(b);
    Value sumScale = multiplyScales(b, weightScale, b.getF64Type());
    IntegerAttr axis = quantize.getAxisAttr();
    if (!hasOneElement(sumScale))
      axis = b.getI64IntegerAttr(geometry.out.findOuter('C'));
    Value result = RequantizeOp::create(
        b, quantize.getType(), sums, sumScale, makeScalarTensor(b, 0),
        quantize.getScale(), quantize.getZeroPoint(), bounds, axis,
        Rescale::Float);
    quantize.replaceAllUsesWith(hasRelu && !isPositive ? applyRelu(b, result)
                                                       : result);
  }

private:
  bool isPerTensor(ValueRange parameters) const {
    return llvm::all_of(parameters, hasOneElement);
  }

  char getWeightAxis() {
    return geometry.kernel
        .getDims()[wrapAxis(*weight.getAxis(), rankOf(weight))]
        .axis;
  }

  Error checkWeightParameters() {
    ValueRange parameters = weight->getOperands().drop_front();
    if (isPerTensor(parameters))
      return Error::success();
    // With one input channel in a group, that channel names the group.
    char axis = weight.getAxis() ? getWeightAxis() : 'O';
    bool followsOutput =
        axis == 'O' || (axis == 'I' && depth == 1 && !geometry.isForward());
    if (weight.getBlockSize() || !followsOutput)
      return createStringError(
          "the weight's scales vary on the input-channel axis, or on "
          "another that the sum runs over");
    if (geometry.kernel.getBlocking(axis) != 1 ||
        geometry.out.getBlocking('C') != 1)
      return createStringError("per-channel scales lie on a blocked axis");
    if (!geometry.isForward() && (geometry.groups != 1 || axis == 'I') &&
        !llvm::all_of(parameters,
                      [](Value v) { return Constant::get(v).has_value(); }))
      return createStringError(
          "the per-channel scales of a grouped layer are not constant");
    return Error::success();
  }

  Error checkFloatResult() {
    if (isHalf(elementType(floats)))
      return createStringError("its operands are rounded to half floats");
    if (conv.getBias() && geometry.out.getBlocking('C') != 1)
      return createStringError("the bias lies on a blocked axis");
    return Error::success();
  }

  Value scaleBack(ImplicitLocOpBuilder &b, Value sums, Value weightScale) {
    Type type = elementType(floats);
    SmallVector<Operand> operands = {sums};
    for (Value parameter :
         {multiplyScales(b, weightScale, type), conv.getBias()})
      if (parameter)
        operands.push_back(Operand::parameter(parameter, rankOf(sums),
                                              geometry.out.findOuter('C')));
    return mapElements(b, type, getShape(b, sums), operands,
                       [&](ArrayRef<Expr> values) -> Value {
                         Expr scaled = values[0].to(type) * values[1].to(type);
                         return values.size() == 3 ? scaled + values[2]
                                                   : scaled;
                       });
  }

  Error checkResult() {
    if (!isStorage(elementType(quantize)))
      return createStringError(
          "the integer op gives no 4-bit or float8 result");
    bool isWhole = isPerTensor({quantize.getScale(), quantize.getZeroPoint()});
    if (!isWhole && (quantize.getBlockSize() || !quantize.getAxis() ||
                     wrapAxis(*quantize.getAxis(), rankOf(floats)) !=
                         geometry.out.findOuter('C')))
      return createStringError(
          "the result's scales vary on another axis than its channels");
    if (quantize.getRounding() != Rounding::HalfEven)
      return createStringError("float rescaling rounds ties to even");
    if (hasRelu && !(getSplatInteger(quantize.getZeroPoint()) &&
                     llvm::all_of(quantize.getBounds(), getSplatInteger)))
      return createStringError(
          "a ReLU needs one constant zero point and constant bounds");
    return Error::success();
  }

  /// Where an output channel finds its entry in a parameter of the weight.
  int64_t findEntry(const Constant &parameter, int64_t channel) {
    return parameter.isSplat()      ? 0
           : geometry.isForward()   ? channel
           : getWeightAxis() == 'O' ? channel % width
                                    : channel / width;
  }

  Error convertBias() {
    if (conv.getBias()) {
      std::optional<Constant> constant = Constant::get(conv.getBias());
      if (!constant)
        return createStringError(
            "the bias is not constant, so it may not fit in i32");
      biases.push_back(*constant);
    }
    std::optional<Constant> dataScale = Constant::get(data.getScale());
    std::optional<Constant> weightScale = Constant::get(weight.getScale());
    if (biases.empty())
      return Error::success();
    if (!dataScale || !weightScale)
      return createStringError(
          "the scales are not constant, so the bias may not fit in i32");
    for (int64_t channel : llvm::seq(width * geometry.groups)) {
      double sum = 0;
      for (const Constant &term : biases)
        sum += term.real(channel);
      double steps = std::rint(
          sum / (dataScale->real() *
                 weightScale->real(findEntry(*weightScale, channel))));
      if (!(std::abs(steps) <= INT32_MAX))
        return createStringError(llvm::formatv(
            "the bias of channel {0} would be {1:e2} steps, beyond i32",
            channel, steps));
      bias.push_back(static_cast<int64_t>(steps));
    }
    return Error::success();
  }

  bool mayOverflowI32() {
    auto reach = [](DequantizeOp op) -> double {
      auto [low, high] = storageLimits(elementType(op.getInput()));
      std::optional<int64_t> zero = getSplatInteger(op.getZeroPoint());
      return zero ? std::max(high - *zero, *zero - low) : high - low;
    };
    double largestBias = 0;
    for (int64_t steps : bias)
      largestBias = std::max<double>(largestBias, std::abs(steps));
    double gain = terms * reach(weight);
    if (gain * reach(data) + largestBias > INT32_MAX)
      gain = findLargestGain().value_or(gain);
    return gain * reach(data) + largestBias > INT32_MAX;
  }

  /// The largest sum of the magnitudes of one output channel's weights, or
  /// more.
  std::optional<double> findLargestGain() {
    std::optional<Constant> weights = Constant::get(weight.getInput());
    std::optional<int64_t> zero = getSplatInteger(weight.getZeroPoint());
    if (!weights || !zero || geometry.kernel.isBlocked())
      return std::nullopt;
    ArrayRef<int64_t> shape = weight.getInput().getType().getShape();
    int64_t axis = geometry.kernel.findOuter('O');
    int64_t inner = llvm::product_of(shape.drop_front(axis + 1));
    std::vector<double> gains(shape[axis]);
    for (int64_t i : llvm::seq(weights->size()))
      gains[i / inner % shape[axis]] += std::abs(weights->integer(i) - *zero);
    return *llvm::max_element(gains);
  }

  /// A parameter of the weight, with one value for all or for each channel.
  Value perChannel(ImplicitLocOpBuilder &b, Value parameter) {
    std::optional<Constant> constant = Constant::get(parameter);
    if (!constant || hasOneElement(parameter))
      return parameter;
    return makeConstant(
        b, constant->gather(
               constant->getType().clone(width * geometry.groups),
               [&](int64_t channel) { return findEntry(*constant, channel); }));
  }

  /// A product of constants has the type `folded`.
  Value multiplyScales(ImplicitLocOpBuilder &b, Value weightScale,
                       Type folded) {
    Type type = elementType(weightScale);
    std::optional<Constant> x = Constant::get(data.getScale()),
                            w = Constant::get(weightScale);
    if (x && w)
      return makeConstant(
          b, makeFloats(w->getType().clone(folded),
                        [&](int64_t i) { return x->real() * w->real(i); }));
    return mapElements(
        b, type, getShape(b, weightScale),
        {weightScale, Operand::parameter(data.getScale(), 0, std::nullopt)},
        [&](ArrayRef<Expr> scales) -> Value {
          return scales[0] * scales[1].to(type);
        });
  }

  /// What 0 is quantized to, and the upper bound.
  std::pair<int64_t, int64_t> getReluRange() {
    auto [low, high] = storageLimits(elementType(quantize));
    if (ValueRange bounds = quantize.getBounds(); !bounds.empty()) {
      low = *getSplatInteger(bounds[0]);
      high = *getSplatInteger(bounds[1]);
    }
    int64_t zero = *getSplatInteger(quantize.getZeroPoint());
    return {std::min(std::max(zero, low), high), high};
  }

  SmallVector<Value> getReluBounds(ImplicitLocOpBuilder &b) {
    auto [zero, high] = getReluRange();
    return {makeScalarTensor(b, zero), makeScalarTensor(b, high)};
  }

  /// A negative scale, -0 included, puts the positive values below zero's.
  Value applyRelu(ImplicitLocOpBuilder &b, Value quantized) {
    Type storage = elementType(quantized);
    Operand scale = Operand::parameter(quantize.getScale(), rankOf(quantized),
                                       quantize.getAxis());
    return mapElements(
        b, storage, getShape(b, quantized), {quantized, scale},
        [&](ArrayRef<Expr> values) -> Value {
          Type bits =
              b.getIntegerType(values[1].getType().getIntOrFloatBitWidth());
          Expr q = values[0].to(b.getI32Type());
          Expr zero = q.like(getReluRange().first);
          Expr isNegative = values[1].bitcast(bits) < 0;
          Expr below = min(q, zero);
          return select(isNegative, below, max(q, zero)).to(storage);
        });
  }

  ConvolutionOpInterface conv;
  Value floats;
  ConvolutionGeometry geometry;
  DequantizeOp data, weight;
  QuantizeOp quantize;
  bool hasRelu = false;
  SmallVector<Constant> biases;
  SmallVector<int64_t> bias;
  int64_t depth = 0, width = 0, terms = 0;
};

} // namespace

void qfft::fuseQuantizedConvolutions(Operation *root) {
  SmallVector<ConvolutionOpInterface> convolutions;
  root->walk([&](ConvolutionOpInterface conv) {
    if (isQFFTOp(conv) && !conv.getZeroPoints()[0])
      convolutions.push_back(conv);
  });
  for (ConvolutionOpInterface conv : convolutions) {
    if (Fusion fusion(conv); fusion.match()) {
      if (Error reason = fusion.check()) {
        remarkMissed(conv, "fusion",
                     "the convolution stays in floats: " +
                         toString(std::move(reason)));
      } else {
        remarkDone(conv, "fusion", "the convolution runs in integers");
        fusion.rewrite();
        continue;
      }
    } else if (conv.getWeight().getDefiningOp<DequantizeOp>() ||
               conv.getData().getDefiningOp<DequantizeOp>()) {
      remarkMissed(conv, "fusion",
                   "the convolution stays in floats: only one of its data and "
                   "its weight comes straight from a dequantize");
    }
    // Float weights that are constant can be packed at compile time.
    if (auto weight = conv.getWeight().getDefiningOp<DequantizeOp>())
      if (DenseElementsAttr values = weight.evaluate()) {
        ImplicitLocOpBuilder b(weight.getLoc(), conv);
        conv->setOperand(1, makeConstant(b, values));
      }
  }
  eraseUnusedOps(root);
}

namespace {

struct FuseQuantizers final
    : qfft::impl::FuseQuantizersPassBase<FuseQuantizers> {
  void runOnOperation() override { fuseQuantizedConvolutions(getOperation()); }
};

} // namespace
