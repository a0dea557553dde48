//===- MatrixFft.cpp - A transform as products of real matrices -----------===//
//
// Every host vectorizes a matrix product, and elementwise ops on floats whose
// indexing maps only permute. So the data lies as `[part, sample, column]`,
// with a column for each transform. A pass multiplies the samples' leading
// factor by the matrix of a short transform, twiddles, and moves that factor to
// the front of the columns, where the bins end up in order.
//
//===----------------------------------------------------------------------===//

#include "MatrixFft.h"

#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "qfft/Support/Roots.h"

using namespace mlir;
using namespace mlir::qfft;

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

Roots Roots::make(ImplicitLocOpBuilder &b, Type real, const Index &n,
                  bool forward, const std::array<Index, 2> &shape,
                  function_ref<Index(const Index &, const Index &)> exponent) {
  double sign = forward ? 1 : -1;
  auto makePart = [&](bool isImaginary) {
    if (n.getConstant().value_or(INT64_MAX) > kLongestConstantTable)
      return generate(b, real, shape, [&](const Shape &position) -> Value {
        ComplexExpr root =
            emitUnitRoot(b, exponent(position[0], position[1]), n);
        return (isImaginary ? root.im * sign : root.re).to(real);
      });
    RootTable roots(*n.getConstant());
    auto type = RankedTensorType::get(getStaticShape(shape), real);
    int64_t columns = type.getDimSize(1);
    return makeConstant(
        b, makeFloats(type, [&](int64_t i) -> double {
          Wide root = roots(*exponent(i / columns, i % columns).getConstant());
          return isImaginary ? sign * root.imag() : root.real();
        }));
  };
  return {makePart(false), makePart(true)};
}

/// As few as will do, and as even as can be.
static SmallVector<int64_t> chooseRadices(int64_t n) {
  auto factors = primeFactors(n);
  llvm::sort(factors, std::greater());
  for (size_t count = 1;; ++count) {
    SmallVector<int64_t> radices(count, 1);
    for (int64_t factor : factors)
      *llvm::min_element(radices) *= factor;
    if (*llvm::max_element(radices) <= kLargestRadix)
      return radices;
  }
}

/// The short transform, with the parts of its input side by side, and those of
/// its result one above the other.
static Value makeMatrix(ImplicitLocOpBuilder &b, Type real, int64_t radix,
                        bool forward, int64_t partsIn, int64_t partsOut) {
  RootTable roots(radix);
  int64_t columns = partsIn * radix;
  return makeConstant(
      b, makeFloats(RankedTensorType::get({partsOut * radix, columns}, real),
                    [&](int64_t i) -> double {
                      int64_t row = i / columns, column = i % columns,
                              turn = row / radix - column / radix;
                      Wide root = roots(row * column % radix);
                      return turn == 0 ? root.real()
                                       : root.imag() * (forward ? turn : -turn);
                    }));
}

/// `tensor`, whose dims follow `axes` of the result; -1 marks a size of 1.
static Operand along(Value tensor, ArrayRef<int64_t> axes) {
  Operand operand(tensor);
  for (auto [dim, axis] : llvm::zip_equal(operand.dims, axes))
    dim.axis = axis < 0 ? std::nullopt : std::optional(axis);
  return operand;
}

/// In a body, the part of `z` that the first loop has reached.
static Value pickPart(ImplicitLocOpBuilder &b, const ComplexExpr &z) {
  if (!z.im)
    return z.re;
  Index part(b, linalg::IndexOp::create(b, 0).getResult());
  return select(Expr(b, (part == 0).materialize(b)), z.re, z.im);
}

/// From `[part, bin, rest, column]` to `[part, rest, bin, column]`.
static Value twiddle(ImplicitLocOpBuilder &b, Value data, bool forward) {
  Shape shape = getShape(b, data);
  std::swap(shape[1], shape[2]);
  Roots roots = Roots::make(b, elementType(data), shape[1] * shape[2], forward,
                            {shape[1], shape[2]}, std::multiplies<Index>());
  auto part = [&](int64_t i) {
    return along(slice(b, data, 0, i, 1), {-1, 2, 1, 3});
  };
  return mapElements(
      b, elementType(data), shape,
      {part(0), part(1), along(roots.re, {1, 2}), along(roots.im, {1, 2})},
      [&](ArrayRef<Expr> x) {
        return pickPart(b, ComplexExpr{x[0], x[1]} * ComplexExpr{x[2], x[3]});
      });
}

Value qfft::transformByMatrices(ImplicitLocOpBuilder &b, Value input,
                                int64_t axis, int64_t n, bool forward,
                                const Index &kept, Type result) {
  Type real = partType(result);
  Shape shape = getShape(b, input), batch = shape;
  batch.erase(batch.begin() + axis);
  // Upstream's verifier refuses any slice of an empty tensor.
  if (product(batch).is(0)) {
    shape[axis] = kept;
    return makeEmpty(b, result, shape);
  }
  // Where each axis of the input lies behind the parts.
  SmallVector<int64_t> places;
  for (int64_t dim : llvm::seq(rankOf(input)))
    places.push_back(dim == axis ? 1 : dim + 1 + (dim < axis));
  auto inPlanes = [&](int64_t parts, const Index &samples) {
    Shape planes = {parts, samples};
    llvm::append_range(planes, batch);
    return planes;
  };
  int64_t parts = isComplex(elementType(input)) ? 2 : 1;
  Value data = mapElements(b, real, inPlanes(parts, shape[axis]),
                           along(input, places), [&](ArrayRef<Expr> x) {
                             return pickPart(b, ComplexExpr::split(b, x[0]));
                           });
  data = padWithZeros(b, data, 1, 0, n);

  Index columns = product(batch);
  int64_t rest = n;
  for (int64_t radix : chooseRadices(n)) {
    rest /= radix;
    int64_t partsOut = rest > 1 || isComplex(result) ? 2 : 1;
    Value matrix = makeMatrix(b, real, radix, forward, parts, partsOut);
    data = multiplyMatrices(b, matrix,
                            reshape(b, data, {parts * radix, rest * columns}));
    parts = partsOut;
    if (rest > 1)
      data =
          twiddle(b, reshape(b, data, {parts, radix, rest, columns}), forward);
    columns = columns * radix;
  }

  data = slice(b, reshape(b, data, inPlanes(parts, n)), 1, 0, kept);
  SmallVector<int64_t> axes(places.size() + 1, -1);
  for (auto [dim, place] : llvm::enumerate(places))
    axes[place] = dim;
  SmallVector<Operand> planes;
  for (int64_t part : llvm::seq(parts))
    planes.push_back(along(slice(b, data, 0, part, 1), axes));
  shape[axis] = kept;
  return mapElements(b, result, shape, planes, [](ArrayRef<Expr> x) {
    return ComplexExpr::fromParts(x).join();
  });
}
