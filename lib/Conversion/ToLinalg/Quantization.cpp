//===- Quantization.cpp - Affine quantization as linalg -------------------===//
//
// Each body is written in the form that vectorizes best, and none can make
// poison, whatever its parameters hold at run time.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "qfft/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::qfft;

Expr qfft::roundToInteger(const Expr &x, Rounding rounding) {
  return rounding == Rounding::HalfEven ? x.apply<math::RoundEvenOp>()
                                        : x.apply<math::RoundOp>();
}

/// A float type that holds every value of `storage`, and of `whole`'s type.
static Expr widenFor(const Expr &whole, Type storage) {
  return isI32(storage) ? whole.to(whole.getBuilder().getF64Type()) : whole;
}

Expr qfft::zeroIfNaN(const Expr &x) {
  return select(isNumber(x), x, x.like(0));
}

Expr qfft::saturateFloat(const Expr &whole, Type storage) {
  auto [low, high] = storageLimits(storage);
  return clamp<double>(widenFor(zeroIfNaN(whole), storage), low, high)
      .to(whole.getBuilder().getI32Type())
      .to(storage);
}

static std::optional<int64_t> getConstant(const Expr &integer) {
  APInt value;
  if (!matchPattern(Value(integer), m_ConstantInt(&value)))
    return std::nullopt;
  return value.getSExtValue();
}

/// For a value that fits. The needless clamp lets x86 narrow by one pack.
static Expr narrow(const Expr &integer, Type storage) {
  auto [low, high] = storageLimits(storage);
  return (isI32(storage) ? integer : clamp<double>(integer, low, high))
      .to(storage);
}

namespace {

/// The last steps of every op here: add a zero point, clamp and narrow.
struct Output {
  /// `values` are the zero point and the bounds, if any.
  Output(ArrayRef<Expr> values, Type storage)
      : storage(storage), zeroPoint(values.front()) {
    auto [least, most] = storageLimits(storage);
    bool hasBounds = values.size() == 3;
    low = hasBounds ? clamp<double>(values[1], least, most)
                    : zeroPoint.like(least);
    high = hasBounds ? clamp<double>(values[2], least, most)
                     : zeroPoint.like(most);
  }

  /// Whether the zero point is a constant far from the ends of a float's or an
  /// i32's exact range.
  bool hasSmallZeroPoint() const {
    std::optional<int64_t> constant = getConstant(zeroPoint);
    return constant && llvm::isInt<20>(*constant);
  }

  Expr fromInteger(const Expr &steps) const {
    Type type = steps.getType();
    Expr sum = steps + zeroPoint.to(type);
    return clamp(sum, low.to(type), high.to(type)).to(storage);
  }

  Expr fromFloat(Expr steps, Rounding rounding, bool mayBeNaN = true) const {
    Type i32 = zeroPoint.getType(), type = steps.getType();
    if (mayBeNaN)
      steps = zeroIfNaN(steps);
    if (hasSmallZeroPoint() && !isI32(storage)) {
      // Clamping first lets one instruction round and convert.
      Expr least = (low - zeroPoint).to(type);
      steps = clamp(steps, least, (high - zeroPoint).to(type));
      // Narrowing first adds the zero point to more lanes at once.
      Expr whole = roundToInteger(steps, rounding).to(i32);
      if (isByte(storage) || isNibble(storage))
        whole = narrow(whole, whole.getBuilder().getI16Type());
      return narrow(whole + zeroPoint.to(whole.getType()), storage);
    }
    Expr whole = widenFor(roundToInteger(steps, rounding), storage);
    type = whole.getType();
    Expr sum = whole + zeroPoint.to(type);
    return narrow(clamp(sum, low.to(type), high.to(type)).to(i32), storage);
  }

  Type storage;
  Expr zeroPoint, low, high;
};

} // namespace

/// An elementwise op on the input of `op`, `parameters` and `bounds`.
template <typename OpTy>
static Value mapParameters(ImplicitLocOpBuilder &b, OpTy op,
                           ArrayRef<Value> parameters, ValueRange bounds,
                           function_ref<Value(ArrayRef<Expr>)> body) {
  Value input = op.getInput();
  std::optional<int64_t> blockSize;
  if constexpr (llvm::is_one_of<OpTy, QuantizeOp, DequantizeOp>())
    blockSize = op.getBlockSize();
  SmallVector<Operand> operands = {input};
  for (Value parameter : parameters)
    operands.push_back(
        Operand::parameter(parameter, rankOf(input), op.getAxis(), blockSize));
  llvm::append_range(operands, bounds);
  return mapElements(b, elementType(op.getResult()), getShape(b, input),
                     operands, body);
}

