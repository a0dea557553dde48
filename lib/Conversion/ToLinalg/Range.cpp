//===- Range.cpp - TensorFlow's range quantization as linalg --------------===//

#include "Lowerings.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::qfft;

namespace {

/// The integers that a range maps to.
struct Levels {
  Levels(Type storage, bool narrowRange) : storage(storage) {
    std::tie(lowest, highest) = storageLimits(storage);
    lowestUsed = lowest + narrowRange;
  }
  double steps() const { return highest - lowest; }

  /// TensorFlow divides by and into the number of steps in f64, which matters
  /// only where an f32 cannot hold that number.
  Expr widen(const Expr &x) const {
    return isI32(storage) ? x.to(x.getBuilder().getF64Type()) : x;
  }

  Type storage;
  double lowest, highest, lowestUsed;
};

/// The range that `quantize_range` works with, and the levels in one unit.
struct AdjustedRange {
  Expr low, high, factor;
};

} // namespace

static Expr roundAway(const Expr &x) {
  return roundToInteger(x, Rounding::HalfAway);
}

static AdjustedRange adjust(QuantizeRangeOp op, const Levels &levels, Expr low,
                            Expr high) {
  Expr magnitude = max(low.apply<math::AbsFOp>(), 1);
  magnitude = max(high.apply<math::AbsFOp>(), magnitude);
  low = min(low, 0);
  high = max(max(low + magnitude * op.getMinimumRange(), high), 0);
  if (op.getMode() != RangeMode::Scaled)
    return {low, high,
            (levels.steps() / levels.widen(high - low)).to(low.getType())};

  auto factorFor = [](double level, const Expr &end) {
    Expr quotient = level / end;
    return select(level * end > 0, quotient,
                  end.like(std::numeric_limits<float>::max()));
  };
  Expr factor = factorFor(levels.lowestUsed, low);
  factor = min(factor, factorFor(levels.highest, high));
  return {levels.lowestUsed / factor, levels.highest / factor, factor};
}

static Expr quantize(QuantizeRangeOp op, const Levels &levels, Expr x,
                     const AdjustedRange &range) {
  x = zeroIfNaN(x);
  if (op.getMode() == RangeMode::MinFirst) {
    constexpr double kLargestFloatInI32 = 2147483520;
    Expr origin = roundAway(range.low * range.factor) - levels.lowest;
    return min(roundAway(x * range.factor) - origin, kLargestFloatInI32);
  }
  x = clamp(x, range.low, range.high);
  if (op.getMode() == RangeMode::Scaled)
    return roundToInteger(x * range.factor, op.getRounding());
  Expr level = (x - range.low) * range.factor;
  return levels.storage.isUnsignedInteger()
             ? (level + 0.5).apply<math::FloorOp>()
             : roundAway(level + levels.lowest);
}

template <typename OpTy>
static SmallVector<Operand> getOperands(OpTy op) {
  int64_t rank = rankOf(op.getInput());
  return {Operand(op.getInput()),
          Operand::parameter(op.getMinRange(), rank, op.getAxis()),
          Operand::parameter(op.getMaxRange(), rank, op.getAxis())};
}

static SmallVector<Value> lowerQuantizeRange(ImplicitLocOpBuilder &b,
                                             QuantizeRangeOp op) {
  Levels levels(elementType(op.getResult()), op.getNarrowRange());
  SmallVector<Value> results = {mapElements(
      b, levels.storage, getShape(b, op.getInput()), getOperands(op),
      [&](ArrayRef<Expr> values) -> Value {
        AdjustedRange range = adjust(op, levels, values[1], values[2]);
        return saturateFloat(quantize(op, levels, values[0], range),
                             levels.storage);
      })};

  Shape shape = getResultShape(b, op, 1);
  std::optional<int64_t> axis;
  if (shape.size() == 1)
    axis = 0;
  for (Expr AdjustedRange::*end : {&AdjustedRange::low, &AdjustedRange::high})
    results.push_back(
        mapElements(b, b.getF32Type(), shape,
                    {Operand::parameter(op.getMinRange(), 1, axis),
                     Operand::parameter(op.getMaxRange(), 1, axis)},
                    [&](ArrayRef<Expr> values) -> Value {
                      return adjust(op, levels, values[0], values[1]).*end;
                    }));
  return results;
}

static Expr dequantize(RangeMode mode, const Levels &levels, const Expr &q,
                       const Expr &low, const Expr &high) {
  if (mode == RangeMode::Scaled) {
    Expr step = high / levels.highest;
    return q * (levels.storage.isUnsignedInteger()
                    ? step
                    : max(low / levels.lowestUsed, step));
  }
  if (mode == RangeMode::MinCombined) {
    Expr step = (high - low) / levels.steps();
    return (q - levels.lowest).apply<math::FmaOp>(step, low);
  }
  Expr step = (levels.widen(high - low) / levels.steps()).to(q.getType());
  Expr rounded = roundAway(low / step) * step;
  Expr origin = select(low == high, low, rounded);
  return q.apply<math::FmaOp>(step, origin - levels.lowest * step);
}

static Value lowerDequantizeRange(ImplicitLocOpBuilder &b,
                                  DequantizeRangeOp op) {
  Levels levels(elementType(op.getInput()), op.getNarrowRange());
  Type element = elementType(op.getResult());
  return mapElements(b, element, getShape(b, op.getInput()), getOperands(op),
                     [&](ArrayRef<Expr> values) -> Value {
                       return dequantize(op.getMode(), levels,
                                         values[0].to(b.getF32Type()),
                                         values[1], values[2])
                           .to(element);
                     });
}

void qfft::populateRangeLowerings(RewritePatternSet &patterns) {
  addLowering(patterns, lowerQuantizeRange);
  addLowering(patterns, lowerDequantizeRange);
}
