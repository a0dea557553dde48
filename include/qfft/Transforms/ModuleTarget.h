//===- ModuleTarget.h - The target and remarks of a module ----------------===//

#ifndef QFFT_TRANSFORMS_MODULETARGET_H
#define QFFT_TRANSFORMS_MODULETARGET_H

#include "mlir/IR/Operation.h"
#include "qfft/Support/Target.h"

namespace mlir::qfft {

/// What the nearest `qfft.target` around `op` describes, or else the host.
/// Reports an error if the attribute names no machine.
FailureOr<Target> getTarget(Operation *op);

/// Optimization remarks in the category `qfft`.
void remarkDone(Operation *op, StringRef topic, const Twine &message);
void remarkMissed(Operation *op, StringRef topic, const Twine &message);

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_MODULETARGET_H
