//===- Emitters.h - The tuned kernels -------------------------------------===//

#ifndef QFFT_CODEGEN_EMITTERS_H
#define QFFT_CODEGEN_EMITTERS_H

#include "Codegen/Access/Epilogue.h"
#include "qfft/Transforms/Planning.h"

namespace mlir::qfft {

/// Replaces `op`. Its body stays in front of the code, which takes sizes from
/// those tensors.
FailureOr<EmittedKernel> emitKernel(KernelOp op, const Target &target);

/// Narrow elements fill a register, and wider ones then take several.
int64_t chooseElementwiseWidth(const Reader &reader, Value tensor);
/// Computes the part of `result` that has `shape` and starts at `origin`.
void emitElementwise(Reader &reader, Destination &result, const Shape &origin,
                     const Shape &shape);

/// Computes all of `result`, with a loop for each part of a concatenation.
void emitInParts(Reader &reader, Destination &result);

/// Transforms `in`. `shape` is that of the signal.
void emitFft(Kernel &kernel, const FftDescription &fft, ArrayRef<FftPlan> plans,
             const Shape &shape, Port &in, Port &out);

/// Takes layouts without blocks. The sums reach `out` as elements of `result`.
void emitConvolution(Reader &reader, const ConvolutionDescription &conv,
                     const ConvolutionPlan &plan, Type result, Port &out);

void emitContraction(Reader &reader, linalg::ContractOp op, Port &out);

void emitReduction(Reader &reader, linalg::ReduceOp op, Port &out);
/// The element of the result at `position`, as a vector of one.
Expr reduceLine(Reader &reader, linalg::ReduceOp op, const Shape &position);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_EMITTERS_H
