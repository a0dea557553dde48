//===- Stack.cpp - Layers that follow each other along time ---------------===//

#include "Stack.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "qfft/IR/Descriptions.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/OpKinds.h"

#include <deque>
#include <numeric>

using namespace mlir;
using namespace mlir::qfft;

/// Beyond this, a rate or a margin makes no stack worth tiling.
static constexpr int64_t kLargestFactor = 1 << 20;

/// The one spatial axis of a 1-D layer, as a letter.
static std::optional<char> findTimeLetter(ConvolutionOpInterface conv) {
  ConvolutionGeometry geometry = conv.getGeometry();
  if (!ConvolutionDescription::get(conv, Target()) ||
      geometry.hasBlockedLayout())
    return std::nullopt;
  for (auto [unit, time] : {std::pair('H', 'W'), {'W', 'H'}})
    if (tensorType(conv.getData()).getDimSize(geometry.data.findOuter(unit)) ==
        1)
      return time;
  return std::nullopt;
}

static std::optional<TimeStep> followConvolution(ConvolutionOpInterface conv,
                                                 int64_t axis) {
  std::optional<char> letter = findTimeLetter(conv);
  ConvolutionGeometry geometry = conv.getGeometry();
  if (!letter || geometry.out.findOuter(*letter) != axis)
    return std::nullopt;
  ConvolutionAxis window = geometry.axes[*letter == 'W'];
  RankedTensorType weight = tensorType(conv.getWeight());
  int64_t reach = (weight.getDimSize(geometry.kernel.findOuter(*letter)) - 1) *
                  window.dilation;
  // A piece that lies all in the padding would have no input.
  if (std::min(window.padBegin, window.padEnd) < 0 ||
      std::max(window.padBegin, window.padEnd) > reach ||
      window.outputPadding > window.padEnd ||
      std::max(reach, window.stride) > kLargestFactor)
    return std::nullopt;
  return TimeStep{conv,
                  axis,
                  {{&conv->getOpOperand(0), geometry.data.findOuter(*letter)}},
                  window,
                  reach,
                  weight.getNumElements()};
}

static bool usesPosition(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic && generic.hasIndexSemantics();
}

/// Whether the rows of `tensor` follow from their count alone, as a fill's do.
static bool isBlank(Value tensor, int64_t axis) {
  auto op = tensor.getDefiningOp<ReachOpInterface>();
  if (!op || isHostOp(op) || op->getNumResults() != 1 ||
      !isa<tensor::EmptyOp, linalg::GenericOp>(*op) || usesPosition(op))
    return false;
  auto reaches =
      llvm::expectedToOptional(op.getReaches(cast<OpResult>(tensor), axis));
  return reaches && llvm::all_of(*reaches, [](const Reach &reach) {
           return reach.isSame && reach.tensor.getDefiningOp<tensor::EmptyOp>();
         });
}

/// A padding or a slice that has fixed margins acts as a layer of one tap.
static std::optional<ConvolutionAxis> findFixedMargins(Operation *op,
                                                       const Reach &reach) {
  ConvolutionAxis window;
  window.isForward = true;
  window.padBegin = -reach.first;
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    window.padEnd = pad.getStaticHigh()[reach.axis];
    return ShapedType::isStatic(window.padEnd) ? std::optional(window)
                                               : std::nullopt;
  }
  // Only the other axes may be cut.
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice || reach.position || reach.first != 0 || reach.stride != 1)
    return std::nullopt;
  FailureOr<bool> keepsAll = ValueBoundsConstraintSet::areEqual(
      slice.getMixedSizes()[reach.axis], {reach.tensor, reach.axis});
  return keepsAll.value_or(false) ? std::optional(ConvolutionAxis())
                                  : std::nullopt;
}

std::optional<TimeStep> TimeStep::get(Operation *op, int64_t axis) {
  auto windows = dyn_cast<ReachOpInterface>(op);
  if (!windows || op->getNumResults() != 1 || isHostOp(op) ||
      usesPosition(op) || !isMemoryEffectFree(op) ||
      isa<LoopLikeOpInterface>(op))
    return std::nullopt;
  if (auto conv = dyn_cast<ConvolutionOpInterface>(op))
    return followConvolution(conv, axis);
  auto reaches =
      llvm::expectedToOptional(windows.getReaches(op->getResult(0), axis));
  if (!reaches)
    return std::nullopt;
  TimeStep step{op, axis, {}, {}};
  for (const Reach &reach : *reaches) {
    if (!reach.isSame) {
      std::optional<ConvolutionAxis> window = findFixedMargins(op, reach);
      if (!window)
        return std::nullopt;
      step.window = *window;
    }
    // A parameter of a dynamic length may turn out to broadcast.
    if (isElementwise(op) && reach.tensor != op->getOperand(0))
      return std::nullopt;
    for (OpOperand &operand : op->getOpOperands())
      if (operand.get() == reach.tensor && !isBlank(reach.tensor, reach.axis))
        step.inputs.emplace_back(&operand, reach.axis);
  }
  return step.inputs.empty() ? std::nullopt : std::optional(step);
}

/// The time axis of each result of a 1-D layer, and of what follows from those.
static DenseMap<Value, int64_t> findTimeAxes(Block &block) {
  DenseMap<Value, int64_t> axes;
  for (Operation &op : block) {
    if (op.getNumResults() != 1 ||
        !isa<RankedTensorType>(op.getResult(0).getType()) ||
        !(isConvolution(&op) || llvm::any_of(op.getOperands(), [&](Value v) {
            return axes.contains(v);
          })))
      continue;
    for (int64_t axis : llvm::seq(rankOf(op.getResult(0))))
      if (std::optional<TimeStep> step = TimeStep::get(&op, axis);
          step && (step->weights || llvm::any_of(step->inputs, [&](auto input) {
                     return axes.lookup_or(input.first->get(), -1) ==
                            input.second;
                   })))
        axes[op.getResult(0)] = axis;
  }
  return axes;
}

