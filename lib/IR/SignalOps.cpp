//===- SignalOps.cpp - Rules of the views, framing and short-time ops -----===//

#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr StringLiteral kComplex = "complex floats";

static bool requireRank(Rules &rules, Value input, int64_t least) {
  return rules.require(rankOf(input) >= least, "C2",
                       "input must have a rank of at least ", least,
                       ", but is ", input.getType());
}

Shapes ViewAsComplexOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isFloat, "C1", "input", "floats");
  if (!requireRank(rules, op.getInput(), 1))
    return {};
  rules.requireResult(ComplexType::get(elementType(op.getInput())), "C1");
  Shape shape = rules.shapeOf(op.getInput());
  Index parts = shape.pop_back_val();
  rules.require(parts == 2, "C2", "the input's last size must be 2, but is ",
                parts);
  return {shape};
}

Shapes ViewAsRealOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isAnyComplex, "C1", "input", kComplex);
  rules.requireResult(partType(elementType(op.getInput())), "C1");
  Shape shape = rules.shapeOf(op.getInput());
  shape.push_back(2);
  return {shape};
}

/// Replaces the last size of `shape` by the number of frames in it.
static void cutIntoFrames(Rules &rules, Shape &shape, int64_t frameLength,
                          int64_t hop, StringRef label) {
  if (rules.require(shape.back() >= frameLength, label,
                    "the signal must hold one frame of ", frameLength,
                    " samples, but has ", shape.back()))
    shape.back() = (shape.back() - frameLength) / hop + 1;
}

Shapes FrameOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireResult(elementType(op.getInput()), "C1");
  requireRank(rules, op.getInput(), 1);
  rules.requireSize(op.getFrameLength(), 1, "C3", "frame_length");
  if (!rules.requireSize(op.getHop(), 1, "C3", "hop"))
    return {};
  Shape shape = rules.shapeOf(op.getInput());
  cutIntoFrames(rules, shape, op.getFrameLength(), op.getHop(), "C4");
  shape.push_back(op.getFrameLength());
  return {shape};
}

Shapes OverlapAddOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(
      op.getInput(), [](Type type) { return isFloat(type) || isComplex(type); },
      "C1", "input", "floats or complex numbers");
  rules.requireResult(elementType(op.getInput()), "C1");
  requireRank(rules, op.getInput(), 2);
  if (!rules.requireSize(op.getHop(), 1, "C3", "hop"))
    return {};
  Shape shape = rules.shapeOf(op.getInput());
  Index frameLength = shape.pop_back_val();
  rules.require(shape.back() >= 1 && frameLength >= 1, "C4",
                "input must have at least one frame and one sample, but is ",
                op.getInput().getType());
  shape.back() = (shape.back() - 1) * op.getHop() + frameLength;
  return {shape};
}

/// Returns the hop.
template <typename Adaptor>
static int64_t requireFraming(Rules &rules, Adaptor op) {
  int64_t hop = op.getHop().value_or(op.getNFft() / 4);
  rules.requireSize(op.getNFft(), 1, "C3", "n_fft");
  rules.require(op.getNFft() <= kMaxTransformLength, "C3",
                "n_fft must be at most ", kMaxTransformLength, ", but is ",
                op.getNFft());
  rules.requireSize(hop, 1, "C3",
                    op.getHop() ? "hop" : "hop, which defaults to n_fft/4,");
  return hop;
}

static void requireWindow(Rules &rules, Value input, ValueRange windows,
                          int64_t least, int64_t most) {
  rules.require(windows.size() <= 1, "C4", "takes at most one window, but has ",
                windows.size());
  for (Value window : windows) {
    if (!rules.require(
            isa<RankedTensorType>(window.getType()) && rankOf(window) == 1,
            "C4", "window must be a vector, but is ", window.getType()))
      return;
    Type precision = precisionOf(elementType(input));
    Type element = elementType(window);
    rules.require(isSample(element) && precisionOf(element) == precision, "C4",
                  "window must have the input's precision, ", precision,
                  ", but holds ", element);
    Index size = rules.shapeOf(window).front();
    rules.require(size >= least && size <= most, "C4", "window must have ",
                  least, " to ", most, " values, but has ", size);
  }
}

