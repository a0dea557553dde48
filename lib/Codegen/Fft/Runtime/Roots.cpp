//===- Roots.cpp - Roots of unity, computed by the kernel -----------------===//

#include "Roots.h"

#include "qfft/IR/ElementTypes.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::qfft;

ComplexExpr Strided::load(const Index &i, int64_t width) const {
  Index place = i * step;
  return {first.load(place, width), first.load(place + toImaginary, width)};
}

ComplexExpr Strided::loadOne(const Index &i, int64_t width) const {
  Index place = i * step;
  return {broadcast(first.loadScalar(place), width),
          broadcast(first.loadScalar(place + toImaginary), width)};
}

void Strided::store(const Index &i, const ComplexExpr &x) const {
  Index place = i * step;
  first.store(place, x.re);
  first.store(place + toImaginary, x.im);
}

Expr qfft::countFrom(Kernel &kernel, const Index &first, int64_t width) {
  ImplicitLocOpBuilder &b = kernel.b;
  Expr offsets = Lanes(width).getOffsets(b, b.getI32Type());
  return broadcastIndex(b, first, b.getI32Type(), width) + offsets;
}

/// The Taylor series of `cos x` or `sin x / x`, up to the power `degree` of the
/// function itself.
static Expr sumSeries(const Expr &square, int degree) {
  auto coefficient = [&](int power) {
    return square.like((power / 2 % 2 ? -1 : 1) / std::tgamma(power + 1));
  };
  Expr sum = coefficient(degree);
  for (int power = degree - 2; power >= 0; power -= 2)
    sum = fma(sum, square, coefficient(power));
  return sum;
}

ComplexExpr qfft::computeRoots(Type real, const Expr &j, const Expr &k,
                               const Index &n) {
  ImplicitLocOpBuilder &b = j.getBuilder();
  Type wide = b.getF64Type();
  int64_t width = widthOf(j);
  Expr length = Expr::fromIndex(b, n).to(b.getI32Type());
  Expr wideLength = length.to(wide);
  Expr perProduct = broadcast(4 / wideLength, width);
  Expr perRest = broadcast(llvm::numbers::pi / 2 / wideLength, width);
  Expr wideJ = j.to(wide), wideK = k.to(wide);
  Expr quarters = (wideJ * wideK * perProduct + 0.5).to(b.getI32Type());
  // The rest is small, so it is exact although both products wrap.
  Expr whole = quarters * broadcast(length, width);
  Expr angle = (((j * k) << 2) - whole).to(wide) * perRest;

  // Within an eighth of a turn, these terms give all digits.
  Expr square = angle * angle;
  Expr cosine = sumSeries(square, real.isF32() ? 10 : 16).to(real);
  Expr sine = (angle * sumSeries(square, real.isF32() ? 9 : 17)).to(real);
  ComplexExpr root{cosine, -sine};
  Expr isEven = (quarters & 1) == 0;
  root = select(isEven, root, {root.im, -root.re});
  Expr isAbove = (quarters & 2) == 0;
  return select(isAbove, root, {-root.re, -root.im});
}

Strided RootGrid::getColumn(const Index &column) const {
  Index run = column / width;
  return Strided::vectors(buffer.from(run * rows * 2 * width + column % width),
                          width);
}

void RootGrid::fill(Kernel &kernel, const Index &columns,
                    const Index &n) const {
  kernel.loop(0, ceilDiv(columns, width), [&](const Index &run) {
    Expr column = countFrom(kernel, run * width, width);
    Strided roots = getColumn(run * width);
    kernel.loop(0, rows, [&](const Index &row) {
      Expr factor = broadcastIndex(kernel.b, row, kernel.b.getI32Type(), width);
      roots.store(row, computeRoots(buffer.getScalarType(), factor, column, n));
    });
  });
}

void Chirp::fill(Kernel &kernel, const Strided &signal, const Index &length,
                 const Index &inCount, const Index &outCount,
                 const Expr &scale) const {
  constexpr int64_t kCyclesPerRun = 40;
  Type real = scale.getType();
  int64_t width = kernel.target.getLanes(byteSize(real));
  kernel.parallelLoop(ceilDiv(n, width), kCyclesPerRun, [&](const Index &run) {
    Expr j = countFrom(kernel, run * width, width);
    roots.store(run * width, computeRoots(real, j, j, 2 * n));
  });
  Expr factor = broadcast(scale, width), zero = factor.like(0);
  kernel.loop(
      outCount / width, ceilDiv(length, width) + 1,
      [&](const Index &run) { signal.store(run * width, {zero, zero}); });
  auto copy = [&](const Index &begin, const Index &end, bool isNegative) {
    Lanes order = isNegative ? Lanes(width).reversed() : Lanes(width);
    kernel.loop(0, ceilDiv(end - begin, width), [&](const Index &run) {
      Index j = begin + kernel.getRunStart(run, width, end - begin);
      signal.store(isNegative ? length - j - (width - 1) : j,
                   roots.load(j, width).conjugate().map([&](const Expr &part) {
                     return order.arrange(part * factor);
                   }));
    });
  };
  copy(0, outCount, /*isNegative=*/false);
  copy(1, inCount, /*isNegative=*/true);
}
