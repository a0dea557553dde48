//===- Planning.cpp - The plans of ops ------------------------------------===//

#include "qfft/Transforms/Planning.h"

#include "IR/Kernels/Plans.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/OpKinds.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_PLANPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

bool qfft::hasTunedKernel(Operation *op, const Target &target) {
  return FftDescription::get(op) || ConvolutionDescription::get(op, target);
}

static std::string getPlanText(Operation *op, const Target &target) {
  auto attr = op->getAttrOfType<StringAttr>(kPlanAttr);
  return attr && !ignoresPlan(op) ? attr.str()
                                  : proposePlans(op, target, 1).front();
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
  return readPlan(op, getPlanText(op, target), conv, target);
}

FailureOr<std::vector<FftPlan>> qfft::getFftPlans(Operation *op,
                                                  const FftDescription &fft,
                                                  const Target &target) {
  return readPlan(op, getPlanText(op, target), fft);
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
    // The layers of a model repeat, and so need not be planned again.
    DenseMap<std::tuple<const void *, Attribute, Type, int>, std::string>
        chosen;
    getOperation().walk([&](Operation *op) {
      std::optional<FftDescription> fft = FftDescription::get(op);
      auto conv = ConvolutionDescription::get(op, *target);
      if (!fft && !conv)
        return warnOfIgnoredPlan(op);
      if (ignoresPlan(op))
        emitWarning(
            op->getLoc(),
            "the qfft.plan is ignored, as this op is planned at run time");
      std::string &text =
          chosen[{op->getName().getAsOpaquePointer(), op->getAttrDictionary(),
                  FunctionType::get(&getContext(), op->getOperandTypes(),
                                    op->getResultTypes()),
                  conv ? 2 * llvm::to_underlying(conv->problem.dot) +
                             conv->problem.packsWeights
                       : 0}];
      if (text.empty())
        text = getPlanText(op, *target);
      op->setAttr(kPlanAttr, StringAttr::get(&getContext(), text));
      if (fft ? failed(getFftPlans(op, *fft, *target))
              : failed(getConvolutionPlan(op, *conv, *target)))
        return signalPassFailure();
      remarkDone(op, "plan", text);
    });
  }
};

} // namespace
