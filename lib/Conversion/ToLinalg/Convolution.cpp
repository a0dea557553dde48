//===- Convolution.cpp - Transposed convolutions as linalg ----------------===//
//
// A contraction multiplies each input by each tap once. A second op sums, for
// each output, the taps of its stride phase. No zero is inserted anywhere.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/Support/Roots.h"

#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

/// Adds `body` over the loops that `initial` lacks. `loops` gives, for each of
/// `inputs`, the loop that runs over each dim; `initial` takes the first loops.
static Value reduce(ImplicitLocOpBuilder &b, Value initial, int64_t loopCount,
                    ValueRange inputs, ArrayRef<SmallVector<unsigned>> loops,
                    function_ref<Expr(ValueRange, const Expr &)> body) {
  int64_t rank = rankOf(initial);
  SmallVector<AffineMap> maps;
  for (ArrayRef<unsigned> dims : loops)
    maps.push_back(
        AffineMap::getMultiDimMapWithTargets(loopCount, dims, b.getContext()));
  maps.push_back(b.getMultiDimIdentityMap(loopCount).getMajorSubMap(rank));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.resize(loopCount, utils::IteratorType::reduction);
  return linalg::GenericOp::create(
             b, initial.getType(), inputs, initial, maps, iterators,
             [&](OpBuilder &, Location, ValueRange arguments) {
               linalg::YieldOp::create(
                   b, Value(body(arguments, Expr(b, arguments.back()))));
             })
      .getResult(0);
}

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

static Expr readFactor(ImplicitLocOpBuilder &b, const Factor &factor,
                       ArrayRef<Index> position, const Index &channel,
                       Type sumType) {
  Shape physical = getPhysicalPosition(factor.layout, position, factor.axes);
  Expr value = Expr(b, extract(b, factor.tensor, physical)).to(sumType);
  if (!factor.zeroPoint)
    return value;
  return value - readPerChannel(b, factor.zeroPoint, channel).to(sumType);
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

  // [n, i, j, group, c] times [kh, kw, group, m, c].
  Value lhs = generate(
      b, sumType, {x[0], x[2], x[3], groups, depth}, [&](Shape p) -> Value {
        return readFactor(b, data, {p[0], p[3] * depth + p[4], p[1], p[2]}, 0,
                          sumType);
      });
  Value rhs = generate(
      b, sumType, {w[2], w[3], groups, width, depth}, [&](Shape p) -> Value {
        return readFactor(b, weight, {p[2] * depth + p[4], p[3], p[0], p[1]},
                          p[2] * width + p[3], sumType);
      });
  Value zeros =
      linalg::FillOp::create(
          b, makeZero(b, sumType),
          makeEmpty(b, sumType, {x[0], x[2], x[3], w[2], w[3], groups, width}))
          .getResult(0);
  Value products =
      reduce(b, zeros, 8, {lhs, rhs}, {{0, 1, 2, 5, 7}, {3, 4, 5, 6, 7}},
             [&](ValueRange values, const Expr &sum) {
               return sum + Expr(b, values[0]) * Expr(b, values[1]);
             });

  std::array<Taps, 2> taps = {Taps(geometry.axes[0], x[2], w[2]),
                              Taps(geometry.axes[1], x[3], w[3])};
  Shape shape = {x[0], geometry.axes[0].getOutputSize(x[2], w[2]),
                 geometry.axes[1].getOutputSize(x[3], w[3]), width * groups};
  Value initial = generate(b, sumType, shape, [&](Shape position) -> Value {
    return bias ? Expr(b, extract(b, bias, position[3])).to(sumType)
                : Expr(b, sumType, 0);
  });
  // Only its shape matters: it gives the two inner loops their trip counts.
  Value window = makeEmpty(
      b, sumType, {taps[0].getMostPerOutput(), taps[1].getMostPerOutput()});
  Value result =
      reduce(b, initial, 6, window, {{4, 5}}, [&](ValueRange, const Expr &sum) {
        auto loop = [&](int64_t i) {
          return Index(b, linalg::IndexOp::create(b, i).getResult());
        };
        Index channel = loop(3);
        Shape source = {loop(0), 0, 0, 0, 0, channel / width, channel % width};
        Condition reaches = true;
        for (int64_t i : {0, 1})
          reaches = reaches && taps[i].find(loop(1 + i), loop(4 + i),
                                            source[1 + i], source[3 + i]);
        for (Index &along : MutableArrayRef(source).slice(1, 4))
          along = select(reaches, along, 0, b);
        Expr total = sum + Expr(b, extract(b, products, source));
        return select(Expr(b, reaches.materialize(b)), total, sum);
      });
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
