// Elementwise products with broadcasting.

#ifndef QFFT_IR_SCALEOPS_TD
#define QFFT_IR_SCALEOPS_TD

include "qfft/IR/OpBase.td"

def QFFT_ScaleOp : QFFT_ElementwiseOp<"scale"> {
  let summary = "Multiply by a broadcast factor";
  let description = [{
    `y = x * scale`. Integers are exact and saturate. `via_float` computes `i32`
    in `f32`, as the AKG kernel compiler does; it changes nothing for the other
    types. A complex product is `(ac - bd) + (ad + bc)i`, with each operation
    rounded.

    - (C1) The input holds floats, `i8`, `ui8`, `i32` or complex numbers, and
      the result holds the same.
    - (C2) The factor holds the input's type or, for a complex input, the type
      of its parts.
    - (C3) The factor broadcasts to the input by NumPy's rules.

    ```mlir
    %y = qfft.scale %x, %window
        : (tensor<?x400xf32>, tensor<400xf32>) -> tensor<?x400xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, AnyRankedTensor:$scale,
                       UnitAttr:$via_float);
  let assemblyFormat = "$input `,` $scale (`via_float` $via_float^)?"
                     # signature;
  let hasFolder = 1;
}

def QFFT_ScaleBiasOp : QFFT_ElementwiseOp<"scale_bias"> {
  let summary = "Multiply by a broadcast factor and add a broadcast bias";
  let description = [{
    `y = qfft.scale(x, scale) + bias`. It rounds or saturates after the product
    and again after the sum, so in `i8`, `100 * 2 - 100` is 27.

    - (C1) The input holds floats, `i8`, `ui8`, `i32` or complex numbers, and
      the result holds the same.
    - (C2) The factor and the bias hold the input's type or, for a complex
      input, the type of its parts.
    - (C3) The factor and the bias broadcast to the input by NumPy's rules.

    ```mlir
    %y = qfft.scale_bias %x, %gain, %offset
        : (tensor<2x3x8xi8>, tensor<3x1xi8>, tensor<i8>) -> tensor<2x3x8xi8>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, AnyRankedTensor:$scale,
                       AnyRankedTensor:$bias, UnitAttr:$via_float);
  let assemblyFormat = "$input `,` $scale `,` $bias (`via_float` $via_float^)?"
                     # signature;
  let hasFolder = 1;
}

#endif // QFFT_IR_SCALEOPS_TD
