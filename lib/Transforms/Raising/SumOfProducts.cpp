//===- SumOfProducts.cpp - The body of a product or a convolution ---------===//

#include "Raising.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qfft;
using Factor = SumOfProducts::Factor;

bool qfft::mayRaise(linalg::GenericOp op) {
  return op.hasPureTensorSemantics() && op->getNumResults() == 1 &&
         op.getNumReductionLoops() > 0 && !isHostOp(op) &&
         !op->getParentOfType<KernelOp>() &&
         op.getIndexingMapsArray().back().isProjectedPermutation() &&
         op.getNumParallelLoops() == rankOf(op.getResult(0)) &&
         llvm::all_of(
             op.getIndexingMapsArray().back().getResults(),
             [&](AffineExpr loop) {
               return op.getIteratorTypesArray()[cast<AffineDimExpr>(loop)
                                                     .getPosition()] ==
                      utils::IteratorType::parallel;
             });
}

bool Factor::hasPlainZeroPoint() const {
  if (!zeroPoint)
    return true;
  auto [least, most] = storageLimits(element);
  if (APInt known; matchPattern(zeroPoint, m_ConstantInt(&known)))
    return known.sge(least) && known.sle(most);
  Operation *widening = zeroPoint.getDefiningOp();
  return (element.isUnsignedInteger()
              ? isa_and_nonnull<arith::ExtUIOp>(widening)
              : isa_and_nonnull<arith::ExtSIOp>(widening)) &&
         widening->getOperand(0).getType() == signless(element);
}

static void lookThroughTransposes(Factor &factor) {
  while (auto op = factor.tensor.getDefiningOp<linalg::GenericOp>()) {
    if (!op.hasPureTensorSemantics() || !copiesInput(op) || isHostOp(op) ||
        !isa<RankedTensorType>(op->getOperand(0).getType()) ||
        !llvm::all_of(op.getIndexingMapsArray(),
                      [](AffineMap map) { return map.isPermutation(); }))
      return;
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    factor.map =
        maps[0].compose(inversePermutation(maps[1])).compose(factor.map);
    factor.tensor = op->getOperand(0);
  }
}

static std::optional<Factor> matchFactor(linalg::GenericOp op, Value value) {
  auto findInput = [&](Value element) -> OpOperand * {
    auto argument = dyn_cast<BlockArgument>(element);
    return argument && argument.getOwner() == op.getBody() &&
                   argument.getArgNumber() < op.getNumDpsInputs()
               ? op.getMatchingOpOperand(argument)
               : nullptr;
  };
  Factor factor;
  if (auto difference = value.getDefiningOp<arith::SubIOp>()) {
    OpOperand *given = findInput(difference.getRhs());
    factor.zeroPoint = given ? given->get() : difference.getRhs();
    if (factor.zeroPoint.getParentBlock() == op.getBody() ||
        !factor.zeroPoint.getType().isInteger())
      return std::nullopt;
    value = difference.getLhs();
  }
  Operation *widening = value.getDefiningOp();
  if (isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(widening))
    value = widening->getOperand(0);
  OpOperand *input = findInput(value);
  if (!input || !isa<RankedTensorType>(input->get().getType()) ||
      !isReal(value.getType()) || tensorType(input->get()).getEncoding())
    return std::nullopt;
  factor.tensor = input->get();
  factor.map = op.getMatchingIndexingMap(input);
  factor.element = value.getType();
  if (isa_and_nonnull<arith::ExtUIOp>(widening))
    factor.element = IntegerType::get(op.getContext(),
                                      factor.element.getIntOrFloatBitWidth(),
                                      IntegerType::Unsigned);
  if (!isReal(factor.element))
    return std::nullopt;
  lookThroughTransposes(factor);
  return factor;
}

std::optional<SumOfProducts> SumOfProducts::match(linalg::GenericOp op) {
  if (!mayRaise(op))
    return std::nullopt;
  Value before = op.getBody()->getArguments().back();
  Operation *sum = op.getBody()->back().getOperand(0).getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(sum) ||
      !isReal(before.getType()) ||
      llvm::count(sum->getOperands(), before) != 1 || !isMemoryEffectFree(op))
    return std::nullopt;
  Operation *product =
      sum->getOperand(sum->getOperand(0) == before).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product))
    return std::nullopt;
  std::optional<Factor> lhs = matchFactor(op, product->getOperand(0));
  std::optional<Factor> rhs = matchFactor(op, product->getOperand(1));
  if (!lhs || !rhs)
    return std::nullopt;
  return SumOfProducts{{*lhs, *rhs}, before.getType()};
}
