//===- ExpandComplex.cpp - Complex functions that keep their digits -------===//

#include "Elementary.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Pipelines/Passes.h"
#include "qfft/Transforms/Expr.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace mlir::qfft {
#define GEN_PASS_DEF_EXPANDCOMPLEXPASS
#include "qfft/Pipelines/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;
using llvm::numbers::ln2;
using llvm::numbers::pi;

static Expr magnitude(const Expr &x) { return x.apply<math::AbsFOp>(); }

static Expr isInfinite(const Expr &x) { return magnitude(x) == INFINITY; }

static Expr isFinite(const Expr &x) { return magnitude(x) < INFINITY; }

static Expr withSignOf(const Expr &x, const Expr &sign) {
  return x.apply<math::CopySignOp>(sign);
}

/// The exponent of the type's largest power of two.
static int maxExponent(const Expr &x) {
  return APFloat::semanticsMaxExponent(
      cast<FloatType>(x.getType()).getFloatSemantics());
}

static Expr largerPart(const ComplexExpr &z) {
  ComplexExpr parts = z.map(magnitude);
  return max(parts.re, parts.im);
}

/// A power of two near `size` whose inverse is normal too, and that inverse.
static std::pair<Expr, Expr> unitNear(const Expr &size) {
  Type real = size.getType();
  Type word = IntegerType::get(real.getContext(), real.getIntOrFloatBitWidth());
  double bound = std::exp2(maxExponent(size) - 1);
  Expr unit = clamp(size, 1 / bound, bound).bitcast(word);
  unit = unit & size.like(INFINITY).bitcast(word);
  Expr one = size.like(1).bitcast(word);
  return {unit.bitcast(real), (one - (unit - one)).bitcast(real)};
}

static ComplexExpr scale(const ComplexExpr &z, const Expr &factor) {
  return z * ComplexExpr{factor, {}};
}

static Expr modulus(const ComplexExpr &z) {
  auto [unit, inverse] = unitNear(largerPart(z));
  ComplexExpr squares =
      scale(z, inverse).map([](const Expr &part) { return part * part; });
  Expr root = (squares.re + squares.im).apply<math::SqrtOp>() * unit;
  // An infinite part counts for more than a NaN.
  ComplexExpr infinite = z.map(isInfinite);
  return select(infinite.re | infinite.im, root.like(INFINITY), root);
}

namespace {

/// A number times a power of four, so that sums of its parts neither overflow
/// nor are subnormal.
class Rescaled {
public:
  explicit Rescaled(const ComplexExpr &original) : z(original) {
    Expr larger = largerPart(z);
    isHuge = larger > std::exp2(maxExponent(larger) - 2);
    isTiny = larger < std::exp2(30 - maxExponent(larger));
    z = scale(z, ofFactor([](double factor) { return factor; }));
  }

  const ComplexExpr &get() const { return z; }

  /// A function of that power.
  Expr ofFactor(function_ref<double(double)> function) const {
    auto at = [&](double factor) { return z.re.like(function(factor)); };
    Expr unlessHuge = at(1);
    unlessHuge = select(isTiny, at(0x1p60), unlessHuge);
    return select(isHuge, at(0.25), unlessHuge);
  }

private:
  ComplexExpr z;
  Expr isHuge, isTiny;
};

/// Splits exp(x), or a function that grows as it does, into finite factors, for
/// products that are finite while the function is not.
class Growth {
public:
  explicit Growth(const Expr &x) : rest(x) {
    double safe = std::floor(maxExponent(x) * ln2) - 8;
    // What is left is large enough that its sinh and cosh are equal.
    double step = safe - 20;
    for (Expr &factor : factors) {
      Expr isLarge = rest > safe;
      factor = select(isLarge, x.like(std::exp(step)), x.like(1));
      rest = select(isLarge, rest - step, rest);
    }
  }

  /// The argument at which to evaluate the function.
  Expr getRest() const { return rest; }

  /// `weight` times the function at x. A weight of zero stays as it is.
  Expr times(const Expr &weight, const Expr &atRest) const {
    Expr product = weight * factors[0] * factors[1] * atRest;
    return select(weight == 0, weight, product);
  }

private:
  Expr rest, factors[2];
};

} // namespace

