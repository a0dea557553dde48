//===- Movement.cpp - Ops that compute by position, as linalg -------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::qfft;

/// A tensor whose element at each position is `source(position)` of `input`.
static Value gather(ImplicitLocOpBuilder &b, Value input, ArrayRef<Index> shape,
                    function_ref<Shape(Shape)> source) {
  return generate(b, elementType(input), shape, [&](const Shape &position) {
    return extract(b, input, source(position));
  });
}

Value qfft::changeLayout(ImplicitLocOpBuilder &b, Value tensor,
                         const Layout &source, const Layout &target) {
  if (source == target)
    return tensor;
  std::string axes = source.getAxes();
  Shape shape = getPhysicalShape(
      target, getLogicalShape(source, getShape(b, tensor), axes), axes);
  if (source.isBlocked() || target.isBlocked())
    return gather(b, tensor, shape, [&](const Shape &position) {
      return getPhysicalPosition(
          source, getLogicalPosition(target, position, axes), axes);
    });
  Operand permuted(tensor);
  for (auto [dim, axis] : llvm::zip_equal(permuted.dims, axes))
    dim.axis = target.findOuter(axis);
  return mapElements(b, elementType(tensor), shape, permuted,
                     [](ArrayRef<Expr> values) -> Value { return values[0]; });
}

static Value lowerLayoutTransform(ImplicitLocOpBuilder &b,
                                  LayoutTransformOp op) {
  return changeLayout(b, op.getInput(), op.getSrcLayout().getLayout(),
                      op.getDstLayout().getLayout());
}

template <typename OpTy>
static Value lowerShift(ImplicitLocOpBuilder &b, OpTy op) {
  constexpr int64_t roundUp = std::is_same_v<OpTy, FftShiftOp>;
  Shape shape = getShape(b, op.getInput());
  return gather(b, op.getInput(), shape, [&](Shape position) {
    for (int64_t axis : op.getAxes()) {
      Index i = position[axis] + (shape[axis] + roundUp) / 2;
      position[axis] = select(i < shape[axis], i, i - shape[axis], b);
    }
    return position;
  });
}

static Value lowerFrame(ImplicitLocOpBuilder &b, FrameOp op) {
  return gather(b, op.getInput(), getResultShape(b, op), [&](Shape position) {
    Index within = position.pop_back_val();
    position.back() = position.back() * op.getHop() + within;
    return position;
  });
}

static Value lowerOverlapAdd(ImplicitLocOpBuilder &b, OverlapAddOp op) {
  Value input = op.getInput();
  Type element = elementType(input);
  Type sumType = isHalf(element) ? b.getF32Type() : element;
  Shape shape = getShape(b, input);
  Index frameLength = shape.back(), frames = shape.end()[-2];
  int64_t hop = op.getHop();
  Index overlap = ceilDiv(frameLength, hop);

  return generate(b, element, getResultShape(b, op), [&](Shape position) {
    Index sample = position.pop_back_val();
    Index latest = sample / hop, phase = sample % hop;
    auto addFrame = [&](Value sum, const Index &count) {
      Index back = overlap - 1 - count;
      Index frame = latest - back, within = phase + back * hop;
      Condition reaches = frame >= 0 && frame < frames && within < frameLength;
      Shape source = position;
      source.push_back(select(reaches, frame, 0, b));
      source.push_back(select(reaches, within, 0, b));
      ComplexExpr before = ComplexExpr::split(b, sum);
      ComplexExpr term = ComplexExpr::split(b, extract(b, input, source));
      term = term.map([&](Expr part) { return part.to(partType(sumType)); });
      return select(Expr(b, reaches.materialize(b)), before + term, before)
          .join();
    };

    Value sum = accumulate(b, makeZero(b, sumType), overlap, addFrame);
    return isHalf(element) ? Value(Expr(b, sum).to(element)) : sum;
  });
}

template <typename OpTy>
static Value lowerFrequencies(ImplicitLocOpBuilder &b, OpTy op) {
  Index n = op.getDynamicSize().empty() ? Index(op.getN())
                                        : Index(b, op.getDynamicSize().front());
  Type element = elementType(op.getResult()), f64 = b.getF64Type();
  Expr span = Expr::fromIndex(b, n).to(f64) * op.getD().convertToDouble();
  return generate(b, element, getResultShape(b, op),
                  [&](Shape position) -> Value {
                    Index k = position.front();
                    if (std::is_same_v<OpTy, FftFreqOp>)
                      k = select(2 * k < n, k, k - n, b);
                    return (Expr::fromIndex(b, k).to(f64) / span).to(element);
                  });
}

static Value lowerViewAsComplex(ImplicitLocOpBuilder &b, ViewAsComplexOp op) {
  // Upstream's verifier refuses any slice of an empty tensor.
  if (Shape shape = getResultShape(b, op); product(shape).is(0))
    return makeEmpty(b, elementType(op.getResult()), shape);
  SmallVector<Operand> parts;
  for (int64_t part : {0, 1})
    parts.emplace_back(slice(b, op.getInput(), rankOf(op), part, 1))
        .dims.back()
        .axis.reset();
  return mapElements(
      b, elementType(op.getResult()), getResultShape(b, op), parts,
      [](ArrayRef<Expr> x) { return ComplexExpr::fromParts(x).join(); });
}

static Value lowerViewAsReal(ImplicitLocOpBuilder &b, ViewAsRealOp op) {
  return mapElements(
      b, elementType(op.getResult()), getResultShape(b, op), {op.getInput()},
      [&](ArrayRef<Expr> x) -> Value {
        Index part(b, linalg::IndexOp::create(b, rankOf(op) - 1).getResult());
        auto z = ComplexExpr::split(b, x[0]);
        return select(Expr(b, (part == 0).materialize(b)), z.re, z.im);
      });
}

void qfft::populateMovementLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerLayoutTransform);
  addLowering(patterns, lowerShift<FftShiftOp>);
  addLowering(patterns, lowerShift<IfftShiftOp>);
  addLowering(patterns, lowerFrame);
  addLowering(patterns, lowerOverlapAdd);
  addLowering(patterns, lowerFrequencies<FftFreqOp>);
  addLowering(patterns, lowerFrequencies<RfftFreqOp>);
}

void qfft::populateViewLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerViewAsComplex);
  addLowering(patterns, lowerViewAsReal);
}
