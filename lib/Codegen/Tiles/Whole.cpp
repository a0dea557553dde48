//===- Whole.cpp - A kernel that needs no tiles ---------------------------===//

#include "Cuts.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

LogicalResult qfft::emitWhole(Reader &reader, const Schedule &schedule,
                              Destinations results) {
  Kernel &kernel = reader.kernel;
  if (schedule.stages.empty()) {
    for (Destination &result : results)
      emitInParts(reader, result);
    return success();
  }
  Operation *leader = schedule.stages.front().op;
  kernel.b.setLoc(leader->getLoc());
  std::unique_ptr<Epilogue> out =
      makeEpilogue(reader, schedule, results, leader);
  if (auto product = dyn_cast<linalg::ContractOp>(leader)) {
    emitContraction(reader, product, *out);
    return success();
  }
  if (auto reduction = dyn_cast<linalg::ReduceOp>(leader)) {
    emitReduction(reader, reduction, *out);
    return success();
  }
  if (std::optional<FftDescription> fft = FftDescription::get(leader)) {
    auto plans = getFftPlans(leader, *fft, kernel.target);
    Input in(reader, fft->input);
    if (succeeded(plans))
      emitFft(kernel, *fft, *plans, kernel.shapeOf(fft->getSignal()), in, *out);
    return plans;
  }
  ConvolutionDescription conv =
      *ConvolutionDescription::get(leader, kernel.target);
  FailureOr<ConvolutionPlan> plan =
      getConvolutionPlan(leader, conv, kernel.target);
  if (succeeded(plan))
    emitConvolution(reader, conv, *plan, elementType(leader->getResult(0)),
                    *out);
  return plan;
}
