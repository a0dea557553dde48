//===- Convolution.cpp - Convolutions as linalg ---------------------------===//
//
// A forward convolution is one reduction over its padded input. In a transposed
// one, a matrix product multiplies each input by each tap once, and a second op
// sums, for each output, the taps of its stride phase. No zero is inserted.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "qfft/Support/Roots.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// The taps that reach the outputs of one axis. Those of one output lie
/// `period` apart.
struct Taps {
  Taps(const ConvolutionAxis &axis, const Index &inputs, const Index &kernel)
      : axis(axis), inputs(inputs), kernel(kernel),
        divisor(std::gcd(axis.stride, axis.dilation)),
        period(axis.stride / divisor) {}

  Index getMostPerOutput() const { return ceilDiv(kernel, period); }

  /// Finds the input and the tap behind the `count`-th term of `output`.
  Condition find(const Index &output, const Index &count, Index &input,
                 Index &tap) const {
    Index shifted = output + axis.padBegin;
    Index uncropped = max(shifted, 0);
    int64_t inverse = modularInverse(axis.dilation / divisor, period);
    tap = uncropped / divisor % period * inverse % period + count * period;
    Index distance = shifted - tap * axis.dilation;
    input = max(distance, 0) / axis.stride;
    return distance == input * axis.stride && input < inputs && tap < kernel;
  }

  ConvolutionAxis axis;
  Index inputs, kernel;
  int64_t divisor, period;
};

} // namespace

/// The entry of a parameter that has one value, or one for each channel.
static Expr readPerChannel(ImplicitLocOpBuilder &b, Value parameter,
                           const Index &channel) {
  Shape position(rankOf(parameter));
  if (position.size() == 1)
    position[0] = select(getShape(b, parameter)[0] == 1, 0, channel, b);
  return {b, extract(b, parameter, position)};
}

namespace {

class Lowering {
public:
  Lowering(ImplicitLocOpBuilder &b, ConvolutionOpInterface op)
      : b(b), op(op), geometry(op.getGeometry()), groups(geometry.groups),
        element(elementType(op->getResult(0))),
        sumType(isFloat(element)        ? Type(precisionOf(element))
                : element.isInteger(64) ? element
                                        : b.getI32Type()),
        x(getLogicalShape(geometry.data, getShape(b, op.getData()), "NCHW")),
        w(getLogicalShape(geometry.kernel, getShape(b, op.getWeight()),
                          "IOHW")) {
    std::tie(depth, width) = geometry.getGroupChannels(w[0], w[1]);
    shape = {x[0], geometry.axes[0].getOutputSize(x[2], w[2]),
             geometry.axes[1].getOutputSize(x[3], w[3]), groups, width};
  }

  Value run() {
    Value sums = geometry.isForward() ? sumWindows() : sumPhases();
    sums = reshape(b, sums, {shape[0], shape[1], shape[2], groups * width});
    return changeLayout(b, convertElements(b, sums, element),
                        Layout::get("NHWC"), geometry.out);
  }

private:
  /// The data less its zero point, as NHWC.
  Value centerData(Type type) {
    Value data =
        changeLayout(b, op.getData(), geometry.data, Layout::get("NHWC"));
    Value given = op.getZeroPoints()[0];
    Expr zeroPoint = given ? readPerChannel(b, given, 0).to(sumType) : Expr();
    if (!given)
      return convertElements(b, data, type);
    return mapElements(b, type, getShape(b, data), {data},
                       [&](ArrayRef<Expr> values) -> Value {
                         return (values[0].to(sumType) - zeroPoint).to(type);
                       });
  }

  /// The weight less its zero point, as [group, c, kh, kw, m].
  Value centerWeight(Type type) {
    return generate(
        b, type, {groups, depth, w[2], w[3], width}, [&](Shape p) -> Value {
          Index output = p[0] * width + p[4];
          Shape logical = geometry.isForward()
                              ? Shape{p[1], output, p[2], p[3]}
                              : Shape{p[0] * depth + p[1], p[4], p[2], p[3]};
          Expr value = Expr(b, extract(b, op.getWeight(),
                                       getPhysicalPosition(geometry.kernel,
                                                           logical, "IOHW")))
                           .to(sumType);
          if (Value zeroPoint = op.getZeroPoints()[1])
            value = value - readPerChannel(b, zeroPoint, output).to(sumType);
          return value.to(type);
        });
  }

  /// Of the sum at `position` in `shape`.
  Expr readBias(ArrayRef<Index> position) {
    return op.getBias() ? Expr(b, extract(b, op.getBias(),
                                          position[3] * width + position[4]))
                              .to(sumType)
                        : Expr(b, sumType, 0);
  }

  Value sumWindows();
  Value sumPhases();

