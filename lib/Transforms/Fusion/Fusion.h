//===- Fusion.h - The steps of fusion -------------------------------------===//

#ifndef QFFT_TRANSFORMS_FUSION_FUSION_H
#define QFFT_TRANSFORMS_FUSION_FUSION_H

#include "IR/Kernels/Schedule.h"
#include "qfft/Transforms/OpKinds.h"

namespace mlir::qfft {

/// The one op that reads `value`, not counting those that read its sizes.
inline Operation *getOnlyUser(Value value) {
  auto users = llvm::make_filter_range(value.getUsers(), [](Operation *user) {
    return !isa<tensor::DimOp>(user);
  });
  return !users.empty() && llvm::all_equal(users) ? *users.begin() : nullptr;
}

/// Whether a kernel can hold `op` as it is.
inline bool mayJoinKernel(Operation *op) {
  auto windows = dyn_cast<WindowOpInterface>(op);
  return windows && windows.findObstacle().empty();
}

/// Moves the reshapes around a 1-D convolution past its elementwise neighbours,
/// and a slice of a transform's rows in front of the transform.
void moveViews(Operation *root);

/// The op that each lowered op came from.
using SourceNames = DenseMap<Operation *, OperationName>;

/// Leaves, outside kernels, only generics, views and leaders. No op then has an
/// operand that it does not read.
FailureOr<SourceNames> lowerForKernels(Operation *root);

/// Why storing some tensor of `schedule` would be quicker, if it would.
std::string findExcessCost(const Schedule &schedule);

/// The one reason to store a tensor that is no missed chance.
inline constexpr const char *kReturned = "it is returned";

/// Which tensors may go unstored.
enum class Candidates : uint8_t { All, Marked };

/// Wraps the ops under `root` that are in no kernel yet. Tells whether it did.
FailureOr<bool> formKernels(Operation *root, Candidates candidates);

/// Says what the kernels under `root` fuse and store, and what has no kernel.
void reportKernels(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_FUSION_FUSION_H
