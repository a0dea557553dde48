//===- Remarks.cpp - Say what the kernels do ------------------------------===//

#include "Fusion.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "qfft/IR/ElementTypes.h"
#include "qfft/Transforms/ModuleTarget.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::qfft;

/// The op in `body` that reads the result of `op`, beyond any views that are
/// not stored.
static Operation *findReader(Operation *op, Block *body) {
  Operation *reader = nullptr;
  for (Operation *user : op->getUsers())
    if (!isa<tensor::DimOp>(user))
      reader = body->findAncestorOpInBlock(*user);
  Operation *next =
      reader && isView(reader) ? findReader(reader, body) : nullptr;
  return next && !isa<YieldOp>(next) ? next : reader;
}

/// The piece of a stack's result, or one step's in a loop over the first axis.
static bool isPlainCopy(Operation *op) {
  auto insert = dyn_cast<tensor::InsertSliceOp>(op);
  return insert && (op->hasAttr(kFusedAttr) ||
                    (op->getParentOfType<LoopLikeOpInterface>() &&
                     insert.hasUnitStride() && insert.getDroppedDims().any() &&
                     insert.getSourceType().getShape() ==
                         insert.getType().getShape().take_back(
                             rankOf(insert.getSource()))));
}

/// Why `op`, which is in no kernel, loops over elements. Empty if it does not.
static std::string explainScalarLoops(Operation *op) {
  if (isHostOp(op))
    return {};
  if (isa<tensor::ExtractSliceOp>(op) &&
      llvm::any_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>))
    return "a view is copied when it is returned";
  if (isa<tensor::InsertOp>(op) && op->getParentOfType<LoopLikeOpInterface>())
    return "the program itself loops over the elements";
  if (isView(op) || isPlainCopy(op))
    return {};
  if (auto windows = dyn_cast<WindowOpInterface>(op))
    return windows.findObstacle();
  return isa<linalg::LinalgOp, tensor::GenerateOp, tensor::InsertSliceOp,
             tensor::ParallelInsertSliceOp, tensor::SplatOp>(op)
             ? "it has no tuned kernel"
             : "";
}

void qfft::reportKernels(Operation *root) {
  // One op of the source may have become many.
  DenseMap<Location, llvm::StringSet<>> said;
  auto say = [&](auto remark, Operation *op, StringRef topic,
                 const Twine &text) {
    if (said[op->getLoc()].insert(text.str()).second)
      remark(op, topic, text);
  };
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto kernel = dyn_cast<KernelOp>(op);
    if (!kernel) {
      if (std::string reason = explainScalarLoops(op); !reason.empty())
        say(remarkMissed, op, "fallback",
            getSourceName(op) +
                " runs as scalar loops, and its result is stored: " + reason);
      return WalkResult::advance();
    }
    ValueRange yielded = kernel.getYielded();
    for (Operation *inner : getTensorOps(kernel)) {
      for (auto [result, reason] : llvm::zip_equal(
               yielded, kernel.getReasons().getAsValueRange<StringAttr>()))
        if (result.getDefiningOp() == inner)
          say(reason == kReturned ? remarkDone : remarkMissed, inner, "memory",
              "the result of " + getSourceName(inner) +
                  " is stored: " + reason);
      Operation *reader = findReader(inner, kernel.getBody());
      if (reader && !isView(inner) &&
          llvm::none_of(inner->getUsers(), llvm::IsaPred<YieldOp>))
        say(remarkDone, inner, "fusion",
            getSourceName(inner) + " is fused with " + getSourceName(reader));
    }
    return WalkResult::skip();
  });
}
