//===- Windows.h - How each op takes part in kernels ----------------------===//

#ifndef QFFT_IR_KERNELS_WINDOWS_H
#define QFFT_IR_KERNELS_WINDOWS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "qfft/IR/Interfaces.h"

namespace mlir::qfft {

/// These attach `WindowOpInterface` and `LeaderOpInterface`.
void attachGenericWindows(MLIRContext &context);
void attachViewWindows(MLIRContext &context);
void attachLeaderWindows(MLIRContext &context);
void attachReductionWindows(MLIRContext &context);

/// Whether `value` is an index or a truth value that no element in the `body`
/// of a generic affects. Such values stay scalar.
bool isPositional(Value value, Block *body);
/// Whether a read in the body of a generic has an index that is not positional.
bool isLookup(tensor::ExtractOp extract);

/// Why no kernel can read or write a value of `type`, or an empty string.
StringRef findTypeObstacle(Type type);

template <typename Model, typename OpTy>
using WindowModel = WindowOpInterface::ExternalModel<Model, OpTy>;

template <typename OpTy, Cut HowCut>
struct LeaderModel
    : LeaderOpInterface::ExternalModel<LeaderModel<OpTy, HowCut>, OpTy> {
  Cut getCut(Operation *) const { return HowCut; }
};

/// `Model` gives the windows, and the cut as `kCut`.
template <typename Model, typename OpTy>
void attachLeader(MLIRContext &context) {
  OpTy::template attachInterface<Model, LeaderModel<OpTy, Model::kCut>>(
      context);
}

} // namespace mlir::qfft

#endif // QFFT_IR_KERNELS_WINDOWS_H