/// Upstream has Smith's method, which fails only at the ends of the range.
static ComplexExpr divide(const ComplexExpr &z, const ComplexExpr &w,
                          arith::FastMathFlags flags = {}) {
  ImplicitLocOpBuilder &b = z.re.getBuilder();
  Rescaled dividend(z), divisor(w);
  Value lhs = dividend.get().join(), rhs = divisor.get().join();
  Value quotient = complex::DivOp::create(b, lhs, rhs, flags);
  Expr undo = dividend.ofFactor([](double factor) { return 1 / factor; });
  undo = undo * divisor.ofFactor([](double factor) { return factor; });
  return scale(ComplexExpr::split(b, quotient), undo);
}

static ComplexExpr sign(const ComplexExpr &z) {
  ComplexExpr scaled = Rescaled(z).get();
  Expr radius = modulus(scaled);
  ComplexExpr unit = scaled.map([&](const Expr &x) { return x / radius; });
  return select(radius == 0, z, unit);
}

static ComplexExpr unitVector(const Expr &angle) {
  return {angle.apply<math::CosOp>(), angle.apply<math::SinOp>()};
}

static ComplexExpr exponential(const ComplexExpr &z,
                               arith::FastMathFlags flags = {}) {
  Growth growth(z.re);
  ImplicitLocOpBuilder &b = z.re.getBuilder();
  Expr atRest(b, math::ExpOp::create(b, growth.getRest(), flags));
  ComplexExpr y = unitVector(z.im).map(
      [&](const Expr &weight) { return growth.times(weight, atRest); });
  // A modulus of zero or infinity holds whatever the angle is.
  Expr zero = z.re.like(0);
  ComplexExpr limit = {select(z.re == INFINITY, z.re, y.re), y.im};
  limit = select(z.re == -INFINITY, ComplexExpr{zero, zero}, limit);
  return select(isFinite(z.im), y, limit);
}

/// Near 0, exp(x) cos(y) - 1 = expm1(x) cos(y) - 2 sin(y / 2)^2.
static ComplexExpr exponentialMinusOne(const ComplexExpr &z) {
  ComplexExpr far = exponential(z);
  Expr halfSine = (z.im * 0.5).apply<math::SinOp>();
  Expr near = z.re.apply<math::ExpM1Op>();
  near = near * z.im.apply<math::CosOp>();
  near = near - halfSine * halfSine * 2;
  Expr isNear = magnitude(z.re) < 1;
  return {select(isNear, near, far.re - 1), far.im};
}

/// `weights.re` cosh(x) + i `weights.im` sinh(x).
static ComplexExpr hyperbolic(const ComplexExpr &weights, const Expr &x) {
  Growth growth(magnitude(x));
  Expr rest = growth.getRest();
  Expr odd = weights.im * withSignOf(x.like(1), x);
  odd = growth.times(odd, rest.apply<math::SinhOp>());
  // sinh(0) outweighs a NaN.
  odd = select(isNumber(odd), odd, select(x == 0, x, odd));
  return {growth.times(weights.re, rest.apply<math::CoshOp>()), odd};
}

static ComplexExpr sine(const ComplexExpr &z) {
  auto [cos, sin] = unitVector(z.re);
  auto [re, im] = hyperbolic({sin, cos}, z.im);
  return {re, select(isNumber(im), im, select(isInfinite(z.im), z.im, im))};
}

static ComplexExpr cosine(const ComplexExpr &z) {
  auto [re, im] = hyperbolic(unitVector(z.re).conjugate(), z.im);
  Expr limit = select(isInfinite(z.im), magnitude(z.im), re);
  return {select(isNumber(re), re, limit), im};
}