Shapes StftOp::applyRules(Rules &rules, Adaptor op) {
  Value input = op.getInput();
  rules.requireElement(input, isSample, "C1", "input",
                       "real or complex numbers");
  rules.requireResult(ComplexType::get(precisionOf(elementType(input))), "C1");
  if (op.getOnesided())
    for (Value operand : op.getOperands())
      rules.require(!isAnyComplex(elementType(operand)), "C1",
                    "onesided needs real operands, but one is ",
                    operand.getType());
  requireRank(rules, input, 1);
  int64_t hop = requireFraming(rules, op);
  requireWindow(rules, input, op.getOptionalOperands(), 1, op.getNFft());
  if (!rules.ok())
    return {};

  Shape shape = rules.shapeOf(input);
  if (int64_t margin = op.getCenter() ? op.getNFft() / 2 : 0) {
    PadMode mode = op.getPadMode();
    int64_t least = mode == PadMode::Reflect     ? margin + 1
                    : mode == PadMode::Circular  ? margin
                    : mode == PadMode::Replicate ? 1
                                                 : 0;
    rules.require(shape.back() >= least, "C5", stringifyEnum(mode),
                  " padding by ", margin, " needs at least ", least,
                  " samples, but the signal has ", shape.back());
    shape.back() = shape.back() + 2 * margin;
  }
  cutIntoFrames(rules, shape, op.getNFft(), hop, "C6");
  shape.push_back(op.getOnesided() ? op.getNFft() / 2 + 1 : op.getNFft());
  return {shape};
}

Shapes IstftOp::applyRules(Rules &rules, Adaptor op) {
  Value input = op.getInput();
  Type element = ComplexType::get(precisionOf(elementType(input)));
  rules.requireElement(input, isAnyComplex, "C1", "input", kComplex);
  if (rules.getResultElement() != element)
    rules.requireResult(partType(element), "C1");
  requireRank(rules, input, 2);
  int64_t hop = requireFraming(rules, op);
  int64_t n = op.getNFft();

  ValueRange operands = op.getOptionalOperands();
  bool hasOperand = !operands.empty() && operands.back().getType().isIndex();
  bool isDynamic = op.getLength() == ShapedType::kDynamic;
  rules.require(hasOperand == isDynamic, "C6", "length needs ", isDynamic,
                " index operands, but has ", hasOperand);
  ValueRange windows = operands.drop_back(hasOperand);
  rules.require(hop <= n, "C4", "hop must be at most n_fft, ", n, ", but is ",
                hop);
  requireWindow(rules, input, windows, hop, n);
  for (Value window : windows)
    rules.requireElement(window, isReal, "C4", "window", "real numbers");
  if (!rules.ok())
    return {};

  Shape shape = rules.shapeOf(input);
  Index bins = shape.pop_back_val();
  rules.require(shape.back() >= 1, "C2",
                "input must have at least one frame, but is ", input.getType());
  if (rules.getResultElement() == element)
    rules.require(bins == n, "C5", "a complex result needs ", n,
                  " bins, but the input has ", bins);
  rules.require(bins == n || bins == n / 2 + 1, "C5", "input must have ",
                n / 2 + 1, " or ", n, " bins, but has ", bins);
  shape.back() = (shape.back() - 1) * hop + (op.getCenter() ? n % 2 : n);
  if (op.getLength()) {
    shape.back() =
        isDynamic ? rules.sizeOf(operands.back()) : Index(*op.getLength());
    rules.require(shape.back() >= 0, "C6",
                  "length must not be negative, but is ", shape.back());
  }
  return {shape};
}
