//===- HostAliases.h - Fit tensors to a host's bufferization --------------===//

#ifndef QFFT_BACKEND_HOSTALIASES_H
#define QFFT_BACKEND_HOSTALIASES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::qfft {

/// Adds the copies without which One-Shot Bufferize, with its default options,
/// would refuse a loop or overwrite the result of a call. Ops that are marked
/// as a host's stay.
LogicalResult addCopiesForHost(ModuleOp module);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_HOSTALIASES_H
