//===- NarrowFloats.cpp - Floats of under 32 bits, in integer ops ---------===//

#include "NarrowFloats.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr int kFractionBits = 23, kBias = 127;
static constexpr int kSignBit = 0x80, kF32Infinity = 0x7f800000;

Expr qfft::roundToOdd(const Expr &wide) {
  Type f32 = wide.getBuilder().getF32Type(),
       i32 = wide.getBuilder().getI32Type();
  Expr nearest = wide.to(f32);
  Expr back = nearest.to(wide.getElementType()).apply<math::AbsFOp>();
  Expr exact = wide.apply<math::AbsFOp>();
  Expr wentUp = (back > exact).to(i32);
  Expr wentDown = (back < exact).to(i32);
  Expr towardZero = nearest.bitcast(i32) - wentUp;
  return (towardZero | (wentUp | wentDown)).bitcast(f32);
}

Expr qfft::dropBitsToEven(const Expr &bits, int count) {
  Expr lastKept = (bits >> count) & 1;
  return (bits + ((1 << (count - 1)) - 1) + lastKept) >> count;
}

namespace {

struct Float8Format {
  explicit Float8Format(Type type) {
    const llvm::fltSemantics &semantics =
        cast<FloatType>(type).getFloatSemantics();
    auto bitsOf = [](const APFloat &x) -> int {
      return x.bitcastToAPInt().getZExtValue();
    };
    fractionBits = APFloat::semanticsPrecision(semantics) - 1;
    leastExponent = APFloat::semanticsMinExponent(semantics);
    largest = bitsOf(APFloat::getLargest(semantics));
    nan = bitsOf(APFloat::getQNaN(semantics));
  }

  /// What takes the exponent field to that of an f32.
  int getRebias() const { return (kBias - 1 + leastExponent) << kFractionBits; }
  /// The distance between subnormals.
  double getSpacing() const {
    return std::ldexp(1, leastExponent - fractionBits);
  }
  bool hasInfinity() const { return largest + 1 != nan; }
  /// If not, its bits are those of the only NaN.
  bool hasNegativeZero() const { return nan != kSignBit; }

  int fractionBits, leastExponent;
  /// As bits. Those after `largest` stand for an overflow in every format.
  int largest, nan;
};

} // namespace

Expr qfft::widenFloat8(const Expr &narrow) {
  ImplicitLocOpBuilder &b = narrow.getBuilder();
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  Float8Format format(narrow.getElementType());
  Expr bits = narrow.bitcast(b.getI8Type()).to(i32);
  Expr magnitude = bits & (kSignBit - 1);
  Expr shifted = magnitude << (kFractionBits - format.fractionBits);
  Expr subnormal = (magnitude.to(f32) * format.getSpacing()).bitcast(i32);
  Expr absolute = select(magnitude < (1 << format.fractionBits), subnormal,
                         shifted + format.getRebias());
  Expr isSpecial =
      format.hasNegativeZero() ? magnitude > format.largest : bits == -kSignBit;
  constexpr int kF32NaN = 0x7fc00000;
  absolute =
      select(isSpecial,
             format.hasInfinity() ? shifted | kF32Infinity : bits.like(kF32NaN),
             absolute);
  return (absolute | (bits & INT32_MIN)).bitcast(f32);
}

Expr qfft::narrowToFloat8(const Expr &x, Type float8) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  Float8Format format(float8);
  Expr bits = x.bitcast(i32);
  Expr magnitude = bits & INT32_MAX;
  Expr normal = min(dropBitsToEven(magnitude - format.getRebias(),
                                   kFractionBits - format.fractionBits),
                    format.largest + 1);
  // The last bit of this sum is worth one step between subnormals.
  auto shifter =
      static_cast<float>(std::ldexp(format.getSpacing(), kFractionBits));
  Expr subnormal = (magnitude.bitcast(f32) + shifter).bitcast(i32) -
                   llvm::bit_cast<int32_t>(shifter);
  Expr absolute = select(magnitude < format.getRebias() + (1 << kFractionBits),
                         subnormal, normal);
  if (format.hasInfinity())
    absolute =
        select(magnitude > kF32Infinity, bits.like(format.nan), absolute);
  Expr result = absolute | ((bits >> 24) & kSignBit);
  if (!format.hasNegativeZero())
    result = select(absolute == 0, absolute, result);
  return result.to(b.getI8Type()).bitcast(float8);
}
