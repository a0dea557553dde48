//===- Fourier.cpp - Fourier transforms as linalg -------------------------===//
//
// A length with small factors takes one Stockham pass for each. Any other, and
// any dynamic one, becomes a convolution by Bluestein's algorithm.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "qfft/Support/Roots.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr int64_t kLargestRadix = 13;
/// Longer tables of roots are computed at run time.
static constexpr int64_t kLongestConstantTable = 1 << 16;

/// `unitRoot` at run time.
static ComplexExpr emitUnitRoot(ImplicitLocOpBuilder &b, const Index &k,
                                const Index &n) {
  Type f64 = b.getF64Type();
  Index quadrant = (4 * k + n / 2) / n;
  Expr rest = Expr::fromIndex(b, 4 * k - quadrant * n).to(f64);
  Expr angle = rest / Expr::fromIndex(b, n).to(f64) * (-llvm::numbers::pi / 2);
  ComplexExpr root{angle.apply<math::CosOp>(), angle.apply<math::SinOp>()};
  Expr turns = Expr::fromIndex(b, quadrant);
  root = select((turns & 1) == 0, root, {root.im, -root.re});
  return select((turns & 2) == 0, root, {-root.re, -root.im});
}

namespace {

/// Unscaled transforms along one axis, in one direction.
class AxisTransform {
public:
  AxisTransform(ImplicitLocOpBuilder &b, Type element, int64_t axis,
                bool forward)
      : b(b), element(element), axis(axis), forward(forward) {}

  Value run(Value input, const Index &n) {
    std::optional<int64_t> length = n.getConstant();
    if (length && largestPrimeFactor(*length) <= kLargestRadix)
      return runPasses(input, n, makeRoots(n));
    return runBluestein(input, n);
  }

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

private:
  /// The `n` powers of this direction's root of unity, as rows of two floats.
  Value makeRoots(const Index &n) {
    Type real = partType(element);
    double sign = forward ? 1 : -1;
    if (n.getConstant().value_or(INT64_MAX) <= kLongestConstantTable) {
      RootTable roots(*n.getConstant());
      auto type = RankedTensorType::get({*n.getConstant(), 2}, real);
      return makeConstant(b, makeFloats(type, [&](int64_t i) -> double {
                            Wide root = roots(i / 2);
                            return i % 2 ? sign * root.imag() : root.real();
                          }));
    }
    return generate(b, real, {n, 2}, [&](const Shape &position) -> Value {
      ComplexExpr root = emitUnitRoot(b, position[0], n);
      Expr isReal(b, (position[1] == 0).materialize(b));
      return select(isReal, root.re, root.im * sign).to(real);
    });
  }

  ComplexExpr readRoot(Value roots, const Index &k) {
    return {{b, extract(b, roots, {k, 0})}, {b, extract(b, roots, {k, 1})}};
  }

  /// One element of the pass that joins `radix` transforms of length `span`.
  /// Bin `k` of transform `s` lies at `s * span + k`.
  ComplexExpr butterfly(Value input, const Shape &position, const Index &n,
                        const Index &span, int64_t radix, Value roots) {
    Index joined = span * radix;
    Index bin = position[axis] % joined;
    Index first = position[axis] / joined * span + bin % span;
    Index turn = bin * (n / joined);
    SmallVector<ComplexExpr> terms;
    for (int64_t q : llvm::seq(radix)) {
      terms.push_back(read(input, position, first + q * (n / radix)));
      if (q > 0)
        terms.back() =
            terms.back() * readRoot(roots, q == 1 ? turn : q * turn % n);
    }
    // Summing in pairs rounds less.
    for (size_t next = 0; next + 1 < terms.size(); next += 2)
      terms.push_back(terms[next] + terms[next + 1]);
    return terms.back();
  }

  Value runPasses(Value data, const Index &n, Value roots) {
    if (!n.getConstant())
      return runPassesInLoop(data, n, roots);
    for (int64_t span = 1, rest = *n.getConstant(); rest > 1;) {
      int64_t radix = rest % 4 == 0 ? 4 : primeFactors(rest).front();
      data = build(data, n, [&](const Shape &position, const Index &) {
        return butterfly(data, position, n, span, radix, roots);
      });
      span *= radix;
      rest /= radix;
    }
    return data;
  }

  /// For a power of two. Each turn of the loop takes two passes, so that it
  /// ends in the tensor that it began in; a pass too many only copies.
  Value runPassesInLoop(Value data, const Index &n, Value roots) {
    Value bits = math::CountTrailingZerosOp::create(b, Expr::fromIndex(b, n));
    SmallVector<Value> range = materializeAll(b, {0, toIndex(bits), 2});
    Value spare = makeEmpty(b, element, getShape(b, data));
    auto loop = scf::ForOp::create(b, range[0], range[1], range[2], data);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    Index span = toIndex(1 << Expr::fromIndex(b, {b, loop.getInductionVar()}));
    Value carried = loop.getRegionIterArg(0);
    Value middle = generate(b, spare, [&](const Shape &position) {
      return butterfly(carried, position, n, span, 2, roots).join();
    });
    Expr isDone(b, (2 * span == n).materialize(b));
    Index nextSpan = min(2 * span, n / 2);
    scf::YieldOp::create(
        b, generate(b, carried, [&](const Shape &position) {
          ComplexExpr same = read(middle, position, position[axis]);
          return select(isDone, same,
                        butterfly(middle, position, n, nextSpan, 2, roots))
              .join();
        }));
    return loop.getResult(0);
  }

