//===- Emitters.h - The tuned kernels -------------------------------------===//

#ifndef QFFT_CODEGEN_EMITTERS_H
#define QFFT_CODEGEN_EMITTERS_H

#include "Codegen/Access/Reader.h"
#include "qfft/Transforms/Planning.h"

namespace mlir::qfft {

/// Narrow elements fill a register, and wider ones then take several.
int64_t chooseElementwiseWidth(Value tensor, const Target &target);
/// Computes `tensor` into `out`.
void emitElementwise(Reader &reader, Value tensor, Port &out);

/// Transforms the tensor of `shape` in `in`.
void emitFft(Kernel &kernel, const FftDescription &fft, ArrayRef<FftPlan> plans,
             const Shape &shape, Port &in, Port &out);

/// Takes layouts without blocks. The sums reach `out` as elements of `result`.
void emitConvolution(Kernel &kernel, const ConvolutionDescription &conv,
                     const ConvolutionPlan &plan, Type result, Port &in,
                     Port &out);

} // namespace mlir::qfft

#endif // QFFT_CODEGEN_EMITTERS_H