std::vector<Stack> qfft::findStacks(Block &block) {
  DenseMap<Value, int64_t> axes = findTimeAxes(block);
  if (axes.empty())
    return {};
  std::deque<Stack> stacks;
  DenseMap<OpOperand *, std::pair<Stack *, int64_t>> readers;
  for (Operation &op : llvm::reverse(block)) {
    if (op.getNumResults() != 1)
      continue;
    SmallVector<std::pair<Stack *, int64_t>> uses;
    for (OpOperand &use : op.getUses())
      if (auto generic = dyn_cast<linalg::GenericOp>(use.getOwner());
          !isa<tensor::DimOp>(use.getOwner()) &&
          (!generic || !generic.isDpsInit(&use) ||
           generic.payloadUsesValueFromOperand(&use)))
        uses.push_back(readers.lookup(&use));
    Stack *stack =
        !uses.empty() && llvm::all_equal(uses) ? uses.front().first : nullptr;
    std::optional<TimeStep> step =
        stack ? TimeStep::get(&op, uses.front().second) : std::nullopt;
    if (!step && axes.contains(op.getResult(0))) {
      step = TimeStep::get(&op, axes[op.getResult(0)]);
      stack = &stacks.emplace_back();
    }
    if (!step)
      continue;
    stack->push_back(*step);
    for (auto [input, axis] : step->inputs)
      readers[input] = {stack, axis};
  }
  std::vector<Stack> deep;
  for (Stack &stack : stacks)
    if (llvm::count_if(
            stack, [](const TimeStep &step) { return step.weights > 0; }) > 1)
      deep.emplace_back(stack.rbegin(), stack.rend());
  return deep;
}

/// From the result back. A unit is refined where a stride does not divide a
/// rate.
static bool findRates(Section &section) {
  section.rates[section.getResult()] = 1;
  DenseMap<Value, int64_t> axes;
  for (const TimeStep &step : llvm::reverse(section.steps)) {
    Value result = step.op->getResult(0);
    int64_t stride = step.window.stride;
    int64_t finer = step.window.isForward
                        ? 1
                        : stride / std::gcd(section.getRate(result), stride);
    if (finer > 1)
      for (auto &[tensor, rate] : section.rates) {
        rate *= finer;
        if (rate > kLargestFactor)
          return false;
      }
    int64_t rate = step.window.isForward ? section.getRate(result) * stride
                                         : section.getRate(result) / stride;
    for (auto [input, axis] : step.inputs)
      if (rate > kLargestFactor ||
          section.rates.try_emplace(input->get(), rate).first->second != rate ||
          axes.try_emplace(input->get(), axis).first->second != axis)
        return false;
  }
  return true;
}

static bool findMargins(Section &section) {
  DenseMap<Value, std::array<int64_t, 2>> wrong;
  for (const TimeStep &step : section.steps) {
    const ConvolutionAxis &window = step.window;
    for (int end : {0, 1}) {
      int64_t before = 0, padding = end ? window.padEnd - window.outputPadding
                                        : window.padBegin;
      for (auto [input, axis] : step.inputs)
        before = std::max(before, wrong.lookup(input->get())[end]);
      section.margins[end] =
          window.isForward
              ? llvm::divideCeilSigned(before + padding, window.stride)
              : std::max<int64_t>(
                    (before - 1) * window.stride + step.reach + 1 - padding, 0);
      if (section.margins[end] > kLargestFactor)
        return false;
    }
    wrong[step.op->getResult(0)] = section.margins;
  }
  return true;
}

std::vector<Section> Section::split(const Stack &stack) {
  std::vector<Section> sections;
  // The tensors that the ops from here on read, and that earlier ones may give.
  DenseSet<Value> needed;
  DenseSet<Operation *> members;
  for (const TimeStep &step : stack)
    members.insert(step.op);
  size_t end = stack.size();
  for (size_t i = stack.size(); i-- > 0;) {
    needed.erase(stack[i].op->getResult(0));
    for (auto [input, axis] : stack[i].inputs)
      if (members.contains(input->get().getDefiningOp()))
        needed.insert(input->get());
    if (i > 0 && (stack[i].window.stride == 1 || needed.size() != 1))
      continue;
    Section section;
    section.steps = ArrayRef(stack).slice(i, end - i);
    if (!findRates(section) || !findMargins(section))
      return {};
    sections.insert(sections.begin(), std::move(section));
    end = i;
  }
  return sections;
}

DenseMap<Value, int64_t> Section::findLargest(int64_t length) const {
  DenseMap<Value, int64_t> largest;
  largest[getResult()] =
      length + margins[0] + margins[1] + 2 * (getRate(getResult()) - 1);
  for (const TimeStep &step : llvm::reverse(steps)) {
    const ConvolutionAxis &window = step.window;
    int64_t outputs = largest[step.op->getResult(0)];
    int64_t spare =
        step.reach - window.padBegin - window.padEnd + window.outputPadding;
    int64_t inputs = window.isForward
                         ? outputs * window.stride + spare
                         : (outputs - 1 - spare) / window.stride + 1;
    for (auto [input, axis] : step.inputs)
      largest[input->get()] = std::max(largest.lookup(input->get()), inputs);
  }
  return largest;
}
