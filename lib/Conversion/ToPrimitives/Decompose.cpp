//===- Decompose.cpp - Composite ops as primitives ------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static Type spectrumType(Value input) {
  return ComplexType::get(precisionOf(elementType(input)));
}

static Value conjugate(ImplicitLocOpBuilder &b, Value tensor) {
  return mapElements(b, elementType(tensor), tensor,
                     [](ComplexExpr x) { return x.conjugate(); });
}

namespace {

/// Builds the primitives that stand for `origin`, which hands on its plan.
struct Primitives {
  ImplicitLocOpBuilder &b;
  Operation *origin;
  SmallVector<int64_t> axes;
  Normalization normalization;

  template <typename OpTy, typename... Args>
  Value create(Type element, Args &&...args) const {
    auto op = createInferred<OpTy>(b, element, std::forward<Args>(args)...);
    if (Attribute plan = origin->getAttr(kPlanAttr))
      op->setAttr(kPlanAttr, plan);
    return op;
  }

  Value complexToComplex(Value input, bool forward) const {
    input = convertElements(b, input, spectrumType(input));
    return create<FftC2COp>(elementType(input), input,
                            b.getDenseI64ArrayAttr(axes), normalization,
                            forward);
  }

  Value realToComplex(Value input, bool onesided) const {
    return create<FftR2COp>(spectrumType(input), input,
                            b.getDenseI64ArrayAttr(axes), normalization,
                            onesided);
  }

  Value complexToReal(Value input, const Index &length) const {
    input = convertElements(b, input, spectrumType(input));
    SmallVector<Value> dynamic;
    if (!length.getConstant())
      dynamic.push_back(length.materialize(b));
    return create<FftC2ROp>(partType(elementType(input)), input, dynamic,
                            b.getDenseI64ArrayAttr(axes), normalization,
                            b.getI64IntegerAttr(length.getStaticSize()));
  }
};

} // namespace

template <typename OpTy>
static Value decomposeFamily(ImplicitLocOpBuilder &b, OpTy op) {
  constexpr bool isInverse = llvm::is_one_of<OpTy, IfftOp, IrfftOp, IhfftOp>();
  constexpr bool toReal = llvm::is_one_of<OpTy, IrfftOp, HfftOp>();
  Normalization normalization =
      op.getNorm() == Norm::Ortho                     ? Normalization::SqrtN
      : (op.getNorm() == Norm::Backward) == isInverse ? Normalization::N
                                                      : Normalization::None;
  Primitives primitives{b, op, op.getAxes(), normalization};
  Shape lengths = getTransformLengths(b, op);

  Value input = op.getInput();
  for (auto [i, written] :
       llvm::enumerate(op.getLengths().value_or(ArrayRef<int64_t>()))) {
    bool isHalved = toReal && i + 1 == lengths.size();
    if (written != -1)
      input = resize(b, input, primitives.axes[i],
                     isHalved ? lengths[i] / 2 + 1 : lengths[i]);
  }

  if (toReal) {
    input = convertElements(b, input, spectrumType(input));
    return primitives.complexToReal(isInverse ? input : conjugate(b, input),
                                    lengths.back());
  }
  if (isAnyComplex(elementType(input)) || primitives.axes.empty())
    return primitives.complexToComplex(input, !isInverse);
  Value spectrum = primitives.realToComplex(
      input, /*onesided=*/llvm::is_one_of<OpTy, RfftOp, IhfftOp>());
  return isInverse ? conjugate(b, spectrum) : spectrum;
}

template <typename OpTy>
static bool takesHalves(OpTy op) {
  return isHalfComplex(elementType(op.getInput()));
}

template <typename OpTy>
static Value widenInput(ImplicitLocOpBuilder &b, OpTy op) {
  IRMapping wide;
  Value input = op.getInput();
  wide.map(input, convertElements(b, input, spectrumType(input)));
  return b.clone(*op, wide)->getResult(0);
}

static bool needsDecomposing(FftR2COp op) {
  return !op.getOnesided() || !isF32OrF64(elementType(op.getInput()));
}

/// Leaves a one-sided transform of floats, and mirrors its result if need be.
static Value decomposeRealTransform(ImplicitLocOpBuilder &b, FftR2COp op) {
  Primitives primitives{b, op, op.getAxes(), op.getNormalization()};
  Value input = op.getInput();
  Value half = primitives.realToComplex(
      convertElements(b, input, precisionOf(elementType(input))),
      /*onesided=*/true);
  if (op.getOnesided())
    return half;
  Shape shape = getShape(b, input);
  int64_t last = primitives.axes.back();
  return generate(b, elementType(half), shape, [&](Shape position) {
    Condition isMirrored = shape[last] < 2 * position[last];
    for (int64_t axis : primitives.axes) {
      Index mirror = shape[axis] - position[axis];
      position[axis] =
          select(isMirrored, axis == last ? mirror : mirror % shape[axis],
                 position[axis], b);
    }
    ComplexExpr bin = ComplexExpr::split(b, extract(b, half, position));
    Expr condition(b, isMirrored.materialize(b));
    return ComplexExpr{bin.re, select(condition, -bin.im, bin.im)}.join();
  });
}

