//===- OneShot.cpp - What One-Shot Bufferize would get wrong --------------===//

#include "OneShot.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "qfft/IR/Dialect.h"

using namespace mlir;
using namespace mlir::bufferization;

Value qfft::copyTensor(ImplicitLocOpBuilder &b, Value tensor) {
  return AllocTensorOp::create(b, cast<RankedTensorType>(tensor.getType()),
                               ValueRange(), tensor);
}

/// Upstream would update a mutable global in place.
static void copyGlobal(ml_program::GlobalLoadOp load) {
  if (!isa<RankedTensorType>(load.getType()))
    return;
  ImplicitLocOpBuilder b(load.getLoc(), load->getNextNode());
  Value copy = qfft::copyTensor(b, load);
  load.getResult().replaceAllUsesExcept(copy, copy.getDefiningOp());
}

/// Upstream drops the contents of a destination that the body does not read,
/// and takes the result's sizes from the part that is written. Two casts, which
/// fold later, keep it from both.
static void keepUnwrittenElements(linalg::LinalgOp op) {
  for (OpResult result : op->getResults()) {
    OpOperand *destination = op.getDpsInitOperand(result.getResultNumber());
    if (op.getMatchingIndexingMap(destination).isPermutation())
      continue;
    auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBlock());
    Value old = op.getMatchingBlockArgument(destination);
    UnrealizedConversionCastOp::create(b, old.getType(), old);
    b.setInsertionPointAfter(op);
    auto whole = tensor::CastOp::create(b, result.getType(), result);
    result.replaceAllUsesExcept(whole, whole);
  }
}

/// Upstream takes a write from constant zeros to cover its tensor, even with a
/// mask.
static void keepUnwrittenLanes(vector::TransferWriteOp op) {
  Operation *parent = op->getParentOp();
  ImplicitLocOpBuilder b(op.getLoc(),
                         isa<vector::MaskOp>(parent) ? parent : op);
  for (OpOperand &index : op.getIndicesMutable())
    if (isZeroInteger(index.get()))
      index.set(arith::AddIOp::create(b, index.get(), index.get()));
}

/// Upstream's analysis misses that a switch's results may be what it yields.
static void expandSwitch(scf::IndexSwitchOp choice) {
  if (!hasTensorSemantics(choice))
    return;
  ImplicitLocOpBuilder b(choice.getLoc(), choice);
  Region &otherwise = choice.getDefaultRegion();
  for (auto [value, body] :
       llvm::zip_equal(choice.getCases(), choice.getCaseRegions())) {
    Region outer(choice);
    b.createBlock(&outer);
    Value isCase =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, choice.getArg(),
                              arith::ConstantIndexOp::create(b, value));
    auto branch = scf::IfOp::create(b, choice.getResultTypes(), isCase);
    branch.getThenRegion().takeBody(body);
    branch.getElseRegion().takeBody(otherwise);
    scf::YieldOp::create(b, branch.getResults());
    otherwise.takeBody(outer);
  }
  Block &first = otherwise.front();
  Operation *yield = first.getTerminator();
  IRRewriter rewriter(b.getContext());
  rewriter.inlineBlockBefore(&first, choice);
  rewriter.replaceOp(choice, yield->getOperands());
  yield->erase();
}

/// CSE gives all ops of one shape one `tensor.empty`, and the analysis then
/// takes cubic time to tell them apart.
static void unshare(tensor::EmptyOp empty) {
  for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
    Operation *user = empty->getBlock()->findAncestorOpInBlock(*use.getOwner());
    if (user && !empty->hasOneUse())
      use.set(OpBuilder(user).clone(*empty)->getResult(0));
  }
}

template <typename OpTy>
static void rewriteEach(Operation *root, void (*rewrite)(OpTy)) {
  root->walk([&](OpTy op) {
    if (!qfft::isHostOp(op))
      rewrite(op);
  });
}

void qfft::prepareForOneShot(Operation *root) {
  rewriteEach(root, expandSwitch);
  rewriteEach(root, copyGlobal);
  rewriteEach(root, keepUnwrittenElements);
  rewriteEach(root, keepUnwrittenLanes);
  rewriteEach(root, unshare);
}
