//===- IndexUses.cpp - What a generic does with a position ----------------===//

#include "IndexUses.h"

#include "IR/Kernels/Windows.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::qfft;

std::optional<IndexUses> IndexUses::get(linalg::GenericOp op, int64_t axis) {
  IndexUses uses;
  SmallVector<int64_t> divisors;
  for (auto index : op.getBody()->getOps<linalg::IndexOp>()) {
    if (static_cast<int64_t>(index.getDim()) != axis)
      continue;
    uses.followers.insert(index);
    for (Operation *user : index->getUsers()) {
      std::optional<int64_t> divisor;
      if (isa<arith::DivUIOp>(user))
        divisor = getConstantIntValue(user->getOperand(1));
      if (divisor)
        divisors.push_back(*divisor);
      uses.onlyDivides &= divisor.has_value();
    }
  }
  if (!divisors.empty() && llvm::all_equal(divisors))
    uses.blockSize = divisors.front();
  for (size_t next = 0; next < uses.followers.size(); ++next) {
    Operation *follower = uses.followers[next];
    if (auto extract = dyn_cast<tensor::ExtractOp>(follower);
        extract && !isLookup(extract))
      continue;
    if (follower->getNumResults() != 1 ||
        !isPositional(follower->getResult(0), op.getBody()))
      return std::nullopt;
    uses.followers.insert_range(follower->getUsers());
  }
  return uses;
}
