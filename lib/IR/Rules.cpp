//===- Rules.cpp - One statement of an op's constraints and shapes --------===//

#include "qfft/IR/Rules.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "qfft/IR/ElementTypes.h"

using namespace mlir;
using namespace mlir::qfft;

Shape Rules::shapeOf(Value tensor) const {
  if (builder)
    return getShape(*builder, tensor);
  Shape shape;
  for (int64_t size : tensorType(tensor).getShape())
    shape.push_back(ShapedType::isDynamic(size) ? Index::unknown() : size);
  return shape;
}

Index Rules::sizeOf(Value index) const {
  if (builder)
    return {*builder, index};
  std::optional<int64_t> constant =
      seesConstants ? getConstantIntValue(index) : std::nullopt;
  return constant ? *constant : Index::unknown();
}

bool Rules::requireElement(Value tensor, function_ref<bool(Type)> accepted,
                           StringRef label, StringRef name,
                           StringRef expected) {
  Type type = elementType(tensor);
  return require(accepted(type), label, name, " must hold ", expected,
                 ", but holds ", type);
}

bool Rules::requireElement(Value tensor, Type expected, StringRef label,
                           StringRef name) {
  Type type = elementType(tensor);
  return require(type == expected, label, name, " must hold ", expected,
                 ", but holds ", type);
}

bool Rules::requireResult(function_ref<bool(Type)> accepted, StringRef label,
                          StringRef expected) {
  Type type = getResultElement();
  return require(!type || accepted(type), label, "result must hold ", expected,
                 ", but holds ", type);
}

bool Rules::requireResult(Type expected, StringRef label, unsigned position) {
  Type type =
      results.empty() ? expected : getElementTypeOrSelf(results[position]);
  return require(type == expected, label, "result must hold ", expected,
                 ", but holds ", type);
}

bool Rules::requireSize(int64_t size, int64_t least, StringRef label,
                        StringRef name) {
  require(size >= least, label, name, " must be at least ", least, ", but is ",
          size);
  return require(size <= kMaxSize, label, name, " must be at most ", kMaxSize,
                 ", but is ", size);
}

bool Rules::requireAxis(int64_t axis, int64_t rank, StringRef label,
                        StringRef name) {
  return require(axis >= -rank && axis < rank, label, name, " must be in [",
                 -rank, ", ", rank, ") for an input of rank ", rank,
                 ", but is ", axis);
}

Type Rules::getResultElement() const {
  return results.empty() ? Type() : getElementTypeOrSelf(results.front());
}

/// Applies the op's own rules, then those on the written result types.
static Shapes applyAll(Operation *op, const qfft::detail::RuleFunction &apply,
                       Rules &rules) {
  Shapes shapes = apply(rules);
  if (!rules.ok())
    return {};
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes)) {
    RankedTensorType written = tensorType(result);
    for (const Index &size : shape)
      rules.require(size <= kMaxSize, "", "result size ", size,
                    " is above the limit of ", kMaxSize);
    if (!rules.ok())
      return {};
    Condition same = written.getRank() == static_cast<int64_t>(shape.size());
    for (auto [size, inferred] : llvm::zip(written.getShape(), shape))
      if (ShapedType::isStatic(size))
        same = same && inferred == size;
    rules.require(same, "", "result type ", written,
                  " is not compatible with the inferred ",
                  written.clone(getStaticShape(shape)));
  }
  return shapes;
}

LogicalResult qfft::detail::verifyByRules(Operation *op,
                                          const RuleFunction &apply) {
  Rules rules([op] { return op->emitOpError(); }, op->getResultTypes());
  applyAll(op, apply, rules);
  return success(rules.ok());
}

LogicalResult qfft::detail::verifyFoldedSizes(Operation *op,
                                              const RuleFunction &apply) {
  Operation *previous = op->getPrevNode();
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Rules rules([op] { return op->emitOpError(); }, op->getResultTypes(), &b);
  applyAll(op, apply, rules);
  while (op->getPrevNode() != previous)
    op->getPrevNode()->erase();
  return success(rules.ok());
}

LogicalResult qfft::detail::reifyByRules(Operation *op,
                                         const RuleFunction &apply,
                                         OpBuilder &builder,
                                         ReifiedRankedShapedTypeDims &shapes) {
  ImplicitLocOpBuilder b(op->getLoc(), builder);
  Rules rules({}, op->getResultTypes(), &b);
  Shapes inferred = apply(rules);
  if (!rules.ok())
    return failure();
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), inferred)) {
    SmallVector<OpFoldResult> &sizes = shapes.emplace_back();
    for (auto [written, size] :
         llvm::zip_equal(tensorType(result).getShape(), shape))
      sizes.push_back(ShapedType::isStatic(written)
                          ? OpFoldResult(b.getIndexAttr(written))
                          : OpFoldResult(size.materialize(b)));
  }
  return success();
}

void qfft::detail::assertRules(
    Operation *op, const RuleFunction &apply, OpBuilder &builder, Location loc,
    function_ref<std::string(Operation *, StringRef)> describe) {
  ImplicitLocOpBuilder b(loc, builder);
  auto emitAssert = [&](Value condition, StringRef label) {
    cf::AssertOp::create(
        b, condition,
        describe(op, label.empty() ? "the result's sizes are invalid"
                                   : ("the sizes break " + label).str()));
  };
  Rules rules({}, op->getResultTypes(), &b, emitAssert);
  applyAll(op, apply, rules);
  // Folding may show a size that the verifier could not see.
  if (!rules.ok())
    emitAssert(Condition(false).materialize(b), "");
}

LogicalResult
qfft::detail::inferShapes(std::optional<Location> location, ValueRange operands,
                          const RuleFunction &apply,
                          SmallVectorImpl<ShapedTypeComponents> &shapes) {
  if (!llvm::all_of(operands.getTypes(),
                    llvm::IsaPred<RankedTensorType, IndexType>))
    return emitOptionalError(location, "operands must be ranked tensors");
  Rules::Report report;
  if (location)
    report = [&] { return emitError(*location); };
  Rules rules(report, {});
  rules.seesConstants = true;
  Shapes inferred = apply(rules);
  if (!rules.ok())
    return failure();
  for (const Shape &shape : inferred)
    shapes.emplace_back(getStaticShape(shape));
  return success();
}

Speculation::Speculatability qfft::detail::getSpeculatability(Operation *op) {
  bool isStatic = llvm::all_of(op->getOperandTypes(), [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape();
  });
  return isStatic ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

Value qfft::detail::findTensor(ValueRange values) {
  for (Value value : values)
    if (isa<RankedTensorType>(value.getType()))
      return value;
  return {};
}
