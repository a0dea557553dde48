//===- Descriptions.cpp - The ops that have a tuned kernel ----------------===//

#include "qfft/IR/Descriptions.h"

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Roots.h"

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
    fft = {typed.getInput(), kind, isForward, typed.getNormalization(),
           typed.getAxes(),  {}};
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
  if (fft.axes.empty())
    return std::nullopt;

  SmallVector<int64_t> shape(tensorType(fft.input).getShape());
  int64_t &halved = shape[fft.axes.back()];
  int64_t last = halved;
  if (fft.kind == TransformKind::HalfToReal)
    last = realLength.value_or(
        ShapedType::isDynamic(halved) ? halved : 2 * (halved - 1));
  if (ShapedType::isDynamic(last))
    return std::nullopt;
  if (fft.kind != TransformKind::Complex)
    halved = last / 2 + 1;
  for (int64_t axis : fft.axes) {
    if (ShapedType::isDynamic(shape[axis]))
      return std::nullopt;
    bool isLast = axis == fft.axes.back();
    SmallVector<int64_t> others = shape;
    others[axis] = 1;
    auto batch = ArrayRef(others).drop_front(findFirstBatchAxis(fft.axes, axis));
    auto inner = ArrayRef(others).drop_front(axis);
    fft.problems.push_back({isLast ? last : shape[axis],
                            isLast ? fft.kind : TransformKind::Complex,
                            byteSize(partType(elementType(fft.input))),
                            multiplySizes(batch, 0), multiplySizes(inner, 0),
                            multiplySizes(batch, 1), multiplySizes(inner, 1)});
    // The tables of a convolution take a transform at compile time.
    constexpr int64_t kLongestConvolved = 1 << 21,
                      kLargestSmoothFactor = 1 << 12;
    if (int64_t n = fft.problems.back().n;
        n > kLongestConvolved && largestPrimeFactor(n) > kLargestSmoothFactor)
      return std::nullopt;
  }
  return fft;
}

/// Looks out of a kernel too.
static std::optional<Constant> findConstant(Value tensor) {
  auto argument = dyn_cast<BlockArgument>(tensor);
  auto kernel = argument ? dyn_cast_or_null<KernelOp>(argument.getOwner()->getParentOp()) : nullptr;
  return Constant::get(kernel ? kernel.getOperand(argument.getArgNumber()) : tensor);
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

static Target::Dot chooseDot(const ConvolutionDescription &conv,
                             const Target &target) {
  using Dot = Target::Dot;
  if (conv.problem.isFloat || conv.problem.isDepthwise(target))
    return Dot::Plain;
  if (target.dot == Dot::Plain || target.dot == Dot::Pairs ||
      (isByte(elementType(conv.data)) && weightsFitBytes(conv)))
    return target.dot;
  return target.isX86() ? Dot::Pairs : Dot::Plain;
}

std::optional<ConvolutionDescription>
ConvolutionDescription::get(Operation *op, const Target &target) {
  auto typed = dyn_cast<ConvolutionOpInterface>(op);
  if (!typed || !tensorType(typed.getWeight()).hasStaticShape())
    return std::nullopt;
  auto [inputZeroPoint, kernelZeroPoint] = typed.getZeroPoints();
  ConvolutionDescription conv{typed.getData(), typed.getWeight(), inputZeroPoint, kernelZeroPoint, typed.getBias(), typed.getGeometry(), {}};

  const ConvolutionGeometry &geometry = conv.geometry;
  Rules sizes({}, {});
  SmallVector<int64_t> weight = getStaticShape(
      getLogicalShape(geometry.kernel, sizes.shapeOf(conv.weight), "IOHW"));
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
  problem.depth = weight[0] / geometry.groups;
  problem.width = weight[1];
  problem.isFloat = !conv.inputZeroPoint;
  problem.sumBytes = elementType(conv.data).isF64() ? 8 : 4;
  problem.isChannelsLast =
      geometry.out.isBlocked() || geometry.out.getDims().back().axis == 'C';
  problem.dot = chooseDot(conv, target);
  problem.holdsDifferences =
      problem.isFloat ||
      (isByte(elementType(conv.data)) && problem.getScalarBytes() > 1 &&
       !elementType(op->getResult(0)).isInteger(64));
  if (!problem.isTractable())
    return std::nullopt;
  return conv;
}
