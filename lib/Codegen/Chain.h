//===- Chain.h - Kernels that feed each other, tile by tile ---------------===//

#ifndef QFFT_CODEGEN_CHAIN_H
#define QFFT_CODEGEN_CHAIN_H

#include "Codegen/Access/Reader.h"

namespace mlir::qfft {

/// Whether `emitElementwiseChain` can compute `op`.
bool isChainedOverlapAdd(Operation *op);

/// Emits the transform `op` into `out`. The fused transforms that feed it run
/// a few rows at a time beside it, so that no whole result of theirs is stored.
LogicalResult emitTransformChain(Reader &reader, Operation *op, Port &out);

/// Computes `tensor` into `out`. If fused overlap-adds feed it, it is cut along
/// its last axis, and each tile computes the frames that it needs.
LogicalResult emitElementwiseChain(Reader &reader, Value tensor, Port &out);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_CHAIN_H
