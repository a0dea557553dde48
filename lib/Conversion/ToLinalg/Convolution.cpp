//===- Convolution.cpp - Transposed convolutions as linalg ----------------===//
//
// A matrix product multiplies each input by each tap once. A second op sums,
// for each output, the taps of its stride phase. No zero is inserted anywhere.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "qfft/Support/Roots.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// One operand of a convolution, with its zero point if it has one.
struct Factor {
  Value tensor;
  const Layout &layout;
  StringRef axes;
  Value zeroPoint;
};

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

static Value lowerConvolution(ImplicitLocOpBuilder &b,
                              const ConvolutionGeometry &geometry,
                              const Factor &data, const Factor &weight,
                              Value bias, Type element) {
  Type sumType = isFloat(element)        ? Type(precisionOf(element))
                 : element.isInteger(64) ? element
                                         : b.getI32Type();
  Shape x = getLogicalShape(data.layout, getShape(b, data.tensor), data.axes);
  Shape w =
      getLogicalShape(weight.layout, getShape(b, weight.tensor), weight.axes);
  int64_t groups = geometry.groups;
  Index depth = w[0] / groups, width = w[1];

  // Floats multiply faster than words, and hold this many products of two
  // differences of bytes exactly.
  constexpr int64_t kMostExactInFloats = 256;
  bool fitsFloats = isByte(elementType(data.tensor)) &&
                    (depth <= kMostExactInFloats).isTrue();
  Type productType = fitsFloats ? b.getF32Type() : sumType;

  // For each group, [n, i, j] by [c] times [c] by [kh, kw, m].
  Operand pixels(
      reshape(b, changeLayout(b, data.tensor, data.layout, Layout::get("NHWC")),
              {x[0] * x[2] * x[3], groups, depth}));
  std::swap(pixels.dims[0], pixels.dims[1]);
  Expr zeroPoint = data.zeroPoint
                       ? readPerChannel(b, data.zeroPoint, 0).to(sumType)
                       : Expr();
  Value lhs = mapElements(
      b, productType, {groups, x[0] * x[2] * x[3], depth}, pixels,
      [&](ArrayRef<Expr> values) -> Value {
        Expr value = values[0].to(sumType);
        return (zeroPoint ? value - zeroPoint : value).to(productType);
      });
  Value rhs = generate(
      b, productType, {groups, depth, w[2], w[3], width},
      [&](Shape p) -> Value {
        Shape physical = getPhysicalPosition(
            weight.layout, {p[0] * depth + p[1], p[4], p[2], p[3]},
            weight.axes);
        Expr value = Expr(b, extract(b, weight.tensor, physical)).to(sumType);
        if (weight.zeroPoint)
          value =
              value - readPerChannel(b, weight.zeroPoint, p[0] * width + p[4])
                          .to(sumType);
        return value.to(productType);
      });
  Value products = multiplyMatrices(
      b, lhs, reshape(b, rhs, {groups, depth, w[2] * w[3] * width}));
  products =
      reshape(b, products, {groups, x[0], x[2], x[3], w[2], w[3], width});

  std::array<Taps, 2> taps = {Taps(geometry.axes[0], x[2], w[2]),
                              Taps(geometry.axes[1], x[3], w[3])};
  Shape shape = {x[0], geometry.axes[0].getOutputSize(x[2], w[2]),
                 geometry.axes[1].getOutputSize(x[3], w[3]), groups, width};
  Index across = taps[1].getMostPerOutput(),
        terms = taps[0].getMostPerOutput() * across;
  Value result = generate(b, sumType, shape, [&](Shape p) {
    Expr initial =
        bias ? Expr(b, extract(b, bias, p[3] * width + p[4])).to(sumType)
             : Expr(b, sumType, 0);
    return accumulate(
        b, initial, terms, [&](Value sum, const Index &term) -> Value {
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
  result = reshape(b, result, {shape[0], shape[1], shape[2], groups * width});
  return changeLayout(b, convertElements(b, result, element),
                      Layout::get("NHWC"), geometry.out);
}

template <typename OpTy>
static Value lowerConvolutionOp(ImplicitLocOpBuilder &b, OpTy op) {
  ConvolutionGeometry geometry = op.getGeometry();
  Factor data{op.getData(), geometry.data, "NCHW", {}};
  Factor weight{op.getWeight(), geometry.kernel, "IOHW", {}};
  if constexpr (std::is_same_v<OpTy, QnnConv2DTransposeOp>) {
    data.zeroPoint = op.getInputZeroPoint();
    weight.zeroPoint = op.getKernelZeroPoint();
  }
  return lowerConvolution(b, geometry, data, weight, op.getBias(),
                          elementType(op.getResult()));
}

void qfft::populateConvolutionLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerConvolutionOp<Conv2DTransposeOp>);
  addLowering(patterns, lowerConvolutionOp<QnnConv2DTransposeOp>);
}
