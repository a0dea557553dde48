//===- Elementary.cpp - Real elementary functions -------------------------===//
//
// The polynomials are for f32. Each is a minimax fit for the relative error of
// the function that it is a part of.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"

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

static constexpr int kFractionBits = 23;
static constexpr int kBias = 127;

static Expr toBits(const Expr &x) {
  return x.bitcast(x.getBuilder().getI32Type());
}

static Expr fromBits(const Expr &bits) {
  return bits.bitcast(bits.getBuilder().getF32Type());
}

/// Only the low nine bits of `biased` count.
static Expr powerOfTwo(const Expr &biased) {
  return fromBits(biased << kFractionBits);
}

/// What rounding to f32 takes from a number.
static double tailOf(double number) {
  return number - static_cast<float>(number);
}

static Expr multiplyAdd(const Expr &x, double factor, const Expr &addend) {
  return factor == 0 ? addend : x.apply<math::FmaOp>(x.like(factor), addend);
}

/// The constant term comes first.
static Expr polynomial(const Expr &x, ArrayRef<double> coefficients) {
  Expr sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum.apply<math::FmaOp>(x, x.like(coefficient));
  return sum;
}

namespace {

/// exp(x) = 2^n (1 + r + r^2 series), with x raised to at least `lowest`.
struct ReducedExp {
  ReducedExp(const Expr &x, double lowest, int bias) {
    // exp(89) overflows. Unlike `clamp`, this keeps a NaN.
    Expr limited = min(89, max(lowest, x));
    // The last bit of this sum is worth 1.
    double shifter = 0x1.8p23 + bias;
    Expr sum = multiplyAdd(limited, 1 / ln2, x.like(shifter));
    biased = toBits(sum);
    Expr n = sum - shifter;
    r = multiplyAdd(n, -tailOf(ln2), multiplyAdd(n, -ln2, limited));
    series = polynomial(
        r, {0.49999997, 0.16666546, 0.041667435, 0.008366273, 0.0013870707});
  }

  /// An i32 whose low bits hold n + `bias`.
  Expr biased;
  Expr r, series;
};

} // namespace

static Expr approximateExp(const Expr &x) {
  auto [biased, r, series] = ReducedExp(x, -110, 2 * kBias);
  Expr one = x.like(1);
  Expr fraction = series.apply<math::FmaOp>(r, one).apply<math::FmaOp>(r, one);
  // 2^n may be out of range, but its two factors are not.
  Expr half = biased >> 1;
  Expr partial = fraction * powerOfTwo(half);
  return partial * powerOfTwo(biased - half);
}

static Expr approximateExpM1(const Expr &x) {
  // Half of the result is computed, since 2^n may overflow.
  auto [biased, r, series] = ReducedExp(x, -18, kBias - 1);
  Expr excess = (r * r).apply<math::FmaOp>(series, r);
  Expr scale = powerOfTwo(biased);
  Expr half = scale.apply<math::FmaOp>(excess, scale - 0.5);
  Expr isTiny = x.apply<math::AbsFOp>() < 0x1p-24;
  return select(isTiny, x, half + half);
}

/// With x = 2^n (1 + f) and s = f / (2 + f), ln(1 + f) = 2 atanh(s).
static Expr approximateLog(const Expr &x, double logOfBase) {
  Expr isSubnormal = x < 0x1p-126;
  Expr bits = toBits(select(isSubnormal, x * (1 << kFractionBits), x));
  // 1 + f lies between the square roots of 1/2 and 2.
  Expr exponent = (bits - llvm::bit_cast<int32_t>(llvm::numbers::inv_sqrt2f)) >>
                  kFractionBits;
  Expr f = fromBits(bits - (exponent << kFractionBits)) - 1;
  Expr n = exponent.to(x.getElementType());
  n = select(isSubnormal, n - kFractionBits, n);

  Expr s = f / (f + 2);
  Expr square = s * s;
  Expr series = polynomial(square, {-0.66666776, -0.39977577, -0.29871053});
  // ln(1 + f) = f - shortfall. The large terms are added last, so that the
  // logarithm of a power of the base is exact.
  Expr shortfall = s * square.apply<math::FmaOp>(series, f);
  double slope = 1 / logOfBase, octave = ln2 / logOfBase;
  Expr y = multiplyAdd(f, tailOf(slope), shortfall * -slope);
  y = multiplyAdd(n, tailOf(octave), y);
  y = multiplyAdd(n, octave, multiplyAdd(f, slope, y));

  y = select(x < INFINITY, y, x);
  y = select(x < 0, x.like(NAN), y);
  return select(x == 0, x.like(-INFINITY), y);
}

static bool mayApproximate(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged &&
         bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn);
}

static Values approximate(ImplicitLocOpBuilder &b, Operation *op) {
  Expr x(b, op->getOperand(0));
  if (!x.getElementType().isF32() || !mayApproximate(op))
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
