//===- Fourier.cpp - Fourier transforms as linalg -------------------------===//
//
// A length with small factors runs as matrix products. Any other, and any
// dynamic one, becomes a convolution by Bluestein's algorithm.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "MatrixFft.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/Support/Roots.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Unscaled transforms along one axis, in one direction.
class AxisTransform {
public:
  AxisTransform(ImplicitLocOpBuilder &b, Type element, int64_t axis,
                bool forward)
      : b(b), element(element), axis(axis), forward(forward) {}

  /// Gives the first `kept` elements, of which a real `result` type takes the
  /// real parts. The input may be real too, or end early in place of zeros.
  Value run(Value input, const Index &n, const Index &kept, Type result) {
    std::optional<int64_t> length = n.getConstant();
    if (length && largestPrimeFactor(*length) <= kLargestRadix)
      return transformByMatrices(b, input, axis, *length, forward, kept,
                                 result);
    Value all = runBluestein(
        padWithZeros(b, convertElements(b, input, element), axis, 0, n), n,
        kept);
    return isComplex(result) ? all
                             : mapElements(b, result, all, [](ComplexExpr z) {
                                 return ComplexExpr{z.re, {}};
                               });
  }

private:
  ComplexExpr read(Value tensor, Shape position, const Index &along) {
    position[axis] = along;
    return ComplexExpr::split(b, extract(b, tensor, position));
  }

  /// A tensor like `model`, but with `n` elements on the axis.
  Value build(Value model, const Index &n,
              function_ref<ComplexExpr(const Shape &, const Index &)> body) {
    Shape shape = getShape(b, model);
    shape[axis] = n;
    return generate(b, element, shape, [&](const Shape &position) {
      return body(position, position[axis]).join();
    });
  }

  /// The `n` powers of this direction's root of unity.
  Roots makeRoots(const Index &n) {
    return Roots::make(b, partType(element), n, forward, {n, 1},
                       [](const Index &k, const Index &) { return k; });
  }

  ComplexExpr readRoot(const Roots &roots, const Index &k) {
    return {{b, extract(b, roots.re, {k, 0})},
            {b, extract(b, roots.im, {k, 0})}};
  }

  /// One element of the pass that joins two transforms of length `span`. Bin
  /// `k` of transform `s` lies at `s * span + k`.
  ComplexExpr butterfly(Value input, const Shape &position, const Index &n,
                        const Index &span, const Roots &roots) {
    Index joined = span * 2;
    Index bin = position[axis] % joined;
    Index first = position[axis] / joined * span + bin % span;
    ComplexExpr even = read(input, position, first);
    ComplexExpr odd = read(input, position, first + n / 2);
    return even + odd * readRoot(roots, bin * (n / joined));
  }

  /// For a dynamic length, each turn of a loop takes two passes, so that it
  /// ends in the tensor that it began in; a pass too many only copies.
  Value runPowerOfTwo(Value data, const Index &n) {
    if (n.getConstant())
      return run(data, n, n, element);
    Roots roots = makeRoots(n);
    Value bits = math::CountTrailingZerosOp::create(b, Expr::fromIndex(b, n));
    SmallVector<Value> range = materializeAll(b, {0, toIndex(bits), 2});
    Value spare = makeEmpty(b, element, getShape(b, data));
    auto loop = scf::ForOp::create(b, range[0], range[1], range[2], data);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    Index span = toIndex(1 << Expr::fromIndex(b, {b, loop.getInductionVar()}));
    Value carried = loop.getRegionIterArg(0);
    Value middle = generate(b, spare, [&](const Shape &position) {
      return butterfly(carried, position, n, span, roots).join();
    });
    Expr isDone(b, (2 * span == n).materialize(b));
    Index nextSpan = min(2 * span, n / 2);
    scf::YieldOp::create(
        b, generate(b, carried, [&](const Shape &position) {
          ComplexExpr same = read(middle, position, position[axis]);
          return select(isDone, same,
                        butterfly(middle, position, n, nextSpan, roots))
              .join();
        }));
    return loop.getResult(0);
  }

