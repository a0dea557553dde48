//===- Windows.h - How each op takes part in kernels ----------------------===//

#ifndef QFFT_IR_KERNELS_WINDOWS_H
#define QFFT_IR_KERNELS_WINDOWS_H

#include "qfft/IR/Interfaces.h"

namespace mlir::qfft {

/// These attach `WindowOpInterface` and `LeaderOpInterface`.
void attachGenericWindows(MLIRContext &context);
void attachViewWindows(MLIRContext &context);
void attachLeaderWindows(MLIRContext &context);

/// Whether `value` is an index or a truth value that no element in the `body`
/// of a generic affects. Such values stay scalar.
bool isPositional(Value value, Block *body);

template <typename Model, typename OpTy>
using WindowModel = WindowOpInterface::ExternalModel<Model, OpTy>;

} // namespace mlir::qfft

#endif // QFFT_IR_KERNELS_WINDOWS_H
