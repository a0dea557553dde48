//===- Volumes.cpp - 3-D convolutions as 2-D ones -------------------------===//
//
// The planes of the result join the batch, and the taps along the depth join
// the input channels. A transposed convolution becomes one such op for each
// stride phase of its depth. The gathering rides on the 2-D op's loads.
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLinalg/Lowerings.h"

#include <map>

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// Taps along the depth that lie at even distances. For the plane `q` of their
/// result, the `j`-th of them meets the input `q * step + first + j *
/// distance`.
struct PlaneTaps {
  SmallVector<int64_t> taps;
  int64_t step, first, distance;
  Index planes;
};

class Volume {
public:
  Volume(ImplicitLocOpBuilder &b, ConvolutionOpInterface op)
      : b(b), op(op), geometry(op.getGeometry()), axis(*geometry.depth),
        flat(Layout::get(geometry.data.str().ends_with("C") ? "NHWC" : "NCHW")),
        element(elementType(op->getResult(0))),
        x(getLogicalShape(geometry.data, getShape(b, op.getData()), "NCDHW")),
        w(getLogicalShape(geometry.kernel, getShape(b, op.getWeight()),
                          "IODHW")) {
    std::tie(depth, width) = geometry.getGroupChannels(w[0], w[1]);
    y = {x[0], width * geometry.groups};
    for (auto [i, each] : llvm::enumerate(geometry.getSpatialAxes()))
      y.push_back(each.getOutputSize(x[2 + i], w[2 + i]));
  }

  Value lowerForward() {
    // A depthwise layer is fast only with one input channel in each group.
    constexpr int64_t kMostParts = 8;
    int64_t count = *w[2].getConstant();
    int64_t size = depth.is(1) && width.is(1) && geometry.groups > 1 &&
                           count <= kMostParts && !isHalf(element)
                       ? 1
                       : count;
    SmallVector<Value> parts;
    for (int64_t tap = 0; tap < count; tap += size)
      parts.push_back(
          convolve({llvm::to_vector(llvm::seq(tap, tap + size)), axis.stride,
                    tap * axis.dilation - axis.padBegin, axis.dilation, y[2]},
                   /*takesBias=*/tap == 0));
    return assemble([&](const Shape &position) {
      Expr sum;
      for (Value part : parts) {
        Expr term = read(part, position, y[2], position[2]);
        sum = sum ? sum + term : term;
      }
      return sum;
    });
  }

  Value lowerTransposed() {
    Index planes = ceilDiv(y[2], axis.stride);
    std::map<int64_t, PlaneTaps> phases;
    for (int64_t tap : llvm::seq(*w[2].getConstant())) {
      int64_t output = tap * axis.dilation - axis.padBegin;
      int64_t input = -llvm::divideFloorSigned(output, axis.stride);
      PlaneTaps &phase = phases
                             .try_emplace(llvm::mod(output, axis.stride),
                                          PlaneTaps{{}, 1, input, 0, planes})
                             .first->second;
      if (phase.taps.size() == 1)
        phase.distance = input - phase.first;
      phase.taps.push_back(tap);
    }
    SmallVector<Value> parts;
    for (const auto &[phase, taps] : phases)
      parts.push_back(convolve(taps, /*takesBias=*/true));
    return assemble([&](const Shape &position) {
      Expr value =
          op.getBias()
              ? Expr(b, extract(b, op.getBias(), position[1])).to(element)
              : Expr(b, element, 0);
      for (auto [phase, part] :
           llvm::zip_equal(llvm::make_first_range(phases), parts)) {
        Expr matches(b, (position[2] % axis.stride == phase).materialize(b));
        value = select(matches,
                       read(part, position, planes, position[2] / axis.stride),
                       value);
      }
      return value;
    });
  }

private:
  /// The group, the tap and the channel of the data that a new channel holds.
  std::array<Index, 3> splitChannel(const Index &channel, int64_t taps) const {
    Index run = channel / depth;
    return {run / taps, run % taps, channel % depth};
  }