/// `values` are the zero point and the bounds, if any.
static Expr quantizeToFloat8(Expr steps, ArrayRef<Expr> values, Type storage) {
  Type type = steps.getType();
  double largest =
      APFloat::getLargest(cast<FloatType>(storage).getFloatSemantics())
          .convertToDouble();
  bool hasBounds = values.size() == 3;
  Expr low = hasBounds ? values[1].to(type) : steps.like(-largest);
  Expr high = hasBounds ? values[2].to(type) : steps.like(largest);
  // Adding a zero point of 0 would lose the sign of -0.
  steps = steps - (0 - values[0].to(type));
  // Unlike `clamp`, this keeps a NaN.
  return min(high, max(low, steps)).to(storage);
}

static Value lowerQuantize(ImplicitLocOpBuilder &b, QuantizeOp op) {
  return mapParameters(
      b, op, {op.getScale(), op.getZeroPoint()}, op.getBounds(),
      [&](ArrayRef<Expr> values) -> Value {
        Expr scale = values[1];
        Type type = precisionOf(values[0].getType());
        if (scale.getType().isF64() && !op.getReciprocal())
          type = scale.getType();
        Expr x = values[0].to(type);
        Expr steps =
            op.getReciprocal() ? x * (1 / scale).to(type) : x / scale.to(type);
        Type storage = elementType(op.getResult());
        if (isFloat8(storage))
          return quantizeToFloat8(steps, values.drop_front(2), storage);
        Output output(values.drop_front(2), storage);
        if (!op.getOffsetFirst())
          return output.fromFloat(steps, op.getRounding());
        steps = zeroIfNaN(steps);
        steps = steps + output.zeroPoint.to(type);
        output.zeroPoint = output.zeroPoint.like(0);
        return output.fromFloat(steps, op.getRounding(), /*mayBeNaN=*/false);
      });
}

/// Whether `q - zeroPoint` fits in an i32. Zero points of narrow types lie in
/// those types.
static bool differenceFitsWord(const Expr &q, const Expr &zeroPoint) {
  unsigned width = q.getType().getIntOrFloatBitWidth();
  return width < 32 || (width == 32 && getConstant(zeroPoint) == 0);
}

/// `q - zeroPoint`, exact and then rounded once to the float `type`.
static Expr subtractToFloat(const Expr &q, const Expr &zeroPoint, Type type) {
  ImplicitLocOpBuilder &b = q.getBuilder();
  if (q.isFloat())
    return q.to(type) - zeroPoint.to(type);
  Type wide = differenceFitsWord(q, zeroPoint) ? zeroPoint.getType()
              : isI32(q.getType())             ? b.getF64Type()
                                               : q.getType();
  Expr minuend = q.to(wide);
  if (wide.isInteger(64)) {
    // Out here, an f32 rounds to 2^63 anyway.
    constexpr double kLargest = 0x1p63 - 0x1p32;
    minuend = clamp(minuend, -kLargest, kLargest);
  }
  return (minuend - zeroPoint.to(wide)).to(type);
}

static Value lowerDequantize(ImplicitLocOpBuilder &b, DequantizeOp op) {
  Type element = elementType(op.getResult());
  Type type = precisionOf(element);
  return mapParameters(b, op, {op.getScale(), op.getZeroPoint()}, {},
                       [&](ArrayRef<Expr> values) -> Value {
                         Expr steps =
                             subtractToFloat(values[0], values[2], type);
                         return (steps * values[1].to(type)).to(element);
                       });
}

static bool allConstant(Value tensor,
                        function_ref<bool(const Constant &, int64_t)> holds) {
  std::optional<Constant> constant = Constant::get(tensor);
  return constant &&
         llvm::all_of(llvm::seq(constant->storedSize()),
                      [&](int64_t i) { return holds(*constant, i); });
}

static bool isAtLeast(Value tensor, int64_t least) {
  return allConstant(tensor, [&](const Constant &constant, int64_t i) {
    return constant.integer(i) >= least;
  });
}

/// The other modes become `requantize_fixed` first.
static Value lowerRequantize(ImplicitLocOpBuilder &b, RequantizeOp op) {
  Type f32 = b.getF32Type();
  Value ratio = mapScaleRatio(
      b, op, f32, [](double value) { return value; },
      [&](Expr value) { return value.to(f32); });
  bool isFinite = allConstant(ratio, [](const Constant &constant, int64_t i) {
    return std::isfinite(constant.real(i));
  });
  return mapParameters(
      b, op, {ratio, op.getInputZeroPoint(), op.getOutputZeroPoint()},
      op.getBounds(), [&](ArrayRef<Expr> values) -> Value {
        Expr steps = subtractToFloat(values[0], values[2], f32) * values[1];
        return Output(values.drop_front(3), elementType(op.getResult()))
            .fromFloat(steps, Rounding::HalfEven, /*mayBeNaN=*/!isFinite);
      });
}

