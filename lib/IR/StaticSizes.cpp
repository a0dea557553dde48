//===- StaticSizes.cpp - Take sizes from casts and constants into ops -----===//

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/IR/Ops.h"

using namespace mlir;
using namespace mlir::qfft;

/// Changes `op` by `change`, unless that would make it invalid: sizes that
/// break a rule stay a run-time error.
static LogicalResult changeIfValid(Operation *op, PatternRewriter &rewriter,
                                   function_ref<void(Operation *)> change) {
  OwningOpRef<Operation *> trial = op->clone();
  change(*trial);
  SmallVector<ShapedTypeComponents> shapes;
  if (failed(cast<InferShapedTypeOpInterface>(*trial).inferReturnTypeComponents(
          op->getContext(), std::nullopt, trial->getOperands(),
          trial->getRawDictionaryAttrs(), trial->getPropertiesStorage(), {},
          shapes)))
    return failure();
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes))
    if (failed(verifyCompatibleShape(tensorType(result).getShape(),
                                     shape.getDims())))
      return failure();
  rewriter.modifyOpInPlace(op, [&] { change(op); });
  return success();
}

/// Moves constant `index` operands into the attribute that they belong to.
static void makeSizesStatic(Operation *op) {
  SmallVector<Value> kept;
  auto operands = llvm::make_filter_range(
      op->getOperands(), [](Value value) { return value.getType().isIndex(); });
  auto operand = operands.begin();
  auto resolve = [&](int64_t size) {
    if (ShapedType::isStatic(size))
      return size;
    std::optional<int64_t> constant = getConstantIntValue(*operand);
    if (constant < 0)
      kept.push_back(*operand);
    ++operand;
    return constant < 0 ? size : *constant;
  };
  Builder b(op->getContext());
  if (auto lengths = op->getAttrOfType<DenseI64ArrayAttr>("lengths"))
    op->setAttr("lengths", b.getDenseI64ArrayAttr(llvm::map_to_vector(
                               lengths.asArrayRef(), resolve)));
  for (StringRef name : {"last_dim_size", "length", "n"})
    if (auto size = dyn_cast_or_null<IntegerAttr>(
            op->getInherentAttr(name).value_or(Attribute())))
      op->setAttr(name, b.getI64IntegerAttr(resolve(size.getInt())));
  size_t count = llvm::range_size(operands);
  op->setOperands(op->getNumOperands() - count, count, kept);
}

namespace {

/// Takes static sizes from casts and constants into an op.
struct AbsorbStaticSizes final
    : OpInterfaceRewritePattern<InferShapedTypeOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(InferShapedTypeOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!isQFFTOp(op))
      return failure();
    for (OpOperand &operand : op->getOpOperands()) {
      auto cast = operand.get().getDefiningOp<tensor::CastOp>();
      if (tensor::canFoldIntoConsumerOp(cast) &&
          succeeded(changeIfValid(op, rewriter, [&](Operation *changed) {
            changed->setOperand(operand.getOperandNumber(), cast.getSource());
          })))
        return success();
    }
    // An absent constant compares as less than any number.
    if (llvm::none_of(op->getOperands(), [](Value operand) {
          return operand.getType().isIndex() &&
                 getConstantIntValue(operand) >= 0;
        }))
      return failure();
    return changeIfValid(op, rewriter, makeSizesStatic);
  }
};

} // namespace

void QFFTDialect::getCanonicalizationPatterns(
    RewritePatternSet &patterns) const {
  patterns.add<AbsorbStaticSizes>(getContext());
}
