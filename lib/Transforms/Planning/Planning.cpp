//===- Planning.cpp - The plans of ops ------------------------------------===//

#include "qfft/Transforms/Planning.h"

#include "qfft/IR/Constant.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Support/Roots.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_PLANPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

/// 0 if any is dynamic.
static int64_t multiplySizes(ArrayRef<int64_t> sizes) {
  int64_t product = 1;
  for (int64_t size : sizes)
    product *= ShapedType::isDynamic(size) ? 0 : size;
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
    fft.problems.push_back({isLast ? last : shape[axis],
                            isLast ? fft.kind : TransformKind::Complex,
                            byteSize(partType(elementType(fft.input))),
                            multiplySizes(ArrayRef(others).drop_front(
                                findFirstBatchAxis(fft.axes, axis))),
                            multiplySizes(ArrayRef(others).drop_front(axis))});
    // The tables of a convolution take a transform at compile time.
    constexpr int64_t kLongestConvolved = 1 << 21,
                      kLargestSmoothFactor = 1 << 12;
    if (int64_t n = fft.problems.back().n;
        n > kLongestConvolved && largestPrimeFactor(n) > kLargestSmoothFactor)
      return std::nullopt;
  }
  return fft;
}

/// Whether each weight, less its zero point, is known to fit in an i8.
static bool weightsFitBytes(const ConvolutionDescription &conv) {
  std::optional<Constant> zeroPoints = Constant::get(conv.kernelZeroPoint);
  if (!zeroPoints)
    return false;
  auto [least, most] = storageLimits(elementType(conv.weight));
  if (std::optional<Constant> weights = Constant::get(conv.weight)) {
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
  if (target.dot == Dot::Pairs ||
      (isByte(elementType(conv.data)) && weightsFitBytes(conv)))
    return target.dot;
  return target.isX86() ? Dot::Pairs : Dot::Plain;
}

std::optional<ConvolutionDescription>
ConvolutionDescription::get(Operation *op, const Target &target) {
  ConvolutionDescription conv;
  if (auto real = dyn_cast<Conv2DTransposeOp>(op))
    conv = {real.getData(), real.getWeight(),   {}, {},
            real.getBias(), real.getGeometry(), {}};
  else if (auto qnn = dyn_cast<QnnConv2DTransposeOp>(op))
    conv = {qnn.getData(),
            qnn.getWeight(),
            qnn.getInputZeroPoint(),
            qnn.getKernelZeroPoint(),
            qnn.getBias(),
            qnn.getGeometry(),
            {}};
  if (!conv.weight || !tensorType(conv.weight).hasStaticShape())
    return std::nullopt;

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

bool qfft::hasTunedKernel(Operation *op, const Target &target) {
  return FftDescription::get(op) || ConvolutionDescription::get(op, target);
}

static std::string getPlanText(Operation *op, const Target &target) {
  auto attr = op->getAttrOfType<StringAttr>(kPlanAttr);
  return attr ? attr.str() : proposePlans(op, target, 1).front();
}

static InFlightDiagnostic refusePlan(Operation *op, const Twine &reason) {
  return op->emitOpError("has an invalid qfft.plan: ") << reason;
}

/// Whether the op hands its plan on to the transforms that it is made of.
static bool isCompositeTransform(Operation *op) {
  return isa<FftOp, IfftOp, RfftOp, IrfftOp, HfftOp, IhfftOp, StftOp, IstftOp>(
      op);
}

LogicalResult qfft::checkPlanForm(Operation *op) {
  auto text = op->getAttrOfType<StringAttr>(kPlanAttr);
  if (!text)
    return success();
  bool isFft = isTransform(op) || isCompositeTransform(op);
  if (!isFft && !isConvolution(op)) {
    emitWarning(op->getLoc())
        << "the qfft.plan is ignored, as " << op->getName() << " has no plans";
    return success();
  }
  if (llvm::Error error = isFft ? FftPlan::parse(text).takeError()
                                : ConvolutionPlan::parse(text).takeError())
    return refusePlan(op, toString(std::move(error)));
  return success();
}

FailureOr<ConvolutionPlan>
qfft::getConvolutionPlan(Operation *op, const ConvolutionDescription &conv,
                         const Target &target) {
  llvm::Expected<ConvolutionPlan> plan =
      ConvolutionPlan::parse(getPlanText(op, target));
  if (plan)
    plan = plan->adapt(conv.problem, target);
  if (!plan)
    return refusePlan(op, toString(plan.takeError()));
  return *plan;
}

FailureOr<std::vector<FftPlan>> qfft::getFftPlans(Operation *op,
                                                  const FftDescription &fft,
                                                  const Target &target) {
  llvm::Expected<std::vector<FftPlan>> plans =
      FftPlan::parse(getPlanText(op, target));
  if (!plans)
    return refusePlan(op, toString(plans.takeError()));
  if (plans->size() != fft.axes.size())
    return refusePlan(op, "it has " + Twine(plans->size()) + " parts, for " +
                              Twine(fft.axes.size()) + " dims");
  for (auto [plan, problem, axis] : llvm::zip(*plans, fft.problems, fft.axes)) {
    if (llvm::Error error = plan.verify(problem.n, problem.kind))
      return refusePlan(op, toString(std::move(error)));
    if (plan.node == FftPlan::Node::Columns && axis == rankOf(fft.input) - 1)
      return refusePlan(op, "the last axis has no columns");
  }
  return std::move(*plans);
}

std::vector<std::string> qfft::proposePlans(Operation *op, const Target &target,
                                            size_t count) {
  std::vector<std::string> texts;
  if (auto conv = ConvolutionDescription::get(op, target))
    for (const ConvolutionPlan &plan :
         planConvolution(conv->problem, target, count))
      texts.push_back(plan.str());
  std::optional<FftDescription> fft = FftDescription::get(op);
  if (!fft)
    return texts;
  std::vector<std::vector<FftPlan>> rankings;
  std::vector<FftPlan> best;
  for (const FftProblem &problem : fft->problems) {
    rankings.push_back(planFft(problem, target, count));
    best.push_back(rankings.back().front());
  }
  // The alternatives change one axis at a time.
  texts.push_back(FftPlan::print(best));
  for (size_t rank = 1; rank < count; ++rank)
    for (auto [axis, ranking] : llvm::enumerate(rankings))
      if (rank < ranking.size() && texts.size() < count) {
        std::vector<FftPlan> plans = best;
        plans[axis] = ranking[rank];
        texts.push_back(FftPlan::print(plans));
      }
  return texts;
}

namespace {

struct Plan final : qfft::impl::PlanPassBase<Plan> {
  void runOnOperation() override {
    FailureOr<Target> target = getTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      std::optional<FftDescription> fft = FftDescription::get(op);
      auto conv = ConvolutionDescription::get(op, *target);
      if (!fft && !conv) {
        if (op->hasAttr(kPlanAttr) && (isTransform(op) || isConvolution(op)))
          emitWarning(op->getLoc(), "the qfft.plan is ignored, as this op has "
                                    "no tuned kernel for its sizes");
        return;
      }
      std::string text = getPlanText(op, *target);
      op->setAttr(kPlanAttr, StringAttr::get(&getContext(), text));
      if (fft ? failed(getFftPlans(op, *fft, *target))
              : failed(getConvolutionPlan(op, *conv, *target)))
        return signalPassFailure();
      remarkDone(op, "plan", text);
    });
  }
};

} // namespace
