//===- ResolveSizes.cpp - The sizes of results, from those of arguments ---===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "qfft/Transforms/Passes.h"
#include "qfft/Transforms/Tensors.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_RESOLVESIZESPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;

static bool hasDynamicSize(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

/// A kernel that stands for `op` comes before it, and reads its sizes there.
static Operation *findFirstReader(Operation *op) {
  Operation *first = op;
  for (Operation *user : op->getUsers())
    if (Operation *reader = op->getBlock()->findAncestorOpInBlock(*user);
        reader && reader->isBeforeInBlock(first))
      first = reader;
  return first;
}

static LogicalResult reifySizes(OpBuilder &b, Operation *op,
                                ReifiedRankedShapedTypeDims &shapes) {
  // Upstream gives a linalg op the sizes of the part that it writes.
  auto linalg = dyn_cast<linalg::LinalgOp>(op);
  if (linalg &&
      !llvm::all_of(linalg.getDpsInitsMutable(), [&](OpOperand &init) {
        return linalg.getMatchingIndexingMap(&init).isProjectedPermutation();
      })) {
    for (Value init : linalg.getDpsInits())
      shapes.push_back(tensor::getMixedSizes(b, op->getLoc(), init));
    return success();
  }
  // Upstream does not look through a cast that makes a size static.
  auto cast = dyn_cast<tensor::CastOp>(op);
  if (!cast || !cast.getSource().getType().hasRank())
    return reifyResultShapes(b, op, shapes);
  SmallVector<OpFoldResult> &shape = shapes.emplace_back(
      tensor::getMixedSizes(b, op->getLoc(), cast.getSource()));
  for (auto [size, known] : llvm::zip_equal(shape, cast.getType().getShape()))
    if (ShapedType::isStatic(known))
      size = b.getIndexAttr(known);
  return success();
}

/// Upstream's patterns follow each size back on its own, which takes quadratic
/// time in a long program. This asks each op once, in order.
static void resolveInOrder(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root &&
        isa<ReifyRankedShapedTypeOpInterface, tensor::CastOp>(op) &&
        llvm::any_of(op->getResultTypes(), hasDynamicSize) &&
        llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
      ops.push_back(op);
  });
  // Asking an op reads the sizes of its operands, so replacing comes last.
  SmallVector<std::pair<Value, SmallVector<Value>>> known;
  for (Operation *op : ops) {
    OpBuilder b(findFirstReader(op));
    ReifiedRankedShapedTypeDims shapes;
    if (succeeded(reifySizes(b, op, shapes)))
      for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes))
        known.emplace_back(
            result, getValueOrCreateConstantIndexOp(b, op->getLoc(), shape));
  }
  IRMapping replaced;
  for (auto &[tensor, sizes] : known)
    for (Operation *user : tensor.getUsers())
      if (auto dim = dyn_cast<tensor::DimOp>(user))
        if (std::optional<uint64_t> axis = dim.getConstantIndex();
            axis && *axis < sizes.size()) {
          replaced.map(dim.getResult(), replaced.lookupOrDefault(sizes[*axis]));
          dim.replaceAllUsesWith(replaced.lookup(dim.getResult()));
        }
}

static void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

void qfft::eraseUnusedOps(Operation *root) {
  resolveInOrder(root);
  eraseDeadOps(root);
  RewritePatternSet patterns(root->getContext());
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  (void)rewriteOps(root, std::move(patterns), llvm::IsaPred<tensor::DimOp>);
  eraseDeadOps(root);
}

namespace {

struct ResolveSizes final : qfft::impl::ResolveSizesPassBase<ResolveSizes> {
  void runOnOperation() override { eraseUnusedOps(getOperation()); }
};

} // namespace
