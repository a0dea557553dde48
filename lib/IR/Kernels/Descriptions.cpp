//===- Descriptions.cpp - The ops that have a tuned kernel ----------------===//

#include "qfft/IR/Descriptions.h"

#include "Support/Target/Machines.h"
#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

/// Each dynamic size counts as `dynamic`.
static int64_t multiplySizes(ArrayRef<int64_t> sizes, int64_t dynamic) {
  int64_t product = 1;
  for (int64_t size : sizes)
    product *= ShapedType::isDynamic(size) ? dynamic : size;
  return product;
}

/// The kernel finishes one slice of the outer axes before it starts the next,
/// so only the axes from here on offer transforms to do together.
static int64_t findFirstBatchAxis(ArrayRef<int64_t> axes, int64_t axis) {
  if (axes.size() == 1)
    return 0;
  SmallVector<int64_t> sorted(axes);
  llvm::sort(sorted);
  return std::min(axis, sorted.end()[-2]);
}

std::optional<FftDescription> FftDescription::get(Operation *op) {
  FftDescription fft;
  std::optional<int64_t> realLength;
  auto describe = [&](auto typed, TransformKind kind, bool isForward) {
    fft = {typed.getInput(), kind, isForward,       typed.getNormalization(),
           typed.getAxes(),  {},   op->getResult(0)};
  };
  if (auto c2c = dyn_cast<FftC2COp>(op))
    describe(c2c, TransformKind::Complex, c2c.getForward());
  else if (auto r2c = dyn_cast<FftR2COp>(op);
           r2c && r2c.getOnesided() && isF32OrF64(elementType(r2c.getInput())))
    describe(r2c, TransformKind::RealToHalf, true);
  else if (auto c2r = dyn_cast<FftC2ROp>(op)) {
    describe(c2r, TransformKind::HalfToReal, false);
    realLength = c2r.getLastDimSize();
  }
  if (fft.axes.empty() || isHalfComplex(elementType(fft.input)))
    return std::nullopt;

  SmallVector<int64_t> shape(tensorType(fft.input).getShape());
  int64_t &halved = shape[fft.axes.back()];
  int64_t last = halved;
  if (fft.kind == TransformKind::HalfToReal)
    last = realLength.value_or(
        ShapedType::isDynamic(halved) ? halved : 2 * (halved - 1));
  if (fft.kind != TransformKind::Complex && ShapedType::isStatic(last))
    halved = last / 2 + 1;
  else if (fft.kind != TransformKind::Complex)
    halved = last;
  for (int64_t axis : fft.axes) {
    bool isLast = axis == fft.axes.back();
    SmallVector<int64_t> others = shape;
    others[axis] = 1;
    auto batch =
        ArrayRef(others).drop_front(findFirstBatchAxis(fft.axes, axis));
    auto inner = ArrayRef(others).drop_front(axis);
    fft.problems.push_back({multiplySizes(isLast ? last : shape[axis], 0),
                            isLast ? fft.kind : TransformKind::Complex,
                            byteSize(partType(elementType(fft.input))),
                            multiplySizes(batch, 0), multiplySizes(inner, 0),
                            multiplySizes(batch, 1), multiplySizes(inner, 1)});
  }
  return fft;
}

/// Looks out of a kernel too.
static std::optional<Constant> findConstant(Value tensor) {
  auto argument = dyn_cast<BlockArgument>(tensor);
  auto kernel =
      argument ? dyn_cast_or_null<KernelOp>(argument.getOwner()->getParentOp())
               : nullptr;
  return Constant::get(kernel ? kernel.getOperand(argument.getArgNumber())
                              : tensor);
}

/// Whether each weight, less its zero point, is known to fit in an i8.
static bool weightsFitBytes(const ConvolutionDescription &conv) {
  std::optional<Constant> zeroPoints = findConstant(conv.kernelZeroPoint);
  if (!zeroPoints)
    return false;
  auto [least, most] = storageLimits(elementType(conv.weight));
  if (std::optional<Constant> weights = findConstant(conv.weight)) {
    std::swap(least, most);
    for (int64_t i : llvm::seq(weights->storedSize())) {
      least = std::min(least, weights->integer(i));
      most = std::max(most, weights->integer(i));
    }
  }
  for (int64_t i : llvm::seq(zeroPoints->storedSize()))
    if (!llvm::isInt<8>(least - zeroPoints->integer(i)) ||
        !llvm::isInt<8>(most - zeroPoints->integer(i)))
      return false;
  return true;
}

static bool haveOneSign(Value weight) {
  std::optional<Constant> weights = findConstant(weight);
  auto areAll = [&](int sign) {
    return llvm::all_of(llvm::seq(weights->storedSize()), [&](int64_t i) {
      return sign * weights->real(i) >= 0;
    });
  };
  return weights && (areAll(1) || areAll(-1));
}

static Target::Dot chooseDot(const ConvolutionDescription &conv,
                             const Target &target) {
  using Dot = Target::Dot;
  if (conv.problem.isFloat || conv.problem.isDepthwise(target))
    return Dot::Plain;
  if (target.dot == Dot::Plain || target.dot == Dot::Pairs ||
      (isByte(elementType(conv.data)) && weightsFitBytes(conv)))
    return target.dot;
  return findInstruction(Dot::Pairs, target) ? Dot::Pairs : Dot::Plain;
}

