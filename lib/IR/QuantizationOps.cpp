//===- QuantizationOps.cpp - Rules of the quantization and scale ops ------===//

#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

static constexpr StringLiteral kFloats = "f16, bf16, f32 or f64";
static constexpr StringLiteral kStorage = "i8, ui8, i16, ui16 or i32";
static constexpr StringLiteral kAffineStorage =
    "i8, ui8, i16, ui16 or i32, or i4, ui4 or a float8 type";

static bool isAffineStorage(Type type) {
  return isStorage(type) || isNarrowStorage(type);
}

namespace {

/// Checks that parameters fit one input.
struct Granularity {
  Rules &rules;
  Value input;
  std::optional<int64_t> axis;
  std::optional<int64_t> blockSize;
  StringRef label;

  void require(Value parameter, StringRef name) const {
    if (!rules.ok())
      return;
    Shape sizes = rules.shapeOf(parameter);
    Condition fits = true;
    for (const Index &size : sizes)
      fits = fits && size == 1;
    if (!axis) {
      rules.require(fits, label, name,
                    " must have one element without an axis, but is ",
                    parameter.getType());
      return;
    }
    Shape shape = rules.shapeOf(input);
    Index &channels = shape[wrapAxis(*axis, shape.size())];
    std::string forms = "one element or one for each position on the axis";
    // For an input of rank 1, block_size settles what a vector means.
    if (sizes.size() == 1 && (!blockSize || shape.size() > 1))
      fits = fits || sizes.front() == channels;
    if (blockSize) {
      forms = "one element, one for each position on the axis or one for each "
              "block";
      channels = ceilDiv(channels, *blockSize);
      Condition blocked = sizes.size() == shape.size();
      for (auto [size, expected] : llvm::zip(sizes, shape))
        blocked = blocked && size == expected;
      fits = fits || blocked;
    }
    rules.require(fits, label, name, " must have ", StringRef(forms), " of ",
                  input.getType(), ", but is ", parameter.getType());
  }
};

} // namespace

static void requireAxis(Rules &rules, Value input,
                        std::optional<int64_t> axis) {
  if (axis)
    rules.requireAxis(*axis, rankOf(input), "C3", "axis");
}

static void requireBounds(Rules &rules, ValueRange bounds) {
  rules.require(bounds.empty() || bounds.size() == 2, "C5",
                "takes no bounds or two, but has ", bounds.size());
  for (Value bound : bounds)
    rules.require(rankOf(bound) == 0 && isI32(elementType(bound)), "C5",
                  "a bound must be a tensor<i32>, but is ", bound.getType());
}

template <typename Adaptor>
static Shapes applyAffineRules(Rules &rules, Adaptor op, StringRef blockLabel) {
  rules.requireElement(op.getScale(), isF32OrF64, "C2", "scale", "f32 or f64");
  rules.requireElement(op.getZeroPoint(), isI32, "C2", "zero_point", "i32");
  requireAxis(rules, op.getInput(), op.getAxis());
  if (op.getBlockSize()) {
    rules.requireSize(*op.getBlockSize(), 1, blockLabel, "block_size");
    rules.require(op.getAxis().has_value(), blockLabel,
                  "block_size needs an axis");
  }
  Granularity granularity{rules, op.getInput(), op.getAxis(), op.getBlockSize(),
                          "C4"};
  granularity.require(op.getScale(), "scale");
  granularity.require(op.getZeroPoint(), "zero_point");
  return {rules.shapeOf(op.getInput())};
}

Shapes QuantizeOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isFloat, "C1", "input", kFloats);
  rules.requireResult(isAffineStorage, "C1", kAffineStorage);
  requireBounds(rules, op.getBounds());
  Type result = rules.getResultElement();
  rules.require(!result || !isFloat8(result) ||
                    op.getRounding() == Rounding::HalfEven,
                "C7", "a float8 result rounds half_even, but not half_away");
  return applyAffineRules(rules, op, "C6");
}

Shapes DequantizeOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isAffineStorage, "C1", "input",
                       kAffineStorage);
  rules.requireResult(isFloat, "C1", kFloats);
  return applyAffineRules(rules, op, "C5");
}

using NamedValue = std::pair<Value, StringRef>;

template <typename Adaptor>
static Shapes
applyRequantizeRules(Rules &rules, Adaptor op, ArrayRef<NamedValue> factors,
                     function_ref<bool(Type)> isFactor, StringRef factorTypes) {
  rules.requireElement(
      op.getInput(),
      [](Type type) { return isStorage(type) || type.isSignlessInteger(64); },
      "C1", "input", "i8, ui8, i16, ui16, i32 or i64");
  rules.requireResult(isStorage, "C1", kStorage);
  requireAxis(rules, op.getInput(), op.getAxis());
  Granularity granularity{rules, op.getInput(), op.getAxis(), {}, "C4"};
  for (auto [factor, name] : factors) {
    rules.requireElement(factor, isFactor, "C2", name, factorTypes);
    granularity.require(factor, name);
  }
  for (auto [zeroPoint, name] :
       {NamedValue{op.getInputZeroPoint(), "input_zero_point"},
        NamedValue{op.getOutputZeroPoint(), "output_zero_point"}}) {
    rules.requireElement(zeroPoint, isI32, "C2", name, "i32");
    granularity.require(zeroPoint, name);
  }
  requireBounds(rules, op.getBounds());
  return {rules.shapeOf(op.getInput())};
}

