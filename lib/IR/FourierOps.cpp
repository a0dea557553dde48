//===- FourierOps.cpp - Rules of the Fourier transforms -------------------===//

#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::qfft;

using OptionalList = std::optional<ArrayRef<int64_t>>;

static constexpr StringLiteral kComplex = "complex floats";

/// `dims` without negatives, or else the last `defaultCount` axes.
static SmallVector<int64_t> resolveAxes(Value input, OptionalList dims,
                                        int64_t defaultCount = 1) {
  int64_t rank = rankOf(input);
  if (!dims)
    return llvm::to_vector(llvm::seq(rank - defaultCount, rank));
  return llvm::map_to_vector(*dims,
                             [&](int64_t dim) { return wrapAxis(dim, rank); });
}

static bool requireDims(Rules &rules, Value input, OptionalList dims,
                        bool mayBeEmpty, int64_t defaultCount = 1) {
  int64_t rank = rankOf(input);
  if (!dims)
    rules.require(defaultCount <= rank, "C2", "input must have a rank of at ",
                  "least ", defaultCount, ", but is ", input.getType());
  for (int64_t dim : dims.value_or(ArrayRef<int64_t>()))
    rules.requireAxis(dim, rank, "C2", "each of dims");
  if (!rules.ok())
    return false;
  SmallVector<int64_t> axes = resolveAxes(input, dims, defaultCount);
  for (int64_t axis : axes)
    rules.require(llvm::count(axes, axis) == 1, "C2",
                  "dims must be distinct, but repeat axis ", axis);
  return rules.require(mayBeEmpty || !axes.empty(), "C2",
                       "dims must not be empty");
}

static bool requireOperands(Rules &rules, OptionalList sizes,
                            ValueRange operands, StringRef label,
                            StringRef name) {
  size_t expected = sizes ? llvm::count(*sizes, ShapedType::kDynamic) : 0;
  return rules.require(operands.size() == expected, label, name, " needs ",
                       expected, " index operands, but has ", operands.size());
}

namespace {

/// What the nine transforms have in common.
struct Transform {
  enum Kind { ComplexToComplex, RealToHalf, HalfToReal };
  Kind kind;
  Value input;
  SmallVector<int64_t> axes;
  /// Aligned with the end of `axes`; -1 is the default length.
  SmallVector<int64_t> written;
  ValueRange dynamic;

  Shape getLengths(Rules &rules) const {
    Shape shape = rules.shapeOf(input);
    Shape lengths;
    for (int64_t axis : axes)
      lengths.push_back(shape[axis]);
    if (kind == HalfToReal)
      lengths.back() = 2 * (lengths.back() - 1);
    ValueRange::iterator operand = dynamic.begin();
    for (auto [length, size] : llvm::zip_equal(
             MutableArrayRef(lengths).take_back(written.size()), written)) {
      if (ShapedType::isDynamic(size))
        length = rules.sizeOf(*operand++);
      else if (size != -1)
        length = size;
    }
    return lengths;
  }

  Shapes getResult(Rules &rules) const {
    Shape shape = rules.shapeOf(input);
    for (auto [axis, length] : llvm::zip_equal(axes, getLengths(rules))) {
      rules.require(length >= 1, "C3", "the length of axis ", axis,
                    " must be at least 1, but is ", length);
      rules.require(length <= kMaxTransformLength, "C3", "the length of axis ",
                    axis, " must be at most ", kMaxTransformLength, ", but is ",
                    length);
      shape[axis] = length;
    }
    if (kind == RealToHalf)
      shape[axes.back()] = shape[axes.back()] / 2 + 1;
    return {shape};
  }
};

} // namespace

static Transform describe(FftC2COp::Adaptor op) {
  return {Transform::ComplexToComplex,
          op.getInput(),
          resolveAxes(op.getInput(), op.getDims()),
          {},
          {}};
}

static Transform describe(FftR2COp::Adaptor op) {
  return {op.getOnesided() ? Transform::RealToHalf
                           : Transform::ComplexToComplex,
          op.getInput(),
          resolveAxes(op.getInput(), op.getDims()),
          {},
          {}};
}

static Transform describe(FftC2ROp::Adaptor op) {
  return {Transform::HalfToReal,
          op.getInput(),
          resolveAxes(op.getInput(), op.getDims()),
          {op.getLastDimSize().value_or(-1)},
          op.getDynamicSize()};
}

template <typename Adaptor>
static int64_t countDefaultDims(Adaptor op) {
  return op.getLengths() ? op.getLengths()->size() : 1;
}

template <typename Adaptor>
static Transform describeFamily(Adaptor op, Transform::Kind kind) {
  return {kind, op.getInput(),
          resolveAxes(op.getInput(), op.getDims(), countDefaultDims(op)),
          llvm::to_vector(op.getLengths().value_or(ArrayRef<int64_t>())),
          op.getDynamicLengths()};
}

static Type spectrumType(Value input) {
  return ComplexType::get(precisionOf(elementType(input)));
}

Shapes FftC2COp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isAnyComplex, "C1", "input", kComplex);
  rules.requireResult(spectrumType(op.getInput()), "C1");
  if (!requireDims(rules, op.getInput(), op.getDims(), /*mayBeEmpty=*/true))
    return {};
  return describe(op).getResult(rules);
}

Shapes FftR2COp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isReal, "C1", "input", "real numbers");
  rules.requireResult(spectrumType(op.getInput()), "C1");
  if (!requireDims(rules, op.getInput(), op.getDims(), /*mayBeEmpty=*/false))
    return {};
  return describe(op).getResult(rules);
}