static void swapAxes(Layout &layout, char first, char second) {
  std::string text = layout.str().str();
  for (char &axis : text)
    axis = axis == first ? second : axis == second ? first : axis;
  layout = Layout::get(text);
}

static SmallVector<int64_t> getSizes(Value tensor, const Layout &layout,
                                     StringRef axes) {
  return getStaticShape(
      getLogicalShape(layout, Rules({}, {}).shapeOf(tensor), axes));
}

/// A tile covers neighbours along the width, so that must not be a short axis.
/// No tap should meet only the border either.
static void lengthenRows(ConvolutionDescription &conv) {
  constexpr int64_t kLeastWidth = 4, kMostWeights = 1 << 18;
  ConvolutionGeometry &geometry = conv.geometry;
  if (geometry.hasBlockedLayout())
    return;
  SmallVector<int64_t> data = getSizes(conv.data, geometry.data, "HWN");
  int64_t shortest = geometry.out.str().ends_with("C") ? kLeastWidth : 2;
  if (data[1] > 0 && data[1] < shortest &&
      (ShapedType::isDynamic(data[0]) || data[0] > data[1])) {
    for (Layout *layout : {&geometry.data, &geometry.kernel, &geometry.out})
      swapAxes(*layout, 'H', 'W');
    std::swap(geometry.axes[0], geometry.axes[1]);
    std::swap(data[0], data[1]);
  }
  SmallVector<int64_t> taps = getSizes(conv.weight, geometry.kernel, "HWO");
  if (geometry.isForward()) {
    // Single columns stand side by side, if no tap reaches a neighbour.
    ConvolutionAxis &across = geometry.axes[1];
    if (data[1] == 1 && data[2] != 1 && taps[1] == 1 && across.padBegin == 0 &&
        across.padEnd == 0) {
      across.stride = 1;
      for (Layout *layout : {&geometry.data, &geometry.out})
        swapAxes(*layout, 'N', 'W');
    }
    return;
  }
  if (llvm::product_of(taps) * geometry.groups > kMostWeights / 2)
    return;
  // The stride of a single input is free, and can make each tap a phase.
  for (auto [axis, size, count] : llvm::zip(geometry.axes, data, taps))
    if (size == 1 && axis.dilation == 1 && axis.stride < count)
      axis.stride = count;
  ConvolutionAxis &across = geometry.axes[1];
  conv.joinsImages = data[0] == 1 && data[1] == 1 && data[2] != 1 &&
                     across.dilation == 1 && across.padBegin == 0 &&
                     across.padEnd == across.outputPadding;
  if (conv.joinsImages) {
    across.stride = taps[1];
    swapAxes(geometry.data, 'N', 'W');
  }
}

std::optional<ConvolutionDescription>
ConvolutionDescription::get(Operation *op, const Target &target) {
  auto typed = dyn_cast<ConvolutionOpInterface>(op);
  if (!typed || !tensorType(typed.getWeight()).hasStaticShape() ||
      typed.getGeometry().depth)
    return std::nullopt;
  auto [inputZeroPoint, kernelZeroPoint] = typed.getZeroPoints();
  ConvolutionDescription conv{typed.getData(),
                              typed.getWeight(),
                              inputZeroPoint,
                              kernelZeroPoint,
                              typed.getBias(),
                              typed.getGeometry(),
                              {}};

  lengthenRows(conv);

  const ConvolutionGeometry &geometry = conv.geometry;
  Rules sizes({}, {});
  SmallVector<int64_t> weight = getSizes(conv.weight, geometry.kernel, "IOHW");
  Shape data = getLogicalShape(geometry.data, sizes.shapeOf(conv.data), "HW");
  ConvolutionProblem &problem = conv.problem;
  problem.axes = geometry.axes;
  for (int i : {0, 1}) {
    problem.kernel[i] = weight[2 + i];
    problem.outputs[i] = geometry.axes[i]
                             .getOutputSize(data[i], Index(weight[2 + i]))
                             .getConstant()
                             .value_or(0);
  }
  problem.groups = geometry.groups;
  std::tie(problem.depth, problem.width) =
      geometry.getGroupChannels(weight[0], weight[1]);
  problem.isFloat = !conv.inputZeroPoint;
  problem.sumBytes = elementType(conv.data).isF64() ? 8 : 4;
  problem.isChannelsLast =
      geometry.out.isBlocked() ||
      llvm::all_of(tensorType(op->getResult(0))
                       .getShape()
                       .drop_front(geometry.out.findOuter('C') + 1),
                   [](int64_t size) { return size == 1; });
  problem.packsWeights =
      !findConstant(conv.weight) ||
      (!problem.isFloat && !findConstant(conv.kernelZeroPoint));
  problem.keepsSigns = problem.isFloat && haveOneSign(conv.weight);
  problem.dot = chooseDot(conv, target);
  problem.holdsDifferences =
      problem.isFloat ||
      (isByte(elementType(conv.data)) && problem.getScalarBytes() > 1 &&
       !elementType(op->getResult(0)).isInteger(64));
  if (!problem.isTractable())
    return std::nullopt;
  return conv;
}
