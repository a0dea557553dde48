//===- Tuner.cpp - Choose plans by timing them ----------------------------===//

#include "qfft/Execution/Tuner.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "qfft/Conversion/Passes.h"
#include "qfft/Execution/Jit.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "qfft/Transforms/Planning.h"
#include "qfft/Transforms/Tensors.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::qfft;

/// What a dynamic size is taken to be.
static constexpr int64_t kTrialSize = 64;
/// The same for the length of a 1-D layer.
static constexpr int64_t kTrialSignal = 1024;

/// How many inputs of an axis a layer may use up before it gives any output.
static int64_t countLostSteps(const ConvolutionProblem &problem, bool isWidth) {
  const ConvolutionAxis &axis = problem.axes[isWidth];
  int64_t reach = (problem.kernel[isWidth] - 1) * axis.dilation;
  int64_t spare = reach - axis.padBegin - axis.padEnd;
  return std::max<int64_t>(axis.isForward ? spare : -spare / axis.stride, 0);
}

/// The type of a trial's argument for an operand of `op`.
static RankedTensorType getTrialType(OpOperand &operand, const Target &target) {
  RankedTensorType type = tensorType(operand.get());
  SmallVector<int64_t> shape(type.getShape());
  auto conv = ConvolutionDescription::get(operand.getOwner(), target);
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (ShapedType::isStatic(size))
      continue;
    size = kTrialSize;
    if (!conv)
      continue;
    const ConvolutionProblem &problem = conv->problem;
    const Layout &layout = conv->geometry.data;
    if (operand.getOperandNumber() != 0)
      size = operand.get() == conv->bias ? problem.groups * problem.width : 1;
    else if (const Layout::Dim &axis = layout.getDims()[dim]; axis.block)
      size = axis.block;
    else if (axis.axis == 'C' || axis.axis == 'N')
      size = axis.axis == 'C' ? problem.groups * problem.depth / axis.step : 1;
    else
      size = (problem.outputs[0] == 1 ? kTrialSignal : kTrialSize) +
             countLostSteps(problem, axis.axis == 'W');
  }
  return type.clone(shape);
}

/// A module whose one function is `op` with `plan`.
static OwningOpRef<ModuleOp> makeTrial(Operation *op, StringRef plan,
                                       const Target &target) {
  ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
  OwningOpRef<ModuleOp> trial = ModuleOp::create(b);
  (*trial)->setDiscardableAttrs(
      op->getParentOfType<ModuleOp>()->getDiscardableAttrDictionary());
  b.setInsertionPointToStart(trial->getBody());
  auto function = func::FuncOp::create(b, "trial", b.getFunctionType({}, {}));
  Block *body = function.addEntryBlock();
  b.setInsertionPointToStart(body);
  IRMapping operands;
  for (OpOperand &operand : op->getOpOperands())
    operands.map(operand.get(),
                 matchPattern(operand.get(), m_Constant())
                     ? b.clone(*operand.get().getDefiningOp())->getResult(0)
                     : Value(body->addArgument(getTrialType(operand, target),
                                               b.getLoc())));
  Operation *copy = b.clone(*op, operands);
  copy->setAttr(kPlanAttr, b.getStringAttr(plan));
  if (failed(inferResultTypes(copy)))
    return nullptr;
  func::ReturnOp::create(b, copy->getResults());
  function.setType(
      b.getFunctionType(body->getArgumentTypes(), copy->getResultTypes()));
  return trial;
}

/// No kernel's speed depends on its data, so the arguments are zeros.
static llvm::Expected<Call> prepareTrial(const Jit &jit) {
  const Signature &signature = jit.getSignatures().front();
  std::vector<Array> arguments;
  for (Type type : signature.type.getInputs()) {
    auto tensor = cast<RankedTensorType>(type);
    if (llvm::Error error =
            Array::create(tensor.getElementType(), tensor.getShape())
                .moveInto(arguments.emplace_back()))
      return error;
    // Pages that were never written all map to one, which is always cached.
    for (volatile char &byte : arguments.back().getBytes())
      byte = 0;
  }
  llvm::Expected<Call> call = jit.prepare(signature, std::move(arguments));
  if (llvm::Error error = call ? call->run() : llvm::Error::success())
    return error;
  return call;
}