/// `(p + 2^(n-1)) >> n` for `n >= 1`, in a form that cannot overflow.
static Expr shiftRounding(const Expr &p, const Expr &n) {
  double most = p.getType().getIntOrFloatBitWidth() - 1;
  return ((p >> clamp(n - 1, 0.0, most)) + 1) >> 1;
}

/// `p * 2^-n` for `n <= 0`, or some number that saturates as that would.
static Expr shiftSaturating(const Expr &p, const Expr &n) {
  constexpr double kBits = 34;
  Expr count = clamp(-n, 0.0, kBits);
  Expr limit = std::exp2(kBits) >> count;
  return clamp(p, -limit, limit) << count;
}

/// How many bits the signed elements of `tensor` can need.
static int64_t countBits(Value tensor) {
  int64_t width = elementType(tensor).getIntOrFloatBitWidth();
  Operation *op = tensor.getDefiningOp();
  if (auto generic = dyn_cast_or_null<linalg::GenericOp>(op);
      generic && op->getNumResults() == 1) {
    Value element = generic.getBody()->back().getOperand(0);
    if (auto widening = element.getDefiningOp<arith::ExtSIOp>())
      return widening.getIn().getType().getIntOrFloatBitWidth();
    auto moved = dyn_cast<BlockArgument>(element);
    return moved && moved.getOwner() == generic.getBody()
               ? countBits(op->getOperand(moved.getArgNumber()))
               : width;
  }
  if (isa_and_nonnull<LayoutTransformOp, tensor::CastOp,
                      tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return countBits(op->getOperand(0));
  auto conv = dyn_cast_or_null<ConvolutionOpInterface>(op);
  if (!conv || !tensorType(conv.getWeight()).hasStaticShape())
    return width;
  ConvolutionGeometry geometry = conv.getGeometry();
  Shape summed =
      getLogicalShape(geometry.kernel, Rules({}, {}).shapeOf(conv.getWeight()),
                      geometry.depth ? "IDHW" : "IHW");
  // Of data and weights less their zero points, and of the bias.
  constexpr int64_t kProductBits = 25, kBiasBits = 32;
  int64_t sumBits =
      kProductBits + llvm::Log2_64_Ceil(*product(summed).getConstant());
  return std::min(width, std::max(sumBits, kBiasBits) + 1);
}

/// Whether `(q - zero_point) * multiplier` fits in an i64, with room to round.
static bool productFitsI64(RequantizeFixedOp op) {
  return isStorage(elementType(op.getInput())) ||
         countBits(op.getInput()) +
                 (getSplatInteger(op.getInputZeroPoint()) != 0) +
                 elementType(op.getMultiplier()).getIntOrFloatBitWidth() <=
             64;
}

static Value lowerRequantizeFixed(ImplicitLocOpBuilder &b,
                                  RequantizeFixedOp op) {
  Type i32 = b.getI32Type();
  Type wide = b.getIntegerType(productFitsI64(op) ? 64 : 128);
  bool shiftsRight = isAtLeast(op.getShift(), 1);
  bool keepsHighWord =
      isAtLeast(op.getShift(), 32) && isAtLeast(op.getMultiplier(), 0);
  return mapParameters(
      b, op,
      {op.getMultiplier(), op.getShift(), op.getInputZeroPoint(),
       op.getOutputZeroPoint()},
      op.getBounds(), [&](ArrayRef<Expr> values) -> Value {
        Output output(values.drop_front(4), elementType(op.getResult()));
        bool isWord = differenceFitsWord(values[0], values[3]);
        Expr v = values[0].to(isWord ? i32 : wide);
        v = (v - values[3].to(v.getType())).to(wide);
        Expr product = v * values[1].to(wide);
        Expr n = values[2].to(wide);

        Expr nudged = product;
        if (op.getRescale() == Rescale::ToNearest) {
          nudged = product - (product < 0).to(wide);
        } else if (op.getRescale() == Rescale::DoubleRound) {
          Expr nudge = select(v < 0, v.like(-0x1p30), v.like(0x1p30));
          nudged = product +
                   (keepsHighWord ? nudge : select(n > 31, nudge, v.like(0)));
        }
        // The usual case: all that follows the product fits in 32-bit lanes.
        if (isWord && keepsHighWord && output.hasSmallZeroPoint()) {
          Expr high = (nudged >> 31).to(i32);
          return output.fromInteger(
              shiftRounding(high, values[2].to(i32) - 31));
        }
        Expr steps = shiftRounding(nudged, n);
        if (!shiftsRight) {
          Expr scaledUp = shiftSaturating(product, n);
          steps = select(n > 0, steps, scaledUp);
        }
        return output.fromInteger(steps);
      });
}

void qfft::populateQuantizationLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerQuantize);
  addLowering(patterns, lowerDequantize);
  addLowering(patterns, lowerRequantize);
  addLowering(patterns, lowerRequantizeFixed);
}