Shapes FftC2ROp::applyRules(Rules &rules, Adaptor op) {
  rules.requireElement(op.getInput(), isAnyComplex, "C1", "input", kComplex);
  rules.requireResult(precisionOf(elementType(op.getInput())), "C1");
  int64_t size = op.getLastDimSize().value_or(1);
  if (ShapedType::isStatic(size))
    rules.requireSize(size, 1, "C3", "last_dim_size");
  requireOperands(rules, ArrayRef(size), op.getDynamicSize(), "C5",
                  "last_dim_size");
  if (!requireDims(rules, op.getInput(), op.getDims(), /*mayBeEmpty=*/false))
    return {};
  Transform transform = describe(op);
  Shapes result = transform.getResult(rules);
  int64_t axis = transform.axes.back();
  Index bins = rules.shapeOf(op.getInput())[axis];
  Index expected = result[0][axis] / 2 + 1;
  rules.require(bins == expected, "C4", "axis ", axis, " must have ", expected,
                " bins for a length of ", result[0][axis], ", but has ", bins);
  return result;
}

template <typename Adaptor>
static Shapes applyFamilyRules(Rules &rules, Adaptor op, Transform::Kind kind) {
  Value input = op.getInput();
  if (kind == Transform::RealToHalf)
    rules.requireElement(input, isReal, "C1", "input", "real numbers");
  rules.requireElement(input, isSample, "C1", "input",
                       "real or complex numbers");
  Type spectrum = spectrumType(input);
  rules.requireResult(
      kind == Transform::HalfToReal ? partType(spectrum) : spectrum, "C1");
  if (op.getDims() && op.getLengths())
    rules.require(op.getDims()->size() == op.getLengths()->size(), "C4",
                  "lengths must have an entry for each of the ",
                  op.getDims()->size(), " dims, but has ",
                  op.getLengths()->size());
  requireOperands(rules, op.getLengths(), op.getDynamicLengths(), "C5",
                  "lengths");
  if (!requireDims(rules, input, op.getDims(),
                   kind == Transform::ComplexToComplex, countDefaultDims(op)))
    return {};
  return describeFamily(op, kind).getResult(rules);
}

#define QFFT_DEFINE_FAMILY(OP, KIND)                                           \
  static Transform describe(OP::Adaptor op) {                                  \
    return describeFamily(op, Transform::KIND);                                \
  }                                                                            \
  Shapes OP::applyRules(Rules &rules, Adaptor op) {                            \
    return applyFamilyRules(rules, op, Transform::KIND);                       \
  }                                                                            \
  SmallVector<int64_t> OP::getAxes() { return describe(Adaptor(*this)).axes; }
QFFT_DEFINE_FAMILY(FftOp, ComplexToComplex)
QFFT_DEFINE_FAMILY(IfftOp, ComplexToComplex)
QFFT_DEFINE_FAMILY(RfftOp, RealToHalf)
QFFT_DEFINE_FAMILY(IhfftOp, RealToHalf)
QFFT_DEFINE_FAMILY(IrfftOp, HalfToReal)
QFFT_DEFINE_FAMILY(HfftOp, HalfToReal)
#undef QFFT_DEFINE_FAMILY

SmallVector<int64_t> FftC2COp::getAxes() {
  return resolveAxes(getInput(), getDims());
}
SmallVector<int64_t> FftR2COp::getAxes() {
  return resolveAxes(getInput(), getDims());
}
SmallVector<int64_t> FftC2ROp::getAxes() {
  return resolveAxes(getInput(), getDims());
}
SmallVector<int64_t> FftShiftOp::getAxes() {
  return resolveAxes(getInput(), getDims(), rankOf(getInput()));
}
SmallVector<int64_t> IfftShiftOp::getAxes() {
  return resolveAxes(getInput(), getDims(), rankOf(getInput()));
}

Shape qfft::getTransformLengths(ImplicitLocOpBuilder &b, Operation *op) {
  Rules rules({}, {}, &b);
  return TypeSwitch<Operation *, Shape>(op)
      .Case<FftC2COp, FftR2COp, FftC2ROp, FftOp, IfftOp, RfftOp, IrfftOp,
            HfftOp, IhfftOp>([&](auto transform) {
        using Adaptor = typename decltype(transform)::Adaptor;
        return describe(Adaptor(transform)).getLengths(rules);
      });
}

static Shapes applyShiftRules(Rules &rules, Value input, OptionalList dims) {
  rules.requireResult(elementType(input), "C1");
  requireDims(rules, input, dims, /*mayBeEmpty=*/true, rankOf(input));
  return {rules.shapeOf(input)};
}

Shapes FftShiftOp::applyRules(Rules &rules, Adaptor op) {
  return applyShiftRules(rules, op.getInput(), op.getDims());
}

Shapes IfftShiftOp::applyRules(Rules &rules, Adaptor op) {
  return applyShiftRules(rules, op.getInput(), op.getDims());
}

static Index applyFrequencyRules(Rules &rules, int64_t n, ValueRange dynamic) {
  rules.requireResult(isFloat, "C1", "f16, bf16, f32 or f64");
  if (!requireOperands(rules, ArrayRef(n), dynamic, "C3", "n"))
    return 0;
  Index size = dynamic.empty() ? Index(n) : rules.sizeOf(dynamic.front());
  rules.require(size >= 0, "C2", "n must not be negative, but is ", size);
  return size;
}

Shapes FftFreqOp::applyRules(Rules &rules, Adaptor op) {
  return {{applyFrequencyRules(rules, op.getN(), op.getDynamicSize())}};
}

Shapes RfftFreqOp::applyRules(Rules &rules, Adaptor op) {
  return {{applyFrequencyRules(rules, op.getN(), op.getDynamicSize()) / 2 + 1}};
}
