//===- DeriveStreams.cpp - From a whole signal to chunks ------------------===//

#include "Reaches.h"
#include "Timeline.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_DERIVESTREAMSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static FailureOr<int64_t> findTimeAxis(func::FuncOp function,
                                       std::optional<int64_t> given) {
  auto type = function.getNumArguments() > 0
                  ? dyn_cast<RankedTensorType>(function.getArgumentTypes()[0])
                  : nullptr;
  if (!type || type.hasStaticShape())
    return emitError(function.getLoc())
           << "the first argument of @" << function.getName()
           << " must be the signal, with a dynamic size on its time axis";
  int64_t rank = type.getRank(), axis = given.value_or(rank - 1);
  while (!given && !type.isDynamicDim(axis))
    --axis;
  if (axis < -rank || axis >= rank || !type.isDynamicDim(wrapAxis(axis, rank)))
    return emitError(function.getLoc())
           << "the time axis must have a dynamic size, but " << type
           << " has none on axis " << axis;
  return wrapAxis(axis, rank);
}

static LogicalResult derive(func::FuncOp function,
                            std::optional<int64_t> given) {
  FailureOr<int64_t> axis = findTimeAxis(function, given);
  if (failed(axis))
    return failure();
  if (!function.getBody().hasOneBlock())
    return emitError(function.getLoc(),
                     "a function with branches cannot stream");
  for (StringRef suffix : {kStartSuffix, kStepSuffix})
    if (Operation *other = SymbolTable::lookupSymbolIn(
            function->getParentOp(), (function.getName() + suffix).str()))
      return emitError(other->getLoc(),
                       "this name is needed for the stream of @")
             << function.getName();
  FailureOr<Timeline> timeline = Timeline::get(function, *axis);
  if (failed(timeline))
    return failure();
  buildStream(*timeline);
  remarkDone(function, "stream",
             "the latency is " + Twine(timeline->description.latency) +
                 " steps of the input");
  for (auto [tensor, timed] : timeline->tensors)
    if (Operation *op = tensor.getDefiningOp(); timed.history > 0)
      remarkDone(op ? op : function, "stream",
                 "the state keeps " + Twine(timed.history) + " rows of " +
                     (op ? "this result" : "the input"));
  function.erase();
  return success();
}

namespace {

struct DeriveStreams final : qfft::impl::DeriveStreamsPassBase<DeriveStreams> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerReaches(registry);
  }

  void runOnOperation() override {
    for (auto function : to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function.isPublic())
        continue;
      if (!entry.empty() && function.getName() != entry)
        function.erase();
      else if (failed(derive(function, axis == kLastDynamicAxis
                                           ? std::nullopt
                                           : std::optional<int64_t>(axis))))
        return signalPassFailure();
    }
    eraseUnusedOps(getOperation());
  }
};

} // namespace
