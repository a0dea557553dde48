//===- Dialect.h - The qfft dialect and its attributes --------------------===//

#ifndef QFFT_IR_DIALECT_H
#define QFFT_IR_DIALECT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"
#include "qfft/Support/Layout.h"

#include "qfft/IR/OpsDialect.h.inc"
#include "qfft/IR/OpsEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "qfft/IR/OpsAttributes.h.inc"

namespace mlir::qfft {

/// On a module: the `TargetAttr` to compile for.
inline constexpr StringLiteral kTargetAttr = "qfft.target";
/// On a transform or a convolution: a string that says how to compute it.
inline constexpr StringLiteral kPlanAttr = "qfft.plan";
/// On any op: its result is not stored, but computed in its user's kernel.
inline constexpr StringLiteral kFusedAttr = "qfft.fused";
/// On a `cf.assert`: it guards the sizes of an op, and is not the program's
/// own.
inline constexpr StringLiteral kSizeCheckAttr = "qfft.size_check";
/// On a store: it marks the tables in its buffer as not filled yet. A call that
/// finds the workspace as it left it may skip it.
inline constexpr StringLiteral kForgetAttr = "qfft.forget";
/// On a host's op: it may join a kernel of qfft's ops, and otherwise stays.
inline constexpr StringLiteral kHostAttr = "qfft.host";
/// On the step of a stream, which checks its own sizes: a `StreamDescription`.
inline constexpr StringLiteral kStreamAttr = "qfft.stream";
/// How the name of a function starts that holds the loops of several kernels.
inline constexpr StringLiteral kSharedKernelName = "__qfft_kernel";

inline bool isQFFTOp(Operation *op) {
  return isa_and_nonnull<QFFTDialect>(op->getDialect());
}

inline bool isHostOp(Operation *op) { return op->hasAttr(kHostAttr); }

/// The version that bytecode is written with, and the newest that is read.
inline constexpr uint64_t kBytecodeVersion = 1;

} // namespace mlir::qfft

#endif // QFFT_IR_DIALECT_H
