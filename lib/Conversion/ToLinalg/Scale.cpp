//===- Scale.cpp - scale and scale_bias as linalg -------------------------===//

#include "Lowerings.h"

using namespace mlir;
using namespace mlir::qfft;

/// One step of `combine`, rounded or saturated to the type of `x`.
template <typename Combine>
static Value step(ImplicitLocOpBuilder &b, Value x, Value operand,
                  bool viaFloat, Combine combine) {
  Type element = x.getType();
  if (!isa<IntegerType>(element))
    return combine(ComplexExpr::split(b, x), ComplexExpr::split(b, operand))
        .join();
  bool isFloatRoute = viaFloat && isI32(element);
  // Products of two ui8 do not fit in an i16.
  Type wide = isFloatRoute
                  ? Type(b.getF32Type())
                  : b.getIntegerType(isI32(element)                ? 64
                                     : element.isUnsignedInteger() ? 32
                                                                   : 16);
  Expr lhs = Expr(b, x).to(wide);
  Expr result = combine(lhs, Expr(b, operand).to(wide));
  if (isFloatRoute)
    return saturateFloat(result, element);
  auto [low, high] = storageLimits(element);
  return clamp<double>(result, low, high).to(element);
}

template <typename OpTy>
static Value lowerScale(ImplicitLocOpBuilder &b, OpTy op) {
  Value input = op.getInput();
  SmallVector<Operand> operands = {input};
  for (Value operand : op->getOperands().drop_front())
    operands.push_back(Operand::broadcast(operand, rankOf(input)));
  return mapElements(b, elementType(input), getShape(b, input), operands,
                     [&](ArrayRef<Expr> values) {
                       Value y = step(b, values[0], values[1], op.getViaFloat(),
                                      std::multiplies<>());
                       if (values.size() == 3)
                         y = step(b, y, values[2], op.getViaFloat(),
                                  std::plus<>());
                       return y;
                     });
}

void qfft::populateScaleLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerScale<ScaleOp>);
  addLowering(patterns, lowerScale<ScaleBiasOp>);
}
