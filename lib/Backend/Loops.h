//===- Loops.h - Fit loops to buffers -------------------------------------===//
//
// The workspace has one place for each allocation, so a buffer from one turn of
// a loop cannot live on into the next.
//
//===----------------------------------------------------------------------===//

#ifndef QFFT_BACKEND_LOOPS_H
#define QFFT_BACKEND_LOOPS_H

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"

namespace mlir::qfft {

/// Rewrites loops of branches as `scf.while`: `all` but a host's, or else those
/// that carry tensors or buffers.
LogicalResult liftBranchLoops(Operation *root, bool all);

/// A tensor that a loop does not simply update in place.
struct CarriedTensor {
  OpOperand *initial, *yielded;
  /// Whether what is yielded may be a view of what it replaces.
  bool mayOverlap;
};

SmallVector<CarriedTensor>
findCarriedTensors(Operation *root,
                   const bufferization::OneShotAnalysisState &analysis);

/// Gives `carried` a buffer of its own, which each turn copies into. The
/// analysis must have inserted its copies, so that all ops work in place.
void carryInOneBuffer(const CarriedTensor &carried);

/// Asserts that what a loop yields fits the buffer that it carries.
void requireSameSizes(ImplicitLocOpBuilder &b, Value yielded, Value buffer);

/// The workspace holds scratch memory only for a known number of threads, so
/// any other parallel loop that allocates becomes an `scf.for`.
void serializeAllocatingLoops(Operation *root);

} // namespace mlir::qfft

#endif // QFFT_BACKEND_LOOPS_H
