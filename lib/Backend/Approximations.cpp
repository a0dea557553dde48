//===- Approximations.cpp - Elementary functions of f32, as arithmetic ----===//
//
// Each polynomial is a minimax fit for the relative error of the function that
// it is a part of.
//
//===----------------------------------------------------------------------===//

#include "Approximations.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::qfft;
using llvm::numbers::ln2;
using llvm::numbers::pi;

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

Expr qfft::approximateExp(const Expr &x) {
  auto [biased, r, series] = ReducedExp(x, -110, 2 * kBias);
  Expr one = x.like(1);
  Expr fraction = series.apply<math::FmaOp>(r, one).apply<math::FmaOp>(r, one);
  // 2^n may be out of range, but its two factors are not.
  Expr half = biased >> 1;
  Expr partial = fraction * powerOfTwo(half);
  return partial * powerOfTwo(biased - half);
}

Expr qfft::approximateExpM1(const Expr &x) {
  // Half of the result is computed, since 2^n may overflow.
  auto [biased, r, series] = ReducedExp(x, -18, kBias - 1);
  Expr excess = (r * r).apply<math::FmaOp>(series, r);
  Expr scale = powerOfTwo(biased);
  Expr half = scale.apply<math::FmaOp>(excess, scale - 0.5);
  Expr isTiny = x.apply<math::AbsFOp>() < 0x1p-24;
  return select(isTiny, x, half + half);
}

