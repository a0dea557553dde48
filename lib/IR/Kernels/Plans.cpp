//===- Plans.cpp - Reading the text of a plan for its op ------------------===//

#include "Plans.h"

#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

LogicalResult qfft::refusePlan(Operation *op, const Twine &reason) {
  return op->emitOpError("has an invalid qfft.plan: ") << reason;
}

FailureOr<ConvolutionPlan> qfft::readPlan(Operation *op, StringRef text,
                                          const ConvolutionDescription &conv,
                                          const Target &target) {
  llvm::Expected<ConvolutionPlan> plan = ConvolutionPlan::parse(text);
  if (plan)
    plan = plan->adapt(conv.problem, target);
  if (!plan)
    return refusePlan(op, toString(plan.takeError()));
  return *plan;
}

FailureOr<std::vector<FftPlan>> qfft::readPlan(Operation *op, StringRef text,
                                               const FftDescription &fft) {
  llvm::Expected<std::vector<FftPlan>> plans = FftPlan::parse(text);
  if (!plans)
    return refusePlan(op, toString(plans.takeError()));
  if (plans->size() != fft.axes.size())
    return refusePlan(op, "it has " + Twine(plans->size()) + " parts, for " +
                              Twine(fft.axes.size()) + " dims");
  for (auto [plan, problem, axis] : llvm::zip(*plans, fft.problems, fft.axes)) {
    if (llvm::Error error = plan.verify(problem.n, problem.kind))
      return refusePlan(op, toString(std::move(error)));
    if (plan.hasColumns() && axis == rankOf(fft.input) - 1)
      return refusePlan(op, "the last axis has no columns");
  }
  return std::move(*plans);
}

static bool mentionsRuntime(const FftPlan &plan) {
  return plan.node == FftPlan::Node::Runtime ||
         llvm::any_of(plan.children, mentionsRuntime);
}

bool qfft::ignoresPlan(Operation *op) {
  auto text = op->getAttrOfType<StringAttr>(kPlanAttr);
  std::optional<FftDescription> fft = FftDescription::get(op);
  if (!text || !fft ||
      llvm::none_of(fft->problems,
                    [](const FftProblem &problem) { return problem.n == 0; }))
    return false;
  auto plans = llvm::expectedToOptional(FftPlan::parse(text));
  return !plans || llvm::none_of(*plans, mentionsRuntime);
}

LogicalResult qfft::verifyPlan(Operation *op) {
  auto text = op->getAttrOfType<StringAttr>(kPlanAttr);
  if (!text)
    return success();
  if (std::optional<FftDescription> fft = FftDescription::get(op))
    return ignoresPlan(op) ? success()
                           : LogicalResult(readPlan(op, text, *fft));
  // The rules that depend on the machine are those that `adapt` mends.
  Target any;
  if (auto conv = ConvolutionDescription::get(op, any))
    return readPlan(op, text, *conv, any);
  return success();
}

void qfft::warnOfIgnoredPlan(Operation *op) {
  auto leader = dyn_cast<LeaderOpInterface>(op);
  if (leader && leader.getCut() != Cut::Hops && op->hasAttr(kPlanAttr))
    emitWarning(op->getLoc(), "the qfft.plan is ignored, as this op has no "
                              "tuned kernel for its sizes");
}
