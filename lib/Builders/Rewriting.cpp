//===- Rewriting.cpp - Replace qfft ops by their lowerings ----------------===//

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {

LogicalResult inferResultTypes(Operation *op) {
  SmallVector<ShapedTypeComponents> shapes;
  if (failed(cast<InferShapedTypeOpInterface>(op).inferReturnTypeComponents(
          op->getContext(), op->getLoc(), op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(), {}, shapes)))
    return failure();
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes))
    result.setType(tensorType(result).clone(shape.getDims()));
  return success();
}

LogicalResult detail::replaceByLowering(
    Operation *op, PatternRewriter &rewriter, const RuleFunction &rules,
    function_ref<SmallVector<Value>(ImplicitLocOpBuilder &)> lower) {
  if (failed(verifyFoldedSizes(op, rules)))
    return failure();
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  Operation *previous = op->getPrevNode();
  SmallVector<Value> results = lower(b);
  // Asking which op comes first would number the whole block again.
  if (op->hasAttr(kFusedAttr))
    for (Operation *added = op->getPrevNode(); added != previous;
         added = added->getPrevNode())
      if (llvm::any_of(results, [&](Value result) {
            return result.getDefiningOp() == added;
          }))
        added->setAttr(kFusedAttr, b.getUnitAttr());
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = castIfNeeded(b, result, type);
  rewriter.replaceOp(op, results);
  return success();
}

LogicalResult rewriteOps(Operation *root, RewritePatternSet patterns,
                         function_ref<bool(Operation *)> isChosen,
                         RewriterBase::Listener *listener) {
  // The driver takes ops of one isolated region at a time.
  llvm::MapVector<Operation *, SmallVector<Operation *>> groups;
  root->walk([&](Operation *op) {
    if (isChosen(op))
      groups[op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()].push_back(
          op);
  });
  FrozenRewritePatternSet frozen(std::move(patterns));
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .enableConstantCSE(false)
      .setListener(listener);
  // A pattern that reports an error can only decline to match.
  bool hasError = false;
  ScopedDiagnosticHandler watcher(root->getContext(), [&](Diagnostic &d) {
    hasError |= d.getSeverity() == DiagnosticSeverity::Error;
    return failure();
  });
  for (auto &group : groups) {
    // The driver starts from the back, and producers should go first.
    std::reverse(group.second.begin(), group.second.end());
    if (failed(applyOpPatternsGreedily(group.second, frozen, config)))
      return root->emitError("rewriting qfft ops did not converge");
  }
  return failure(hasError);
}

} // namespace mlir::qfft