static FailureOr<std::string>
findFastest(Operation *op, ArrayRef<std::string> plans, const Target &target) {
  std::vector<Jit> kernels;
  for (const std::string &plan : plans) {
    OwningOpRef<ModuleOp> trial = makeTrial(op, plan, target);
    FailureOr<Jit> jit = trial ? Jit::compile(*trial, {}) : FailureOr<Jit>();
    if (failed(jit))
      return failure();
    kernels.push_back(std::move(*jit));
  }
  // Taking turns spreads any disturbance over all candidates.
  constexpr int kRounds = 10;
  constexpr double kSecondsPerTurn = 0.003;
  std::vector<double> times(plans.size(), HUGE_VAL);
  for (int round = 0; round < kRounds; ++round)
    for (auto [jit, time] : llvm::zip_equal(kernels, times)) {
      llvm::Expected<Call> call = prepareTrial(jit);
      if (!call)
        return emitError(op->getLoc(), "cannot tune: ")
               << toString(call.takeError());
      time = std::min(time, call->measure(kSecondsPerTurn));
    }
  for (auto [plan, time] : llvm::zip_equal(plans, times))
    remarkDone(op, "tune",
               llvm::formatv("{0} takes {1:f3} us", plan, time * 1e6));
  return plans[llvm::min_element(times) - times.begin()];
}

LogicalResult qfft::tunePlans(ModuleOp module, const CompileOptions &options,
                              size_t candidates) {
  // Composite ops hand their plans on to their primitives, so a number in place
  // of a plan tells which op of the source each primitive came from.
  constexpr StringLiteral kMarker = "tune ";
  MLIRContext *context = module.getContext();
  if (StringRef(options.cpu).contains(','))
    return emitError(module.getLoc(), "plans can be tuned for one CPU only");
  if (failed(importProgram(*OwningOpRef<ModuleOp>(module.clone()))))
    return failure();
  SmallVector<Operation *> origins;
  module.walk([&](Operation *op) {
    if (!isQFFTOp(op) || op->hasAttr(kPlanAttr))
      return;
    op->setAttr(kPlanAttr,
                StringAttr::get(context, kMarker + Twine(origins.size())));
    origins.push_back(op);
  });
  OwningOpRef<ModuleOp> prepared = module.clone();
  for (Operation *op : origins)
    op->removeAttr(kPlanAttr);

  PassManager pm(context);
  // The rest of the import would refuse the numbers.
  pm.addPass(createConvertQuantToQFFTPass());
  pm.addPass(createLowerTosaPass());
  pm.addPass(createStripQuantTypesPass());
  buildPreparePipeline(pm, options);
  if (failed(pm.run(*prepared)))
    return failure();
  Target target = *getTarget(*prepared);
  // A function that is inlined with several shapes cannot hold one plan.
  llvm::MapVector<size_t, SmallVector<Operation *>> copies;
  prepared->walk([&](Operation *op) {
    auto attr = op->getAttrOfType<StringAttr>(kPlanAttr);
    StringRef text = attr ? attr.getValue() : "";
    size_t origin = 0;
    if (text.consume_front(kMarker) && !text.getAsInteger(10, origin) &&
        origin < origins.size() && hasTunedKernel(op, target))
      copies[origin].push_back(op);
  });
  for (auto &[origin, ops] : copies) {
    if (!llvm::all_equal(llvm::map_range(
            ops, [](Operation *op) { return op->getResult(0).getType(); }))) {
      emitWarning(origins[origin]->getLoc(),
                  "this op is not tuned, as it is called with several shapes");
      continue;
    }
    FailureOr<std::string> plan = findFastest(
        ops.front(), proposePlans(ops.front(), target, candidates), target);
    if (failed(plan))
      return failure();
    origins[origin]->setAttr(kPlanAttr, StringAttr::get(context, *plan));
  }
  return success();
}
