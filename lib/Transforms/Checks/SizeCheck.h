//===- SizeCheck.h - Asserts that the compiler adds -----------------------===//

#ifndef QFFT_TRANSFORMS_CHECKS_SIZECHECK_H
#define QFFT_TRANSFORMS_CHECKS_SIZECHECK_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "qfft/IR/Dialect.h"
#include "qfft/IR/Index.h"

namespace mlir::qfft {

/// Asserts a condition on sizes, marked as not the program's own, unless it is
/// known to hold.
inline void addSizeCheck(ImplicitLocOpBuilder &b, const Condition &holds,
                         StringRef complaint) {
  if (!holds.isTrue())
    cf::AssertOp::create(b, holds.materialize(b), complaint)
        ->setAttr(kSizeCheckAttr, b.getUnitAttr());
}

} // namespace mlir::qfft

#endif // QFFT_TRANSFORMS_CHECKS_SIZECHECK_H