  Value gatherData(const PlaneTaps &taps) {
    int64_t count = taps.taps.size();
    Type type = elementType(op.getData());
    Value zeroPoint = op.getZeroPoints()[0];
    Expr border =
        zeroPoint
            ? Expr(b, extract(b, zeroPoint, Shape(rankOf(zeroPoint)))).to(type)
            : Expr(b, type, 0);
    Shape shape = {x[0] * taps.planes, x[1] * count, x[3], x[4]};
    return generate(
        b, type, getPhysicalShape(flat, shape, "NCHW"),
        [&](const Shape &physical) -> Value {
          Shape p = getLogicalPosition(flat, physical, "NCHW");
          auto [group, tap, channel] = splitChannel(p[1], count);
          Index plane =
              p[0] % taps.planes * taps.step + taps.first + tap * taps.distance;
          Condition isInside = plane >= 0 && plane < x[2];
          Shape source = {p[0] / taps.planes,
                          count == 1 ? p[1] : group * depth + channel,
                          select(isInside, plane, 0, b), p[2], p[3]};
          Expr value(
              b, extract(b, op.getData(),
                         getPhysicalPosition(geometry.data, source, "NCDHW")));
          return select(Expr(b, isInside.materialize(b)),
                        value.to(signless(type)), border.to(signless(type)))
              .to(type);
        });
  }

  /// As IOHW.
  Value gatherWeight(ArrayRef<int64_t> taps) {
    int64_t count = taps.size(), step = count > 1 ? taps[1] - taps[0] : 0;
    return rearrange(b, op.getWeight(), {w[0] * count, w[1], w[3], w[4]},
                     [&](const Shape &p) {
                       auto [group, tap, channel] = splitChannel(p[0], count);
                       return getPhysicalPosition(geometry.kernel,
                                                  {group * depth + channel,
                                                   p[1], taps[0] + tap * step,
                                                   p[2], p[3]},
                                                  "IODHW");
                     });
  }

  Value convolve(const PlaneTaps &taps, bool takesBias) {
    SmallVector<Value> operands(op->getOperands());
    operands[0] = gatherData(taps);
    operands[1] = gatherWeight(taps.taps);
    if (op.getBias() && !takesBias)
      operands.pop_back();
    auto [down, across] = geometry.axes;
    NamedAttrList attributes(op->getDiscardableAttrDictionary());
    auto setList = [&](StringRef name, ArrayRef<int64_t> values) {
      attributes.set(name, b.getDenseI64ArrayAttr(values));
    };
    setList("strides", {down.stride, across.stride});
    setList("dilation", {down.dilation, across.dilation});
    setList("padding",
            {down.padBegin, across.padBegin, down.padEnd, across.padEnd});
    if (!geometry.isForward())
      setList("output_padding", {down.outputPadding, across.outputPadding});
    attributes.set("groups", b.getI64IntegerAttr(geometry.groups));
    attributes.set("data_layout", b.getAttr<LayoutAttr>(flat.str()));
    attributes.set("kernel_layout", b.getAttr<LayoutAttr>("IOHW"));
    std::string name = op->getName().getStringRef().str();
    name[name.find('3')] = '2';
    Shape shape =
        getPhysicalShape(flat, {x[0] * taps.planes, y[1], y[3], y[4]}, "NCHW");
    Type type = RankedTensorType::get(getStaticShape(shape), element);
    return b
        .create(b.getLoc(), b.getStringAttr(name), operands, type, attributes)
        ->getResult(0);
  }

  /// The element of a 2-D op's result that stands for `position` in the whole.
  Expr read(Value part, const Shape &position, const Index &planes,
            const Index &plane) {
    Shape source = {position[0] * planes + plane, position[1], position[3],
                    position[4]};
    return {b, extract(b, part, getPhysicalPosition(flat, source, "NCHW"))};
  }

  Value assemble(function_ref<Expr(const Shape &)> compute) {
    return generate(b, element, getPhysicalShape(geometry.out, y, "NCDHW"),
                    [&](const Shape &physical) -> Value {
                      return compute(
                          getLogicalPosition(geometry.out, physical, "NCDHW"));
                    });
  }

  ImplicitLocOpBuilder &b;
  ConvolutionOpInterface op;
  ConvolutionGeometry geometry;
  ConvolutionAxis axis;
  /// The layout of the 2-D ops' data and results.
  Layout flat;
  Type element;
  /// The sizes of the data and the result as NCDHW, and of the weight as IODHW.
  Shape x, w, y;
  /// The input and the output channels of one group.
  Index depth, width;
};

} // namespace

template <typename OpTy>
static Value lowerVolume(ImplicitLocOpBuilder &b, OpTy op) {
  Volume volume(b, op);
  return op.getGeometry().isForward() ? volume.lowerForward()
                                      : volume.lowerTransposed();
}

void qfft::populateVolumeLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerVolume<Conv3DOp>);
  addLowering(patterns, lowerVolume<Conv3DTransposeOp>);
  addLowering(patterns, lowerVolume<QnnConv3DOp>);
  addLowering(patterns, lowerVolume<QnnConv3DTransposeOp>);
}
