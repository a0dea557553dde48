//===- SnapshotBuffers.cpp - Tensors whose buffers change -----------------===//

#include "mlir/Analysis/AliasAnalysis.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "qfft/Transforms/Passes.h"

namespace mlir::qfft {
#define GEN_PASS_DEF_SNAPSHOTBUFFERSPASS
#include "qfft/Transforms/Passes.h.inc"
} // namespace mlir::qfft

using namespace mlir;
using namespace mlir::qfft;
using bufferization::ToTensorOp;

using Positions = DenseMap<Operation *, int64_t>;

/// Of the last op that may come to read `tensor`, by fusion or as a call.
static int64_t findLastRead(Value tensor, const Positions &positions) {
  int64_t last = 0;
  SetVector<Value> derived;
  derived.insert(tensor);
  for (size_t next = 0; next < derived.size(); ++next)
    for (Operation *user : derived[next].getUsers()) {
      // A callee reads after its own writes.
      if (bool isCall = isa<CallOpInterface>(user); isCall || !isHostOp(user))
        last = std::max(last, positions.lookup(user) + isCall);
      for (Value result : user->getResults())
        if (isa<TensorType>(result.getType()))
          derived.insert(result);
    }
  return last;
}

namespace {

struct SnapshotBuffers final
    : qfft::impl::SnapshotBuffersPassBase<SnapshotBuffers> {
  void runOnOperation() override {
    Positions positions;
    SmallVector<ToTensorOp> tensors;
    SmallVector<Operation *> accesses;
    getOperation().walk([&](Operation *op) {
      positions.try_emplace(op, positions.size());
      if (auto tensor = dyn_cast<ToTensorOp>(op))
        tensors.push_back(tensor);
      else if (isa<CallOpInterface>(op) ||
               llvm::any_of(op->getOperandTypes(),
                            llvm::IsaPred<BaseMemRefType>))
        accesses.push_back(op);
    });
    AliasAnalysis aliases(getOperation());
    for (ToTensorOp tensor : tensors) {
      auto type = dyn_cast<RankedTensorType>(tensor.getType());
      int64_t first = positions.lookup(tensor),
              last = findLastRead(tensor, positions);
      if (!type || llvm::none_of(accesses, [&](Operation *op) {
            int64_t at = positions.lookup(op);
            return first < at && at < last &&
                   aliases.getModRef(op, tensor.getBuffer()).isMod();
          }))
        continue;
      OpBuilder b(tensor->getNextNode());
      auto copy = bufferization::AllocTensorOp::create(b, tensor.getLoc(), type,
                                                       ValueRange(), tensor);
      tensor.getResult().replaceAllUsesExcept(copy, copy);
    }
  }
};

} // namespace