/// Extends the last axis by `margin` at both ends.
static Value padSignal(ImplicitLocOpBuilder &b, Value signal, int64_t margin,
                       PadMode mode) {
  Shape shape = getShape(b, signal);
  Index length = shape.back();
  shape.back() = length + 2 * margin;
  if (mode == PadMode::Constant || margin == 0)
    return padWithZeros(b, signal, shape.size() - 1, margin, shape.back());
  return generate(b, elementType(signal), shape, [&](Shape position) {
    Index i = position.back() - margin;
    if (mode == PadMode::Circular) {
      position.back() = (i + length) % length;
    } else {
      bool reflects = mode == PadMode::Reflect;
      i = max(i, reflects ? 0 - i : 0);
      position.back() = min(i, reflects ? 2 * length - 2 - i : length - 1);
    }
    return extract(b, signal, position);
  });
}

/// The window in floats, centred among `n` zeros.
static Value centreWindow(ImplicitLocOpBuilder &b, Value window, int64_t n) {
  Type element = elementType(window);
  window = convertElements(b, window,
                           isAnyComplex(element) ? spectrumType(window)
                                                 : precisionOf(element));
  return padWithZeros(b, window, 0, (n - getShape(b, window)[0]) / 2, n);
}

static Value applyWindow(ImplicitLocOpBuilder &b, Value frames, Value window) {
  return createInferred<ScaleOp>(b, elementType(frames), frames, window);
}

static Value decomposeStft(ImplicitLocOpBuilder &b, StftOp op) {
  bool hasComplex = llvm::any_of(op->getOperands(), [](Value operand) {
    return isAnyComplex(elementType(operand));
  });
  Type element = elementType(op.getResult());
  if (!hasComplex)
    element = partType(element);
  int64_t n = op.getNFft();
  Value signal = convertElements(b, op.getInput(), element);
  if (op.getCenter())
    signal = padSignal(b, signal, n / 2, op.getPadMode());
  Value frames =
      createInferred<FrameOp>(b, element, signal, n, op.getFrameStep());
  if (Value window = op.getWindow())
    frames = applyWindow(b, frames, centreWindow(b, window, n));
  Primitives primitives{b,
                        op,
                        {rankOf(frames) - 1},
                        op.getNormalized() ? Normalization::SqrtN
                                           : Normalization::None};
  return hasComplex ? primitives.complexToComplex(frames, /*forward=*/true)
                    : primitives.realToComplex(frames, op.getOnesided());
}

static Value decomposeIstft(ImplicitLocOpBuilder &b, IstftOp op) {
  constexpr double kLeastEnvelope = 1e-11;
  Type element = elementType(op.getResult());
  Type real = partType(element);
  int64_t n = op.getNFft(), hop = op.getFrameStep();
  int64_t last = rankOf(op.getResult()) - 1;
  Primitives primitives{b,
                        op,
                        {last + 1},
                        op.getNormalized() ? Normalization::SqrtN
                                           : Normalization::N};
  Value spectra =
      slice(b, op.getInput(), last + 1, 0, isComplex(element) ? n : n / 2 + 1);
  Value frames = isComplex(element)
                     ? primitives.complexToComplex(spectra, /*forward=*/false)
                     : primitives.complexToReal(spectra, n);
  Value window;
  if (op.getWindow()) {
    window = centreWindow(b, op.getWindow(), n);
    frames = applyWindow(b, frames, window);
  } else {
    window = makeConstant(
        b, DenseElementsAttr::get(RankedTensorType::get({n}, real),
                                  Attribute(b.getFloatAttr(real, 1))));
  }
  Value sum = createInferred<OverlapAddOp>(b, element, frames, hop);
  Value squares = mapElements(
      b, real, {getShape(b, spectra)[last], n}, {Operand::broadcast(window, 2)},
      [](ArrayRef<Expr> w) -> Value { return w[0] * w[0]; });
  Operand envelope(
      createInferred<OverlapAddOp>(b, real, squares, hop).getResult());
  envelope.dims.front().axis = last;

  Shape shape = getShape(b, sum);
  Value signal = mapElements(
      b, element, shape, {sum, envelope}, [&](ArrayRef<Expr> values) {
        Expr isTiny = values[1] < kLeastEnvelope;
        return ComplexExpr::split(b, values[0])
            .map([&](Expr part) {
              Expr quotient = part / values[1];
              return select(isTiny, part.like(0), quotient);
            })
            .join();
      });
  int64_t begin = op.getCenter() ? n / 2 : 0;
  Index length = getResultShape(b, op).back();
  if (!op.getLength())
    return slice(b, signal, last, begin, length);
  signal = slice(b, signal, last, begin, min(length, shape.back() - begin));
  return padWithZeros(b, signal, last, 0, length);
}

void qfft::populateDecomposePatterns(RewritePatternSet &patterns) {
  addLowering(patterns, decomposeFamily<FftOp>);
  addLowering(patterns, decomposeFamily<IfftOp>);
  addLowering(patterns, decomposeFamily<RfftOp>);
  addLowering(patterns, decomposeFamily<IrfftOp>);
  addLowering(patterns, decomposeFamily<HfftOp>);
  addLowering(patterns, decomposeFamily<IhfftOp>);
  addLowering(patterns, decomposeRealTransform, needsDecomposing);
  addLowering(patterns, widenInput<FftC2COp>, takesHalves<FftC2COp>);
  addLowering(patterns, widenInput<FftC2ROp>, takesHalves<FftC2ROp>);
  addLowering(patterns, decomposeStft);
  addLowering(patterns, decomposeIstft);
  populateRescaleDecomposition(patterns);
}

namespace {

struct Decompose final : qfft::impl::DecomposePassBase<Decompose> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateDecomposePatterns(patterns);
    if (failed(rewriteOps(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
