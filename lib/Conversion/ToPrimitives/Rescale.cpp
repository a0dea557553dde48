//===- Rescale.cpp - The ratio of two scales, as a factor -----------------===//

#include "qfft/Transforms/Rescale.h"

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/FixedPoint.h"
#include "qfft/Transforms/Tensors.h"

using namespace mlir;
using namespace mlir::qfft;

/// `toFixedPoint` at run time: the multiplier, or else the shift. A negative
/// factor has a negative multiplier.
static Expr emitFixedPoint(Expr factor, bool multiplier) {
  constexpr int64_t kFractionBits = 52, kExponentBias = 1022;
  constexpr int64_t kHiddenBit = int64_t{1} << kFractionBits;
  constexpr int64_t kExponentMask = 0x7ff;
  ImplicitLocOpBuilder &b = factor.getBuilder();
  Expr bits = factor.bitcast(b.getI64Type());
  Expr exponent = (bits >> kFractionBits) & kExponentMask;
  Expr isValid = isNumber(factor);
  isValid = isValid & (exponent > 0);
  Expr significand = (bits & (kHiddenBit - 1)) + kHiddenBit;
  Expr rounded = ((significand >> (kFractionBits - 31)) + 1) >> 1;
  Expr carry = rounded >> 31;
  Expr result =
      multiplier ? rounded >> carry : (31 + kExponentBias) - exponent - carry;
  if (multiplier) {
    Expr negated = -result;
    result = select(bits < 0, negated, result);
  }
  return select(isValid, result, result.like(multiplier ? 0 : 31))
      .to(b.getI32Type());
}

Value qfft::mapScaleRatio(ImplicitLocOpBuilder &b, RequantizeOp op,
                          Type element, function_ref<double(double)> fold,
                          function_ref<Expr(Expr)> emit) {
  std::array<Value, 2> scales = {op.getInputScale(), op.getOutputScale()};
  Shape shape;
  if (op.getAxis() && llvm::any_of(scales, [](Value scale) {
        return rankOf(scale) == 1 && !hasOneElement(scale);
      }))
    shape.push_back(getShape(
        b, op.getInput())[wrapAxis(*op.getAxis(), rankOf(op.getInput()))]);

  std::optional<Constant> from = Constant::get(scales[0]);
  std::optional<Constant> to = Constant::get(scales[1]);
  if (from && to) {
    if (!shape.empty())
      shape[0] = from->size() == 1 ? to->size() : from->size();
    auto type = RankedTensorType::get(getStaticShape(shape), element);
    auto valueAt = [&](int64_t i) { return fold(from->real(i) / to->real(i)); };
    return makeConstant(b, isFloat(element) ? makeFloats(type, valueAt)
                                            : makeIntegers(type, valueAt));
  }
  std::optional<int64_t> axis;
  if (!shape.empty())
    axis = 0;
  // Two f32 have the same f32 quotient whether or not it passes through f64.
  bool staysNarrow = element.isF32() && elementType(scales[0]).isF32() &&
                     elementType(scales[1]).isF32();
  Type type = staysNarrow ? element : b.getF64Type();
  return mapElements(b, element, shape,
                     {Operand::parameter(scales[0], 1, axis),
                      Operand::parameter(scales[1], 1, axis)},
                     [&](ArrayRef<Expr> values) -> Value {
                       Expr numerator = values[0].to(type);
                       return emit(numerator / values[1].to(type));
                     });
}

static bool isFixedPoint(RequantizeOp op) {
  return op.getRescale() != Rescale::Float;
}

static Value decomposeRequantize(ImplicitLocOpBuilder &b, RequantizeOp op) {
  auto derive = [&](bool multiplier) {
    return mapScaleRatio(
        b, op, b.getI32Type(),
        [&](double ratio) {
          FixedPoint fixed = toFixedPoint(ratio);
          return multiplier ? fixed.multiplier : fixed.shift;
        },
        [&](Expr ratio) { return emitFixedPoint(ratio, multiplier); });
  };
  Value multiplier = derive(true);
  Value shift = derive(false);
  return RequantizeFixedOp::create(b, op.getType(), op.getInput(), multiplier,
                                   shift, op.getInputZeroPoint(),
                                   op.getOutputZeroPoint(), op.getBounds(),
                                   op.getAxisAttr(), op.getRescale());
}

void qfft::populateRescaleDecomposition(RewritePatternSet &patterns) {
  addLowering(patterns, decomposeRequantize, isFixedPoint);
}