  ImplicitLocOpBuilder &b;
  ConvolutionOpInterface op;
  ConvolutionGeometry geometry;
  int64_t groups;
  Type element, sumType;
  /// The sizes of the data as NCHW, of the weight as IOHW, and of the sums.
  Shape x, w, shape;
  /// The input and the output channels of one group.
  Index depth, width;
};

} // namespace

Value Lowering::sumWindows() {
  Value data = centerData(sumType);
  for (auto [i, axis] : llvm::enumerate(geometry.axes)) {
    int64_t before = std::max<int64_t>(axis.padBegin, 0);
    data = padWithZeros(b, data, 1 + i, before,
                        x[2 + i] + before + std::max<int64_t>(axis.padEnd, 0));
  }
  Shape padded = getShape(b, data);
  data = reshape(b, data, {padded[0], padded[1], padded[2], groups, depth});
  Value weight = centerWeight(sumType);
  Value initial = generate(
      b, sumType, shape, [&](const Shape &p) -> Value { return readBias(p); });

  // With the outputs innermost, plain loops vectorize without reordering a sum.
  AffineExpr n, down, across, g, kh, kw, c, m;
  bindDims(b.getContext(), n, down, across, g, kh, kw, c, m);
  auto locate = [&](int i, AffineExpr output, AffineExpr tap) {
    const ConvolutionAxis &axis = geometry.axes[i];
    return output * axis.stride + tap * axis.dilation -
           std::min<int64_t>(axis.padBegin, 0);
  };
  SmallVector<AffineMap> maps = AffineMap::inferFromExprList(
      ArrayRef<ArrayRef<AffineExpr>>{
          {n, locate(0, down, kh), locate(1, across, kw), g, c},
          {g, c, kh, kw, m},
          {n, down, across, g, m}},
      b.getContext());
  SmallVector<utils::IteratorType> iterators(8, utils::IteratorType::parallel);
  std::fill_n(&iterators[4], 3, utils::IteratorType::reduction);
  return linalg::GenericOp::create(
             b, initial.getType(), ValueRange{data, weight}, initial, maps,
             iterators,
             [&](OpBuilder &, Location, ValueRange v) {
               linalg::YieldOp::create(
                   b, Value(Expr(b, v[2]) + Expr(b, v[0]) * Expr(b, v[1])));
             })
      .getResult(0);
}

Value Lowering::sumPhases() {
  // Floats multiply faster than words, and hold this many products of two
  // differences of bytes exactly.
  constexpr int64_t kMostExactInFloats = 256;
  bool fitsFloats = isByte(elementType(op.getData())) &&
                    (depth <= kMostExactInFloats).isTrue();
  Type productType = fitsFloats ? b.getF32Type() : sumType;

  // For each group, [n, i, j] by [c] times [c] by [kh, kw, m].
  Operand pixels(
      reshape(b, centerData(productType), {x[0] * x[2] * x[3], groups, depth}));
  std::swap(pixels.dims[0], pixels.dims[1]);
  Value lhs =
      groups == 1
          ? reshape(b, pixels.tensor, {1, x[0] * x[2] * x[3], depth})
          : mapElements(
                b, productType, {groups, x[0] * x[2] * x[3], depth}, pixels,
                [](ArrayRef<Expr> values) -> Value { return values[0]; });
  Value products =
      multiplyMatrices(b, lhs,
                       reshape(b, centerWeight(productType),
                               {groups, depth, w[2] * w[3] * width}));
  products =
      reshape(b, products, {groups, x[0], x[2], x[3], w[2], w[3], width});

  std::array<Taps, 2> taps = {Taps(geometry.axes[0], x[2], w[2]),
                              Taps(geometry.axes[1], x[3], w[3])};
  Index across = taps[1].getMostPerOutput(),
        terms = taps[0].getMostPerOutput() * across;
  return generate(b, sumType, shape, [&](Shape p) {
    return accumulate(
        b, readBias(p), terms, [&](Value sum, const Index &term) -> Value {
          Shape source = {p[3], p[0], 0, 0, 0, 0, p[4]};
          Condition reaches =
              taps[0].find(p[1], term / across, source[2], source[4]);
          reaches = reaches &&
                    taps[1].find(p[2], term % across, source[3], source[5]);
          for (Index &along : MutableArrayRef(source).slice(2, 4))
            along = select(reaches, along, 0, b);
          Expr total =
              Expr(b, sum) + Expr(b, extract(b, products, source)).to(sumType);
          return select(Expr(b, reaches.materialize(b)), total, Expr(b, sum));
        });
  });
}

template <typename OpTy>
static Value lowerConvolution(ImplicitLocOpBuilder &b, OpTy op) {
  return Lowering(b, op).run();
}

void qfft::populateConvolutionLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerConvolution<Conv2DOp>);
  addLowering(patterns, lowerConvolution<Conv2DTransposeOp>);
  addLowering(patterns, lowerConvolution<QnnConv2DOp>);
  addLowering(patterns, lowerConvolution<QnnConv2DTransposeOp>);
}
