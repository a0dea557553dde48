//===- Reductions.cpp - Generics as contractions and reductions -----------===//

#include "IR/Kernels/Reductions.h"
#include "Raising.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::qfft;

static Value markFused(ImplicitLocOpBuilder &b, Value tensor) {
  tensor.getDefiningOp()->setAttr(kFusedAttr, b.getUnitAttr());
  return tensor;
}

/// A filled or broadcast tensor that several ops start from would be stored, so
/// each gets its own.
static Value takeInitial(ImplicitLocOpBuilder &b, linalg::GenericOp op) {
  Value initial = op.getOutputs().front();
  if (SplatElementsAttr splat; matchPattern(initial, m_Constant(&splat)))
    return mapElements(b, elementType(initial), initial,
                       [](ComplexExpr x) { return x; });
  auto source = initial.getDefiningOp<linalg::GenericOp>();
  if (source && !isHostOp(source) && source->getNumResults() == 1 &&
      source.isAllParallelLoops() && llvm::hasSingleElement(*source.getBody()))
    return b.clone(*source)->getResult(0);
  return initial;
}

static Value raiseProduct(ImplicitLocOpBuilder &b, linalg::GenericOp op) {
  std::optional<SumOfProducts> sum = SumOfProducts::match(op);
  if (!sum)
    return {};
  SmallVector<AffineMap> maps = {sum->factors[0].map, sum->factors[1].map,
                                 op.getIndexingMapsArray().back()};
  Type sumType =
      isFloat(sum->sumType) ? precisionOf(sum->sumType) : sum->sumType;
  if (!Contraction::get(maps, tensorType(op.getResult(0)).clone(sumType)))
    return {};
  bool fitsHalfWords =
      isI32(sumType) && llvm::all_of(sum->factors, [](const auto &factor) {
        return isByte(factor.element)
                   ? factor.hasPlainZeroPoint()
                   : factor.element.isSignlessInteger(16) && !factor.zeroPoint;
      });
  Type type = fitsHalfWords ? b.getI16Type() : sumType;
  SmallVector<Value> inputs;
  for (const SumOfProducts::Factor &factor : sum->factors) {
    auto center = [&](ComplexExpr x) {
      Expr wide = x.re.to(factor.element).to(sumType);
      return ComplexExpr{
          (factor.zeroPoint ? wide - Expr(b, factor.zeroPoint) : wide).to(type),
          {}};
    };
    inputs.push_back(
        factor.element == type && !factor.zeroPoint
            ? factor.tensor
            : markFused(b, mapElements(b, type, factor.tensor, center)));
  }
  Value initial = convertElements(b, takeInitial(b, op), sumType);
  Value product =
      linalg::ContractOp::create(b, initial.getType(), inputs, initial,
                                 b.getAffineMapArrayAttr(maps))
          .getResult(0);
  return convertElements(b, product, sum->sumType);
}

/// All that `op` adds up, with the loops in the order `loops`.
static linalg::GenericOp spreadTerms(ImplicitLocOpBuilder &b,
                                     linalg::GenericOp op, Operation *combiner,
                                     ArrayRef<unsigned> loops) {
  SmallVector<Range, 4> ranges =
      cast<linalg::LinalgOp>(*op).createLoopRanges(b, b.getLoc());
  Shape shape;
  for (unsigned loop : loops)
    shape.emplace_back(b, ranges[loop].size);
  Value before = op.getBody()->getArguments().back();
  Value empty = makeEmpty(b, before.getType(), shape);
  AffineMap toOld =
      inversePermutation(AffineMap::getPermutationMap(loops, b.getContext()));
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (AffineMap &map : maps)
    map = map.compose(toOld);
  maps.back() = b.getMultiDimIdentityMap(loops.size());
  auto terms = linalg::GenericOp::create(
      b, empty.getType(), op.getInputs(), empty, maps,
      SmallVector<utils::IteratorType>(loops.size(),
                                       utils::IteratorType::parallel));
  IRMapping mapping;
  op.getRegion().cloneInto(&terms.getRegion(), mapping);
  terms.getBody()->back().setOperand(
      0, mapping.lookupOrDefault(
             combiner->getOperand(combiner->getOperand(0) == before)));
  mapping.lookup(combiner->getResult(0)).getDefiningOp()->erase();
  for (linalg::IndexOp index : terms.getBody()->getOps<linalg::IndexOp>())
    index.setDim(toOld.getDimPosition(index.getDim()));
  return terms;
}

/// The order of the first input that has all loops, or else the op's own. The
/// kept loops then take their places in the order of the result.
static SmallVector<unsigned> orderLoops(linalg::GenericOp op) {
  SmallVector<unsigned> loops = llvm::to_vector(llvm::seq(op.getNumLoops()));
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto isFull = [](AffineMap map) { return map.isPermutation(); };
  if (AffineMap *full = llvm::find_if(maps, isFull); full != maps.end())
    for (auto [axis, loop] : llvm::enumerate(loops))
      loop = full->getDimPosition(axis);
  unsigned next = 0;
  for (unsigned &loop : loops)
    if (maps.back().isFunctionOfDim(loop))
      loop = maps.back().getDimPosition(next++);
  return loops;
}

static Value raiseReduction(ImplicitLocOpBuilder &b, linalg::GenericOp op) {
  Operation *combiner = findCombiner(op.getBody());
  if (!combiner || !isMemoryEffectFree(op))
    return {};
  SmallVector<unsigned> loops = orderLoops(op);
  linalg::GenericOp terms = spreadTerms(b, op, combiner, loops);
  if (!cast<WindowOpInterface>(*terms).findObstacle().empty())
    return {};
  SmallVector<int64_t> reduced;
  for (auto [axis, loop] : llvm::enumerate(loops))
    if (!op.getIndexingMapsArray().back().isFunctionOfDim(loop))
      reduced.push_back(axis);
  Value input = markFused(b, terms.getResult(0));
  if (copiesInput(terms) && terms.getIndexingMapsArray().front().isIdentity())
    input = terms->getOperand(0);
  // The op wants the same sizes to be static in both.
  SmallVector<int64_t> kept;
  for (auto [axis, size] : llvm::enumerate(tensorType(input).getShape()))
    if (!llvm::is_contained(reduced, axis))
      kept.push_back(size);
  Value initial = takeInitial(b, op);
  initial = castIfNeeded(b, initial, tensorType(initial).clone(kept));
  return linalg::ReduceOp::create(
             b, input, initial, reduced,
             [&](OpBuilder &inner, Location loc, ValueRange pair) {
               Operation *copy = inner.clone(*combiner);
               copy->setOperands(pair);
               linalg::YieldOp::create(inner, loc, copy->getResult(0));
             })
      .getResult(0);
}

void qfft::raiseProductsAndReductions(Operation *root) {
  bool hasTried = false;
  root->walk([&](linalg::GenericOp op) {
    if (!mayRaise(op))
      return;
    hasTried = true;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value raised = raiseProduct(b, op);
    if (!raised)
      raised = raiseReduction(b, op);
    if (raised)
      op.getResult(0).replaceAllUsesWith(
          castIfNeeded(b, raised, op.getResult(0).getType()));
  });
  if (hasTried)
    eraseUnusedOps(root);
}
