//===- Elementary.cpp - Real elementary functions -------------------------===//

#include "Elementary.h"

#include "Approximations.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Expr.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Tensors.h"

#include <cmath>

using namespace mlir;
using namespace mlir::qfft;
using llvm::numbers::ln2;

using Values = SmallVector<Value, 2>;

bool qfft::mayApproximate(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged &&
         bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn);
}

static Values approximate(ImplicitLocOpBuilder &b, Operation *op) {
  Expr x(b, op->getOperand(0));
  if (!x.getElementType().isF32())
    return {};
  if (isa<math::SinOp, math::CosOp>(op))
    return {approximateSine(x, isa<math::CosOp>(op))};
  if (isa<math::AtanOp>(op))
    return {approximateAtan2(x, x.like(1))};
  if (isa<math::Atan2Op>(op))
    return {approximateAtan2(x, {b, op->getOperand(1)})};
  if (isa<math::ErfOp>(op))
    return {approximateErf(x)};
  if (isa<math::PowFOp>(op))
    return {approximatePower(x, {b, op->getOperand(1)})};
  if (!mayApproximate(op))
    return {};
  if (isa<math::ExpOp>(op))
    return {approximateExp(x)};
  if (isa<math::ExpM1Op>(op))
    return {approximateExpM1(x)};
  if (isa<math::LogOp>(op))
    return {approximateLog(x, 1)};
  if (isa<math::Log2Op>(op))
    return {approximateLog(x, ln2)};
  if (isa<math::Log10Op>(op))
    return {approximateLog(x, llvm::numbers::ln10)};
  return {};
}

/// Some exponents need no call. Choosing them by value gives the same bits
/// whether or not the exponent is known to be constant.
static Expr power(const Expr &x, const Expr &exponent) {
  Expr y = x.apply<math::PowFOp>(exponent);
  Expr root = x.apply<math::SqrtOp>().apply<math::AbsFOp>();
  root = select(x == -INFINITY, x.like(INFINITY), root);
  for (auto [known, value] : {std::pair(-1.0, 1 / x),
                              {0, x.like(1)},
                              {0.5, root},
                              {1, x},
                              {2, x * x}})
    y = select(exponent == known, value, y);
  return y;
}

/// LLVM's own multiplies out, which loses digits, in a run-time library.
static Expr integerPower(const Expr &x, Expr exponent) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  if (exponent.getElementType().isIndex()) {
    auto vector = dyn_cast<VectorType>(exponent.getType());
    Type i64 = b.getI64Type();
    exponent = {b, b.createOrFold<arith::IndexCastOp>(
                       vector ? vector.clone(i64) : i64, Value(exponent))};
  }
  Expr base = x.to(b.getF64Type());
  Expr magnitude = base.apply<math::AbsFOp>();
  magnitude = power(magnitude, exponent.to(b.getF64Type()));
  // An f64 may not hold the last bit of the exponent.
  Expr isEven = (exponent & 1) == 0;
  return select(isEven, magnitude, magnitude.apply<math::CopySignOp>(base))
      .to(x.getElementType());
}

static Expr isNormal(const Expr &x) {
  APFloat subnormal = APFloat::getSmallestNormalized(
      cast<FloatType>(x.getElementType()).getFloatSemantics());
  subnormal.next(/*nextDown=*/true);
  Expr magnitude = x.apply<math::AbsFOp>();
  Expr isFinite = magnitude < INFINITY;
  return isFinite & (magnitude > subnormal.convertToDouble());
}

static Values expandCompound(ImplicitLocOpBuilder &b, Operation *op) {
  auto operand = [&](int i) { return Expr(b, op->getOperand(i)); };
  Expr x = operand(0);
  if (isa<math::ClampFOp>(op))
    return {x.apply<arith::MinimumFOp>(operand(2))
                .apply<arith::MaximumFOp>(operand(1))};
  if (isa<math::FPowIOp>(op))
    return {integerPower(x, operand(1))};
  if (isa<math::IsInfOp>(op))
    return {x.apply<math::AbsFOp>() == INFINITY};
  if (isa<math::IsNormalOp>(op))
    return {isNormal(x)};
  if (isa<math::PowFOp>(op) && !mayApproximate(op))
    return {power(x, operand(1))};
  if (isa<math::SincosOp>(op))
    return {x.apply<math::SinOp>(), x.apply<math::CosOp>()};
  return {};
}

/// Replaces each `math` op on scalars or vectors for which `rewrite` gives
/// values.
static void
rewriteMath(ModuleOp module,
            function_ref<Values(ImplicitLocOpBuilder &, Operation *)> rewrite) {
  module.walk([&](Operation *op) {
    if (!isa_and_nonnull<math::MathDialect>(op->getDialect()) || isHostOp(op) ||
        isa<TensorType>(op->getOperand(0).getType()) ||
        !isFloat(elementType(op->getOperand(0))))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (Values values = rewrite(b, op); !values.empty()) {
      op->replaceAllUsesWith(values);
      op->erase();
    }
  });
}

void qfft::expandCompoundFunctions(ModuleOp module) {
  rewriteMath(module, expandCompound);
}

/// The way through LLVM's intrinsics would make exp(x) - 1, log(1 + x), and
/// exp2(3 x) of pow(8, x).
static bool needsCall(Operation *op) {
  return !isHostOp(op) && (isa<math::ExpM1Op, math::Log1pOp>(op) ||
                           (isa<math::PowFOp>(op) && !mayApproximate(op)));
}

/// Whether `op`, which no rewrite here takes, ends as a call for each lane.
static bool callsForEachLane(Operation *op) {
  using namespace math;
  if (!isa_and_nonnull<MathDialect>(op->getDialect()) ||
      !isa<VectorType>(op->getResult(0).getType()) ||
      !isFloat(elementType(op->getResult(0))))
    return false;
  if (APFloat exponent(0.0);
      isa<PowFOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantFloat(&exponent)))
    return !llvm::is_contained({-1.0, 0.0, 0.5, 1.0, 2.0},
                               exponent.convertToDouble());
  return !isa<AbsFOp, CeilOp, CopySignOp, FloorOp, FmaOp, RoundEvenOp, RoundOp,
              RsqrtOp, SqrtOp, TruncOp>(op);
}

static void reportCalls(ModuleOp module) {
  DenseSet<std::pair<Location, OperationName>> said;
  module.walk([&](Operation *op) {
    if (callsForEachLane(op) && !isHostOp(op) &&
        said.insert({op->getLoc(), op->getName()}).second)
      remarkMissed(op, "fallback",
                   op->getName().getStringRef() +
                       " calls the C library for each element");
  });
}

LogicalResult qfft::lowerElementaryFunctions(ModuleOp module) {
  rewriteMath(module, approximate);
  RewritePatternSet rational(module.getContext()), calls(module.getContext());
  populateMathPolynomialApproximationPatterns(rational,
                                              [](StringRef) { return true; });
  populateMathToLibmConversionPatterns(calls);
  if (failed(rewriteOps(module, std::move(rational), [](Operation *op) {
        return isa<math::TanhOp>(op) && !isHostOp(op);
      })))
    return failure();
  reportCalls(module);
  if (failed(rewriteOps(module, std::move(calls), needsCall)))
    return failure();
  for (StringRef name : {"pow", "powf"})
    if (auto function = module.lookupSymbol<func::FuncOp>(name))
      function->setAttr("passthrough",
                        Builder(module).getStrArrayAttr({"nobuiltin"}));
  return success();
}
