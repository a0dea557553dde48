// The groups of ops that run as one loop nest.

#ifndef QFFT_IR_KERNELOPS_TD
#define QFFT_IR_KERNELOPS_TD

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "qfft/IR/OpBase.td"

def QFFT_KernelOp : Op<QFFT_Dialect, "kernel",
                       [IsolatedFromAbove, RecursiveMemoryEffects]> {
  let summary = "Ops that run as one, with nothing stored between them";
  let description = [{
    `--qfft-form-kernels` writes this op and `--convert-qfft-to-vector` reads it;
    you need not write it yourself. Its operands and results are all that reach
    memory. A tensor inside it lives in registers, or a tile at a time in the
    cache. `reasons` says why each result is stored.

    The body holds primitives that have a tuned kernel, elementwise
    `linalg.generic` ops, padding and views. The verifier accepts only a body
    that the emitters can follow, and says what stands in their way. One-Shot
    Bufferize takes the op too, and emits it.

    ```mlir
    %y = qfft.kernel %x because ["it is returned"]
        : (tensor<4x8xf32>) -> tensor<4x5x2xf32> {
    ^bb0(%signal: tensor<4x8xf32>):
      %bins = qfft.fft_r2c %signal : (tensor<4x8xf32>) -> tensor<4x5xcomplex<f32>>
      %pairs = qfft.view_as_real %bins : (tensor<4x5xcomplex<f32>>) -> tensor<4x5x2xf32>
      qfft.yield %pairs : tensor<4x5x2xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, StrArrayAttr:$reasons);
  let results = (outs Variadic<AnyRankedTensor>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $inputs `because` $reasons attr-dict `:` functional-type(operands, results)
    $region
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    Block *getBody() { return &getRegion().front(); }
    ValueRange getYielded() { return getBody()->back().getOperands(); }
    /// Moves the body in front of the op, and returns what it yielded.
    SmallVector<Value> moveBodyOut();
  }];
}

def QFFT_YieldOp : Op<QFFT_Dialect, "yield",
                      [HasParent<"KernelOp">, Pure, ReturnLike, Terminator]> {
  let summary = "The results of a kernel";
  let description = "Ends the body of a `qfft.kernel`.";
  let arguments = (ins Variadic<AnyRankedTensor>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // QFFT_IR_KERNELOPS_TD