Shapes RequantizeOp::applyRules(Rules &rules, Adaptor op) {
  return applyRequantizeRules(rules, op,
                              {{op.getInputScale(), "input_scale"},
                               {op.getOutputScale(), "output_scale"}},
                              isF32OrF64, "f32 or f64");
}

Shapes RequantizeFixedOp::applyRules(Rules &rules, Adaptor op) {
  rules.require(op.getRescale() != Rescale::Float, "C6",
                "rescale must be upward, to_nearest or double_round, but is "
                "float");
  return applyRequantizeRules(
      rules, op, {{op.getMultiplier(), "multiplier"}, {op.getShift(), "shift"}},
      [](Type type) { return isStorage(type) && type.isSignlessInteger(); },
      "i8, i16 or i32");
}

template <typename Adaptor>
static void applyRangeRules(Rules &rules, Adaptor op) {
  int64_t rank = rankOf(op.getInput());
  if (std::optional<int64_t> axis = op.getAxis())
    rules.require(*axis >= 0 && *axis < rank, "C2", "axis must be in [0, ",
                  rank, "), or absent for one range, but is ", *axis);
  Granularity granularity{rules, op.getInput(), op.getAxis(), {}, "C3"};
  for (auto [range, name] : {NamedValue{op.getMinRange(), "min_range"},
                             NamedValue{op.getMaxRange(), "max_range"}}) {
    rules.requireElement(range, Float32Type::get(range.getContext()), "C1",
                         name);
    granularity.require(range, name);
  }
}

Shapes QuantizeRangeOp::applyRules(Rules &rules, Adaptor op) {
  Type f32 = Float32Type::get(op.getInput().getContext());
  rules.requireElement(op.getInput(), f32, "C1", "input");
  rules.requireResult(isStorage, "C1", kStorage);
  rules.requireResult(f32, "C1", 1);
  rules.requireResult(f32, "C1", 2);
  applyRangeRules(rules, op);
  rules.require(op.getRounding() == Rounding::HalfAway ||
                    op.getMode() == RangeMode::Scaled,
                "C4", "rounding half_even needs mode scaled, but the mode is ",
                stringifyEnum(op.getMode()));
  if (std::optional<double> range = op.getEnsureMinimumRange())
    rules.require(std::isfinite(*range) && *range >= 0, "C5",
                  "ensure_minimum_range must be finite and not negative, but "
                  "is ",
                  *range);
  if (!rules.ok())
    return {};
  // Adjusting one end of the range moves the other, so both results are as
  // fine as the finer operand.
  Shape range = rules.shapeOf(op.getMinRange());
  if (!hasOneElement(op.getMaxRange()) && op.getAxis()) {
    Index count = product(rules.shapeOf(op.getMaxRange()));
    range = {hasOneElement(op.getMinRange()) ? count
                                             : max(count, product(range))};
  }
  return {rules.shapeOf(op.getInput()), range, range};
}

Shapes DequantizeRangeOp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isStorage, "C1", "input", kStorage);
  rules.requireResult([](Type type) { return type.isF32() || type.isBF16(); },
                      "C1", "f32 or bf16");
  applyRangeRules(rules, op);
  return {rules.shapeOf(op.getInput())};
}

static Shapes applyScaleRules(Rules &rules, Value input,
                              ArrayRef<NamedValue> operands) {
  Type element = elementType(input);
  rules.requireElement(
      input,
      [](Type type) {
        return isFloat(type) || isByte(type) || isI32(type) || isComplex(type);
      },
      "C1", "input", "floats, i8, ui8, i32, complex<f32> or complex<f64>");
  rules.requireResult(element, "C1");
  Shape shape = rules.shapeOf(input);
  for (auto [operand, name] : operands) {
    if (elementType(operand) != partType(element))
      rules.requireElement(operand, element, "C2", name);
    Shape sizes = rules.shapeOf(operand);
    Condition broadcasts = sizes.size() <= shape.size();
    for (auto [size, full] :
         llvm::zip(llvm::reverse(sizes), llvm::reverse(shape)))
      broadcasts = broadcasts && (size == 1 || size == full);
    rules.require(broadcasts, "C3", name, " must broadcast to ",
                  input.getType(), ", but is ", operand.getType());
  }
  return {shape};
}

Shapes ScaleOp::applyRules(Rules &rules, Adaptor op) {
  return applyScaleRules(rules, op.getInput(), {{op.getScale(), "scale"}});
}

Shapes ScaleBiasOp::applyRules(Rules &rules, Adaptor op) {
  return applyScaleRules(rules, op.getInput(),
                         {{op.getScale(), "scale"}, {op.getBias(), "bias"}});
}