  Index toIndex(Value integer) {
    return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer)};
  }

  /// `j*k = (j^2 + k^2 - (k-j)^2) / 2` turns the transform into a convolution
  /// with a chirp, which transforms of a longer power of two compute.
  Value runBluestein(Value input, const Index &n) {
    Expr zeros =
        Expr::fromIndex(b, 2 * n - 1).apply<math::CountLeadingZerosOp>();
    Index padded = n.getConstant()
                       ? Index(llvm::NextPowerOf2(2 * *n.getConstant() - 1))
                       : toIndex(1 << (64 - zeros));
    Value roots = makeRoots(padded), halfRoots = makeRoots(2 * n);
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
    filter = line.runPasses(filter, padded, roots);

    Value data =
        build(input, padded, [&](const Shape &position, const Index &j) {
          ComplexExpr x = read(input, position, min(j, n - 1));
          return zeroUnless(j < n, x * chirp(j));
        });
    data = runPasses(data, padded, roots);
    // The inverse is the same transform between two conjugations.
    data = build(data, padded, [&](const Shape &position, const Index &k) {
      ComplexExpr bin = read(data, position, k);
      return (bin * line.read(filter, {0}, k)).conjugate();
    });
    data = runPasses(data, padded, roots);
    Expr scale = 1 / Expr::fromIndex(b, padded).to(partType(element));
    return build(data, n, [&](const Shape &position, const Index &k) {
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
    data = AxisTransform(b, elementType(data), axis, forward).run(data, n);
  return data;
}

/// Scales `data`, and keeps only its real part if `element` is real.
static Value normalize(ImplicitLocOpBuilder &b, Value data, Type element,
                       Normalization normalization, ArrayRef<Index> lengths) {
  if (normalization == Normalization::None && isComplex(element))
    return data;
  Index count = normalization == Normalization::None ? 1 : product(lengths);
  Expr divisor = Expr::fromIndex(b, count).to(b.getF64Type());
  if (normalization == Normalization::SqrtN)
    divisor = divisor.apply<math::SqrtOp>();
  Expr factor = (1 / divisor).to(partType(element));
  return mapElements(b, element, data, [&](ComplexExpr x) {
    return ComplexExpr{x.re, isComplex(element) ? x.im : Expr()} *
           ComplexExpr{factor, {}};
  });
}

/// Zeroes the imaginary part of `x` if bin `k` of `n` is its own mirror image.
static ComplexExpr makeEndsReal(ImplicitLocOpBuilder &b, const ComplexExpr &x,
                                const Index &k, const Index &n) {
  Expr isEnd(b, (k == 0 || 2 * k == n).materialize(b));
  return {x.re, select(isEnd, x.im.like(0), x.im)};
}

static Value lowerComplexToComplex(ImplicitLocOpBuilder &b, FftC2COp op) {
  Shape lengths = getTransformLengths(b, op);
  Value data =
      transformAxes(b, op.getInput(), op.getAxes(), lengths, op.getForward());
  return normalize(b, data, elementType(data), op.getNormalization(), lengths);
}

/// Other forms are decomposed to the one-sided transform of floats first.
static Value lowerRealToComplex(ImplicitLocOpBuilder &b, FftR2COp op) {
  Shape lengths = getTransformLengths(b, op);
  SmallVector<int64_t> axes = op.getAxes();
  Type element = elementType(op.getResult());
  const Index &n = lengths.back();
  AxisTransform halved(b, element, axes.pop_back_val(), /*forward=*/true);
  Value full = halved.run(convertElements(b, op.getInput(), element), n);
  Value half =
      halved.build(full, n / 2 + 1, [&](const Shape &position, const Index &k) {
        return makeEndsReal(b, halved.read(full, position, k), k, n);
      });
  return normalize(b, transformAxes(b, half, axes, lengths, /*forward=*/true),
                   element, op.getNormalization(), lengths);
}

static Value lowerComplexToReal(ImplicitLocOpBuilder &b, FftC2ROp op) {
  Shape lengths = getTransformLengths(b, op);
  SmallVector<int64_t> axes = op.getAxes();
  const Index &n = lengths.back();
  AxisTransform halved(b, elementType(op.getInput()), axes.pop_back_val(),
                       /*forward=*/false);
  Value half =
      transformAxes(b, op.getInput(), axes, lengths, /*forward=*/false);
  Value full =
      halved.build(half, n, [&](const Shape &position, const Index &k) {
        ComplexExpr bin = halved.read(half, position, min(k, n - k));
        Expr isMirrored(b, (n < 2 * k).materialize(b));
        return makeEndsReal(b, select(isMirrored, bin.conjugate(), bin), k, n);
      });
  return normalize(b, halved.run(full, n), elementType(op.getResult()),
                   op.getNormalization(), lengths);
}

void qfft::populateFourierLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerComplexToComplex);
  addLowering(patterns, lowerRealToComplex);
  addLowering(patterns, lowerComplexToReal);
}