/// With x = 2^n (1 + f) and s = f / (2 + f), ln(1 + f) = 2 atanh(s).
Expr qfft::approximateLog(const Expr &x, double logOfBase) {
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

/// In f64 the trigonometric functions round only once that counts.
static Expr widen(const Expr &x) { return x.to(x.getBuilder().getF64Type()); }

/// x + x^3 P(x^2)
static Expr oddSeries(const Expr &x, ArrayRef<double> coefficients) {
  Expr square = x * x;
  Expr series = polynomial(square, coefficients);
  return (square * x).apply<math::FmaOp>(series, x);
}

static Expr holdsAnywhere(const Expr &truths) {
  ImplicitLocOpBuilder &b = truths.getBuilder();
  auto type = dyn_cast<VectorType>(truths.getType());
  if (!type)
    return truths;
  Value flat = b.createOrFold<vector::ShapeCastOp>(
      VectorType::get(type.getNumElements(), b.getI1Type()), Value(truths));
  return {b, vector::ReductionOp::create(b, vector::CombiningKind::OR, flat)};
}

/// An angle within a quarter turn of 0 that has the sine of `wide + halfTurns *
/// pi`. Each product of an f32 and 28 bits of 1/pi is exact in f64, so whole
/// turns drop out with no error.
static Expr reduceHugeAngle(const Expr &wide, double halfTurns) {
  constexpr std::array<int32_t, 7> kInversePi = {
      0x517cc1b, 0x727220a, 0x94fe13a, 0xbe8fa9a,
      0x6ee06db, 0x14acc9e, 0x21c820f};
  auto round = [](const Expr &value) {
    return value.apply<math::RoundEvenOp>();
  };
  // The whole half turns go to `count`, so that a small rest keeps its digits.
  Expr rest = wide.like(halfTurns), count = wide.like(0);
  for (auto [i, bits] : llvm::enumerate(kInversePi)) {
    Expr term = wide * std::ldexp(bits, -28 * static_cast<int>(i + 1));
    rest = rest + (term - 2 * round(term * 0.5));
    Expr whole = round(rest);
    rest = rest - whole;
    count = count + whole;
  }
  Expr isEven = 2 * round(count * 0.5) == count;
  return select(isEven, rest, -rest) * pi;
}

Expr qfft::approximateSine(const Expr &x, bool isCosine) {
  // Up to here, a count of half turns in f32 leaves an angle under 1.7.
  constexpr double kLargestPlain = 0x1p20, kShifter = 0x1.8p23;
  ImplicitLocOpBuilder &b = x.getBuilder();
  Expr magnitude = x.apply<math::AbsFOp>();
  Expr sum = isCosine ? multiplyAdd(magnitude, 1 / pi, x.like(0.5)) + kShifter
                      : multiplyAdd(magnitude, 1 / pi, x.like(kShifter));
  Expr n = widen(isCosine ? sum - kShifter - 0.5 : sum - kShifter);
  Expr r = multiplyAdd(n, -0x1.1a62633145c07p-53,
                       multiplyAdd(n, -pi, widen(magnitude)));
  auto sine = [&](const Expr &r) {
    return oddSeries(r, {-0.16666653028, 0.0083329002087, -0.00019797689422,
                         2.5801803915e-06})
        .to(x.getElementType());
  };
  auto flip = [](const Expr &value, const Expr &sign) {
    return fromBits(toBits(value).apply<arith::XOrIOp>(sign));
  };
  Expr plain = flip(sine(r), toBits(sum) << 31),
       isHuge = magnitude > kLargestPlain;
  auto branch = scf::IfOp::create(
      b, holdsAnywhere(isHuge),
      [&](OpBuilder &, Location) {
        Expr huge = sine(reduceHugeAngle(widen(magnitude), isCosine ? 0.5 : 0));
        scf::YieldOp::create(b, Value(select(isHuge, huge, plain)));
      },
      [&](OpBuilder &, Location) { scf::YieldOp::create(b, Value(plain)); });
  Expr y(b, branch.getResult(0));
  return isCosine ? y : flip(y, toBits(x) & INT32_MIN);
}

Expr qfft::approximateAtan2(const Expr &y, const Expr &x) {
  Expr up = y.apply<math::AbsFOp>(), along = x.apply<math::AbsFOp>();
  Expr isSteep = up > along;
  // Two zeros give the ratio 0, and two infinities 1.
  Expr isTie = up == along, one = x.like(1);
  Expr least =
      select(isTie, select(up == 0, up, one), select(isSteep, along, up));
  Expr most = select(isTie, one, select(isSteep, up, along));
  Expr angle = oddSeries(widen(least) / widen(most),
                         {-0.33333152735, 0.19993772796, -0.14211054964,
                          0.10666003168, -0.075522108804, 0.043211817522,
                          -0.01636789952, 0.0029206846553});
  angle = select(isSteep, pi / 2 - angle, angle);
  angle = select(toBits(x) < 0, pi - angle, angle);
  return angle.to(x.getElementType()).apply<math::CopySignOp>(y);
}

Expr qfft::approximateErf(const Expr &x) {
  Expr magnitude = x.apply<math::AbsFOp>();
  Expr near =
      polynomial(x * x, {0.12837917, -0.37612626, 0.11283579, -0.026853347,
                         0.005187162, -0.0007997853, 7.806903e-05});
  near = near.apply<math::FmaOp>(x, x);
  // The logarithm of 1 - erf, which from 4 on is too small to count.
  Expr logarithm =
      polynomial(min(magnitude, 4) - 1,
                 {-1.8496056, -2.6389625, -0.84318817, -0.041105732,
                  0.008900148, -0.00063075905, -0.0004885464, 0.00014148853});
  Expr far = (1 - approximateExp(logarithm)).apply<math::CopySignOp>(x);
  return select(magnitude > 1, far, near);
}

/// Of an f64 that holds a positive f32. The series is that of atanh.
static Expr wideLog2(const Expr &x) {
  constexpr int kWideFractionBits = 52;
  ImplicitLocOpBuilder &b = x.getBuilder();
  Expr bits = x.bitcast(b.getI64Type());
  Expr high = bits.apply<arith::ShRUIOp>(bits.like(32)).to(b.getI32Type());
  Expr exponent =
      (high - (llvm::bit_cast<int64_t>(llvm::numbers::inv_sqrt2) >> 32)) >>
      (kWideFractionBits - 32);
  Expr mantissa = (bits - (exponent.to(b.getI64Type()) << kWideFractionBits))
                      .bitcast(b.getF64Type());
  Expr atanh = oddSeries((mantissa - 1) / (mantissa + 1),
                         {1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11, 1. / 13});
  return multiplyAdd(atanh, 2 / ln2, widen(exponent));
}

/// To the precision and within the range that an f32 needs.
static Expr wideExp2(const Expr &x) {
  constexpr double kShifter = 0x1.8p52 + 1023;
  ImplicitLocOpBuilder &b = x.getBuilder();
  Expr limited = min(130, max(-160, x)), sum = limited + kShifter;
  Expr series = polynomial((limited - (sum - kShifter)) * ln2,
                           {1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720,
                            1. / 5040, 1. / 40320});
  return series * (sum.bitcast(b.getI64Type()) << 52).bitcast(b.getF64Type());
}

Expr qfft::approximatePower(const Expr &x, const Expr &exponent) {
  auto isWhole = [](const Expr &value) {
    return value.apply<math::RoundEvenOp>() == value;
  };
  Expr magnitude = x.apply<math::AbsFOp>(), wide = widen(magnitude);
  Expr logarithm = select(wide < INFINITY, wideLog2(wide), wide);
  logarithm = select(wide == 0, wide.like(-INFINITY), logarithm);
  Expr y = wideExp2(logarithm * widen(exponent)).to(x.getElementType());
  Expr one = x.like(1);
  y = select((magnitude == 1) & ((exponent > 0) | (exponent < 1)), one, y);
  Expr ofWhole =
      select(isWhole(exponent * 0.5), y, y.apply<math::CopySignOp>(x));
  y = select(isWhole(exponent), ofWhole,
             select((x < 0) & (magnitude < INFINITY), x.like(NAN), y));
  return select(x == 1, one, select(exponent == 0, one, y));
}