/// (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2).
static ComplexExpr hyperbolicTangent(const ComplexExpr &z) {
  auto [cos, sin] = unitVector(z.im);
  Expr sinh = z.re.apply<math::SinhOp>(), wave = sin * cos;
  Expr denominator = sinh * sinh;
  denominator = denominator + cos * cos;
  ComplexExpr near = {sinh * z.re.apply<math::CoshOp>() / denominator,
                      wave / denominator};
  // Far out, sinh and cosh are equal, and their squares may overflow.
  Expr decay = (magnitude(z.re) * -1).apply<math::ExpOp>();
  ComplexExpr far = {withSignOf(decay.like(1), z.re), wave * 4 * decay * decay};
  ComplexExpr y = select(magnitude(z.re) > 20, far, near);
  // Without an angle, only an infinite x gives a limit.
  Expr zero = z.re.like(0);
  ComplexExpr limit = select(isInfinite(z.re), ComplexExpr{far.re, zero}, near);
  y = select(isFinite(z.im), y, limit);
  return {select(z.re == 0, z.re, y.re), select(z.im == 0, z.im, y.im)};
}

static ComplexExpr tangent(const ComplexExpr &z) {
  auto [im, re] = hyperbolicTangent({z.im, z.re});
  return {re, im};
}

/// Near the unit circle, rounding |z| would lose the digits of |z|^2 - 1, which
/// the caller gives as `excess`.
static ComplexExpr logarithm(const ComplexExpr &z, const Expr &excess) {
  Rescaled scaled(z);
  Expr far = modulus(scaled.get()).apply<math::LogOp>();
  far = far - scaled.ofFactor([](double factor) { return std::log(factor); });
  Expr near = excess.apply<math::Log1pOp>() * 0.5;
  return {select(magnitude(far) < 0.5, near, far),
          z.im.apply<math::Atan2Op>(z.re)};
}

static ComplexExpr logarithm(const ComplexExpr &z) {
  ComplexExpr parts = z.map(magnitude);
  Expr larger = max(parts.re, parts.im), smaller = min(parts.im, parts.re);
  Expr below = larger - 1;
  Expr excess = below * (larger + 1);
  return logarithm(z, excess + smaller * smaller);
}

static ComplexExpr logarithmOfOnePlus(const ComplexExpr &z) {
  Expr excess = z.re * (z.re + 2);
  return logarithm({z.re + 1, z.im}, excess + z.im * z.im);
}

static ComplexExpr squareRoot(const ComplexExpr &z) {
  Rescaled scaled(z);
  Expr larger = modulus(scaled.get());
  larger = ((larger + magnitude(scaled.get().re)) * 0.5).apply<math::SqrtOp>();
  larger = larger *
           scaled.ofFactor([](double factor) { return 1 / std::sqrt(factor); });
  Expr height = magnitude(z.im);
  Expr smaller = height / (larger + larger);
  smaller = select(larger == 0, larger, smaller);
  ComplexExpr root = select(z.re < 0, ComplexExpr{smaller, larger},
                            ComplexExpr{larger, smaller});
  root = select(height == INFINITY, ComplexExpr{height, height}, root);
  return {root.re, withSignOf(root.im, z.im)};
}

static ComplexExpr inverseSquareRoot(const ComplexExpr &z) {
  ComplexExpr root = squareRoot(z).conjugate();
  Expr radius = modulus(root);
  ComplexExpr y = root.map([&](const Expr &part) {
    Expr quotient = part / radius / radius;
    return select(radius == INFINITY, withSignOf(part.like(0), part), quotient);
  });
  return {select(radius == 0, radius.like(INFINITY), y.re), y.im};
}

/// A product in which zero outweighs infinity and NaN.
static Expr timesOrZero(const Expr &x, const Expr &y) {
  Expr product = x * y;
  product = select(y == 0, y, product);
  return select(x == 0, x, product);
}

/// exp(w log(z)).
static ComplexExpr power(const ComplexExpr &z, const ComplexExpr &w) {
  ComplexExpr log = logarithm(z);
  Expr size = timesOrZero(w.re, log.re);
  size = (size - timesOrZero(w.im, log.im)).apply<math::ExpOp>();
  // The real function keeps exact powers exact.
  Expr isInRange = Rescaled(z).ofFactor([](double f) { return f; }) == 1;
  Expr isPlain = isInRange & (w.im == 0);
  size = select(isPlain, modulus(z).apply<math::PowFOp>(w.re), size);
  // Counting in half turns puts a result that belongs on an axis there.
  Expr turns = timesOrZero(w.re, log.im / pi);
  turns = turns + timesOrZero(w.im, log.re / pi);
  Expr fraction = turns - turns.apply<math::FloorOp>(), zero = turns.like(0);
  auto [cos, sin] = unitVector(turns * pi);
  return {timesOrZero(select(fraction == 0.5, zero, cos), size),
          timesOrZero(select(fraction == 0, zero, sin), size)};
}

