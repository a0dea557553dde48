//===- WasmMath.cpp - Elementary functions without fused multiply-adds ----===//

#include "WasmMath.h"

#include "Elementary.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Expr.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

#include <cmath>

using namespace mlir;
using namespace mlir::qfft;

static void replace(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// The product is exact in f64. The sum is rounded to odd there, so that only
/// the rounding to f32 counts.
static Expr fuseInF64(const Expr &x, const Expr &y, const Expr &z) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Type f64 = b.getF64Type(), i64 = b.getI64Type();
  Expr wide = x.to(f64), product = wide * y.to(f64), addend = z.to(f64);
  Expr sum = product + addend, share = sum - product;
  Expr rest = product - (sum - share);
  Expr error = rest + (addend - share);
  // This has the sign of the error along the sum, or is NaN if the sum is not
  // finite. It cannot underflow.
  Expr outwards = error * sum;
  Expr bits = sum.bitcast(i64), isBeyond = outwards < 0;
  bits = select(isBeyond, bits - 1, bits);
  Expr isInexact = outwards.apply<math::AbsFOp>() > 0;
  return select(isInexact, bits | 1, bits).bitcast(f64).to(x.getElementType());
}

/// Rounds the product too, unless it is that of a constant and a small integer,
/// as in the reduction of an argument.
static void unfuse(math::FmaOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Expr x(b, op.getA()), addend(b, op.getC());
  APFloat constant(0.0);
  if (!matchPattern(op.getB(), m_ConstantFloat(&constant)) ||
      matchPattern(op.getC(), m_Constant()))
    return replace(op, x * Expr(b, op.getB()) + addend);
  // Each half of the constant gives an exact product.
  double factor = constant.convertToDouble();
  int exponent = 0,
      half = APFloat::semanticsPrecision(constant.getSemantics()) / 2;
  double high = std::trunc(std::ldexp(std::frexp(factor, &exponent), half));
  high = std::ldexp(high, exponent - half);
  Expr most = x * high + addend;
  replace(op, high == factor ? most : x * (factor - high) + most);
}

/// wasi-libc gives numbers for some negative arguments.
static void guardAcosh(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Expr x(b, op->getOperand(0)), y(b, b.clone(*op)->getResult(0));
  replace(op, select(x < 1, x.like(NAN), y));
}

/// Upstream's approximation ends at exactly 1 only with FMAs.
static void saturateTanh(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Expr x(b, op->getOperand(0)), y(b, b.clone(*op)->getResult(0));
  Expr magnitude = min(1, y.apply<math::AbsFOp>());
  Expr isSaturated = x.apply<math::AbsFOp>() > 8.5;
  replace(op,
          select(isSaturated, x.like(1), magnitude).apply<math::CopySignOp>(x));
}

/// wasi-libc's `expm1f` overflows a little early, and its `sinhf` with it.
static void computeInF64(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Expr wide = Expr(b, op->getOperand(0)).to(b.getF64Type());
  wide = isa<math::SinhOp>(op) ? wide.apply<math::SinhOp>()
                               : wide.apply<math::ExpM1Op>();
  replace(op, wide.to(b.getF32Type()));
}

LogicalResult qfft::lowerElementaryFunctionsForWasm(ModuleOp module) {
  DenseSet<Operation *> exact;
  auto isOurs = [](Operation *op) {
    return !isa<TensorType>(op->getResult(0).getType()) && !isHostOp(op);
  };
  module.walk([&](Operation *op) {
    using namespace math;
    if (!isa<AcoshOp, ExpM1Op, FmaOp, SinhOp, TanhOp>(op) || !isOurs(op))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    auto operand = [&](int i) { return Expr(b, op->getOperand(i)); };
    bool isF32 = elementType(op->getResult(0)).isF32();
    if (isa<FmaOp>(op) && isF32)
      replace(op, fuseInF64(operand(0), operand(1), operand(2)));
    else if (isa<FmaOp>(op))
      exact.insert(op);
    else if (isa<AcoshOp>(op))
      guardAcosh(op);
    else if (isa<TanhOp>(op) && isF32)
      saturateTanh(op);
    else if (isF32 && (isa<SinhOp>(op) || !mayApproximate(op)))
      computeInF64(op);
  });
  if (failed(lowerElementaryFunctions(module)))
    return failure();
  module.walk([&](math::FmaOp op) {
    if (isOurs(op) && !exact.contains(op))
      unfuse(op);
  });
  return success();
}