  Index toIndex(Value integer) {
    return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer)};
  }

  /// `j*k = (j^2 + k^2 - (k-j)^2) / 2` turns the transform into a convolution
  /// with a chirp, which transforms of a longer power of two compute.
  Value runBluestein(Value input, const Index &n, const Index &kept) {
    Expr zeros =
        Expr::fromIndex(b, 2 * n - 1).apply<math::CountLeadingZerosOp>();
    Index padded = n.getConstant()
                       ? Index(llvm::NextPowerOf2(2 * *n.getConstant() - 1))
                       : toIndex(1 << (64 - zeros));
    Roots halfRoots = makeRoots(2 * n);
    auto chirp = [&](const Index &j) {
      return readRoot(halfRoots, j * j % (2 * n));
    };
    auto zeroUnless = [&](const Condition &condition, const ComplexExpr &x) {
      return select(Expr(b, condition.materialize(b)), x,
                    ComplexExpr::split(b, makeZero(b, element)));
    };

    AxisTransform line(b, element, 0, forward);
    Value filter = generate(b, element, {padded}, [&](const Shape &position) {
      Index distance = min(position[0], padded - position[0]);
      return zeroUnless(distance < n, chirp(distance).conjugate()).join();
    });
    filter = line.runPowerOfTwo(filter, padded);

    Value data =
        build(input, padded, [&](const Shape &position, const Index &j) {
          ComplexExpr x = read(input, position, min(j, n - 1));
          return zeroUnless(j < n, x * chirp(j));
        });
    data = runPowerOfTwo(data, padded);
    // The inverse is the same transform between two conjugations.
    data = build(data, padded, [&](const Shape &position, const Index &k) {
      ComplexExpr bin = read(data, position, k);
      return (bin * line.read(filter, {0}, k)).conjugate();
    });
    data = runPowerOfTwo(data, padded);
    Expr scale = 1 / Expr::fromIndex(b, padded).to(partType(element));
    return build(data, kept, [&](const Shape &position, const Index &k) {
      ComplexExpr sum = read(data, position, k).conjugate();
      return sum * chirp(k) * ComplexExpr{scale, {}};
    });
  }

  ImplicitLocOpBuilder &b;
  Type element;
  int64_t axis;
  bool forward;
};

} // namespace

static Value transformAxes(ImplicitLocOpBuilder &b, Value data,
                           ArrayRef<int64_t> axes, ArrayRef<Index> lengths,
                           bool forward) {
  for (auto [axis, n] : llvm::zip(axes, lengths))
    data = AxisTransform(b, elementType(data), axis, forward)
               .run(data, n, n, elementType(data));
  return data;
}

static Value normalize(ImplicitLocOpBuilder &b, Value data,
                       Normalization normalization, ArrayRef<Index> lengths) {
  if (normalization == Normalization::None)
    return data;
  Type element = elementType(data);
  Expr divisor = Expr::fromIndex(b, product(lengths)).to(b.getF64Type());
  if (normalization == Normalization::SqrtN)
    divisor = divisor.apply<math::SqrtOp>();
  Expr factor = (1 / divisor).to(partType(element));
  return mapElements(b, element, data, [&](ComplexExpr x) {
    return x * ComplexExpr{factor, {}};
  });
}

/// Zeroes the imaginary part of each bin that is its own mirror image among
/// `n`, and multiplies the others by `factor`.
static Value makeEndsReal(ImplicitLocOpBuilder &b, Value half, int64_t axis,
                          const Index &n, double factor) {
  return mapElements(b, elementType(half), half, [&](ComplexExpr x) {
    Index k(b, linalg::IndexOp::create(b, axis).getResult());
    Expr isEnd(b, (k == 0 || 2 * k == n).materialize(b));
    return select(isEnd, {x.re, x.im.like(0)},
                  x * ComplexExpr{x.re.like(factor), {}});
  });
}

static Value lowerComplexToComplex(ImplicitLocOpBuilder &b, FftC2COp op) {
  Shape lengths = getTransformLengths(b, op);
  Value data =
      transformAxes(b, op.getInput(), op.getAxes(), lengths, op.getForward());
  return normalize(b, data, op.getNormalization(), lengths);
}

/// Other forms are decomposed to the one-sided transform of floats first.
static Value lowerRealToComplex(ImplicitLocOpBuilder &b, FftR2COp op) {
  Shape lengths = getTransformLengths(b, op);
  SmallVector<int64_t> axes = op.getAxes();
  Type element = elementType(op.getResult());
  const Index &n = lengths.back();
  int64_t axis = axes.pop_back_val();
  Value half = AxisTransform(b, element, axis, /*forward=*/true)
                   .run(op.getInput(), n, n / 2 + 1, element);
  half = makeEndsReal(b, half, axis, n, 1);
  return normalize(b, transformAxes(b, half, axes, lengths, /*forward=*/true),
                   op.getNormalization(), lengths);
}

static Value lowerComplexToReal(ImplicitLocOpBuilder &b, FftC2ROp op) {
  Shape lengths = getTransformLengths(b, op);
  SmallVector<int64_t> axes = op.getAxes();
  const Index &n = lengths.back();
  int64_t axis = axes.pop_back_val();
  Value half =
      transformAxes(b, op.getInput(), axes, lengths, /*forward=*/false);
  // A bin and its mirror image add up to twice its real part.
  Value doubled = makeEndsReal(b, half, axis, n, 2);
  Value signal = AxisTransform(b, elementType(half), axis, /*forward=*/false)
                     .run(doubled, n, n, elementType(op.getResult()));
  return normalize(b, signal, op.getNormalization(), lengths);
}

void qfft::populateFourierLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerComplexToComplex);
  addLowering(patterns, lowerRealToComplex);
  addLowering(patterns, lowerComplexToReal);
}