/// -i log((x + i y) / sqrt(x^2 + y^2)).
static ComplexExpr arcTangent(ComplexExpr y, ComplexExpr x) {
  Expr larger = largerPart(x);
  Expr inverse = unitNear(max(larger, largerPart(y))).second;
  x = scale(x, inverse);
  y = scale(y, inverse);
  ComplexExpr square = x * x;
  ComplexExpr radius = squareRoot(square + y * y);
  auto [re, im] = logarithm(divide({x.re - y.im, x.im + y.re}, radius));
  return {im, -re};
}

static ComplexExpr convert(const ComplexExpr &z, Type part) {
  return z.map([&](const Expr &x) { return x.to(part); });
}

/// What stands for the op, in any precision, or null if it can stay.
static ComplexExpr expand(ImplicitLocOpBuilder &b, Operation *op) {
  auto operand = [&](int i) {
    ComplexExpr z = ComplexExpr::split(b, op->getOperand(i));
    return convert(z, precisionOf(z.re.getType()));
  };
  // The longer formulas run in f64, where they have digits to spare.
  auto wide = [&](int i) { return convert(operand(i), b.getF64Type()); };
  auto binary = [](auto read, auto function) {
    ComplexExpr lhs = read(0);
    return function(lhs, read(1));
  };
  using namespace complex;
  return TypeSwitch<Operation *, ComplexExpr>(op)
      .Case([&](AddOp) { return binary(operand, std::plus()); })
      .Case([&](SubOp) { return binary(operand, std::minus()); })
      .Case([&](DivOp div) {
        ComplexExpr lhs = operand(0);
        return divide(lhs, operand(1), div.getFastmath());
      })
      .Case([&](AbsOp) { return ComplexExpr{modulus(operand(0)), {}}; })
      .Case([&](SignOp) { return sign(operand(0)); })
      .Case(
          [&](ExpOp exp) { return exponential(operand(0), exp.getFastmath()); })
      .Case([&](Expm1Op) { return exponentialMinusOne(wide(0)); })
      .Case([&](LogOp) { return logarithm(wide(0)); })
      .Case([&](Log1pOp) { return logarithmOfOnePlus(wide(0)); })
      .Case([&](SqrtOp) { return squareRoot(wide(0)); })
      .Case([&](RsqrtOp) { return inverseSquareRoot(wide(0)); })
      .Case([&](SinOp) { return sine(wide(0)); })
      .Case([&](CosOp) { return cosine(wide(0)); })
      .Case([&](TanOp) { return tangent(wide(0)); })
      .Case([&](TanhOp) { return hyperbolicTangent(wide(0)); })
      .Case([&](Atan2Op) { return binary(wide, arcTangent); })
      .Case([&](PowOp) { return binary(wide, power); })
      .Case([&](PowiOp powi) {
        Expr exponent = Expr(b, powi.getRhs()).to(b.getF64Type());
        ComplexExpr w = {exponent, exponent.like(0)};
        return power(wide(0), w);
      })
      .Default(ComplexExpr());
}

// A pattern driver would fold first, and upstream folds log(exp(z)) to z.
void qfft::expandComplexFunctions(Operation *root) {
  root->walk([](Operation *op) {
    if (!isa_and_nonnull<complex::ComplexDialect>(op->getDialect()))
      return;
    Type part = partType(op->getResult(0).getType());
    if (!isFloat(part))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (ComplexExpr result = expand(b, op); result.re) {
      op->getResult(0).replaceAllUsesWith(convert(result, part).join());
      op->erase();
    }
  });
}

namespace {

struct ExpandComplex final : qfft::impl::ExpandComplexPassBase<ExpandComplex> {
  void runOnOperation() override { expandComplexFunctions(getOperation()); }
};

} // namespace
