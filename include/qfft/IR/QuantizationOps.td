// Conversions between real numbers and quantized integers.

#ifndef QFFT_IR_QUANTIZATIONOPS_TD
#define QFFT_IR_QUANTIZATIONOPS_TD

include "qfft/IR/OpBase.td"

def QFFT_QuantizeOp : QFFT_ElementwiseOp<"quantize"> {
  let summary = "Map floats to integers by a scale and a zero point";
  let description = [{
    `q = clamp(round(x / scale) + zero_point, quant_min, quant_max)`, as in
    ONNX. The division is in the wider of the input's and the scale's type;
    `f16` and `bf16` are widened to `f32` first. Infinities saturate, and NaN
    gives the clamped zero point. The bounds default to the storage type's, and
    `rounding` to `half_even`.

    `reciprocal` multiplies by `1 / scale`, computed in the scale's type and
    rounded to the input's (`f32` at least), as PyTorch does. `offset_first`
    adds the zero point before rounding, as StableHLO does.

    For a float8 result, `q = clamp(x / scale + zero_point)` is rounded once to
    that type, ties to even, and NaN stays. The bounds default to its largest
    finite value. Beyond that, as with the limits of `i32` for bounds, an
    overflow gives infinity or, in a type that has none, NaN: ONNX's
    `saturate = 0`.

    - (C1) The input holds floats, and the result a storage type, `i4`, `ui4` or
      a float8 type.
    - (C2) Scales hold `f32` or `f64`, and zero points `i32`.
    - (C3) `axis` is within the input's rank.
    - (C4) Each parameter is per tensor, per axis or blocked.
    - (C5) The bounds are absent, or two `tensor<i32>`.
    - (C6) `block_size` is positive, and comes with `axis`.
    - (C7) A float8 result has `rounding<half_even>`.

    ```mlir
    %q = qfft.quantize %x scale %s zero_point %z axis 1
        : (tensor<4x8xf32>, tensor<8xf32>, tensor<i32>) -> tensor<4x8xi8>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, AnyRankedTensor:$scale, AnyRankedTensor:$zero_point,
    Variadic<AnyRankedTensor>:$bounds,
    OptionalAttr<QFFT_I64>:$axis, OptionalAttr<QFFT_I64>:$block_size,
    QFFT_Default<QFFT_RoundingAttr, "HalfEven">:$rounding,
    UnitAttr:$reciprocal, UnitAttr:$offset_first);
  let assemblyFormat = [{
    $input `scale` $scale `zero_point` $zero_point (`bounds` $bounds^)?
    oilist(`axis` $axis
         | `block_size` $block_size
         | `rounding` `` custom<Bare>($rounding)
         | `reciprocal` $reciprocal
         | `offset_first` $offset_first)
  }] # signature;
  let hasFolder = 1;
}

def QFFT_DequantizeOp : QFFT_ElementwiseOp<"dequantize"> {
  let summary = "Map integers to floats by a scale and a zero point";
  let description = [{
    `x = (q - zero_point) * scale`. The difference of integers is exact. The
    product is in `f32` (`f64` for an `f64` result), and is rounded once to the result's type.

    - (C1) The input holds a storage type, `i4`, `ui4` or a float8 type, and the
      result floats.
    - (C2) Scales hold `f32` or `f64`, and zero points `i32`.
    - (C3) `axis` is within the input's rank.
    - (C4) Each parameter is per tensor, per axis or blocked.
    - (C5) `block_size` is positive, and comes with `axis`.

    ```mlir
    %x = qfft.dequantize %q scale %s zero_point %z axis 1 block_size 4
        : (tensor<4x8xui8>, tensor<4x2xf32>, tensor<i32>) -> tensor<4x8xf32>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, AnyRankedTensor:$scale, AnyRankedTensor:$zero_point,
    OptionalAttr<QFFT_I64>:$axis, OptionalAttr<QFFT_I64>:$block_size);
  let assemblyFormat = [{
    $input `scale` $scale `zero_point` $zero_point
    oilist(`axis` $axis
         | `block_size` $block_size)
  }] # signature;
  let members = [{
    /// The result of any size if the operands are constant, or else null.
    DenseElementsAttr evaluate();
  }];
  let hasFolder = 1;
}

def QFFT_RequantizeOp : QFFT_ElementwiseOp<"requantize"> {
  let summary = "Move integers to another scale and zero point";
  let description = [{
    `y = clamp(R(q - input_zero_point) + output_zero_point)`, where `R`
    multiplies by `M = input_scale / output_scale` and rounds. `rescale` defaults
    to `upward`.

    With `rescale<float>`, `R(v) = rne(f32(v) * f32(M))`, as in XNNPACK. The
    other modes compute `M` in `f64`, write it as `f * 2^e` with `abs(f)` in
    `[0.5, 1)`, and are `qfft.requantize_fixed` with the multiplier
    `rha(f * 2^31)` and the shift `31 - e`. A multiplier of size `2^31`
    is halved.

    - (C1) The input holds a storage type or `i64`, and the result a storage
      type.
    - (C2) Scales hold `f32` or `f64`, and zero points `i32`.
    - (C3) `axis` is within the input's rank.
    - (C4) Each parameter is per tensor or per axis.
    - (C5) The bounds are absent, or two `tensor<i32>`.

    ```mlir
    %y = qfft.requantize %acc from %s0, %z0 to %s1, %z1 axis 1 rescale<float>
        : (tensor<4x8xi32>, tensor<8xf32>, tensor<i32>, tensor<f32>,
           tensor<i32>) -> tensor<4x8xi8>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input,
    AnyRankedTensor:$input_scale, AnyRankedTensor:$input_zero_point,
    AnyRankedTensor:$output_scale, AnyRankedTensor:$output_zero_point,
    Variadic<AnyRankedTensor>:$bounds,
    OptionalAttr<QFFT_I64>:$axis,
    QFFT_Default<QFFT_RescaleAttr, "Upward">:$rescale);
  let assemblyFormat = [{
    $input `from` $input_scale `,` $input_zero_point
    `to` $output_scale `,` $output_zero_point (`bounds` $bounds^)?
    oilist(`axis` $axis
         | `rescale` `` custom<Bare>($rescale))
  }] # signature;
}

def QFFT_RequantizeFixedOp : QFFT_ElementwiseOp<"requantize_fixed"> {
  let summary = "Rescale integers by a fixed-point multiplier";
  let description = [{
    `y = clamp(R(v) + output_zero_point)` with `v = q - input_zero_point`. The
    arithmetic is exact, in as many bits as it takes. With `p = v * multiplier`
    and `n = shift`:

    | `rescale` | `R(v)` | As in |
    |---|---|---|
    | `upward` | `(p + 2^(n-1)) >> n` | TVM, TOSA's single rounding |
    | `to_nearest` | `(p + 2^(n-1) - [p < 0]) >> n` | TVM |
    | `double_round` | `upward`, but if `n > 31`, `p` first moves by `2^30`: down if `v < 0`, else up | TFLite, TOSA |

    The default is `upward`. A shift of 0 or less gives `p * 2^-n`.

    - (C1) The input holds a storage type or `i64`, and the result a storage
      type.
    - (C2) The multiplier and the shift hold `i8`, `i16` or `i32`, and zero
      points `i32`.
    - (C3) `axis` is within the input's rank.
    - (C4) Each parameter is per tensor or per axis.
    - (C5) The bounds are absent, or two `tensor<i32>`.
    - (C6) `rescale` is not `float`.

    ```mlir
    %y = qfft.requantize_fixed %acc multiplier %m shift %n zero_points %z0, %z1
        rescale<double_round>
        : (tensor<8xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>)
        -> tensor<8xi8>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, AnyRankedTensor:$multiplier, AnyRankedTensor:$shift,
    AnyRankedTensor:$input_zero_point, AnyRankedTensor:$output_zero_point,
    Variadic<AnyRankedTensor>:$bounds,
    OptionalAttr<QFFT_I64>:$axis,
    QFFT_Default<QFFT_RescaleAttr, "Upward">:$rescale);
  let assemblyFormat = [{
    $input `multiplier` $multiplier `shift` $shift
    `zero_points` $input_zero_point `,` $output_zero_point (`bounds` $bounds^)?
    oilist(`axis` $axis
         | `rescale` `` custom<Bare>($rescale))
  }] # signature;
}

def QFFT_QuantizeRangeOp : QFFT_Op<"quantize_range"> {
  let summary = "Quantize by a range of floats, as TensorFlow's QuantizeV2";
  let description = [{
    The range `[a, b]` is first widened to hold 0, and to span at least
    `ensure_minimum_range * max(1, |a|, |b|)`. The second and third results are
    the range to dequantize with. With the storage limits `[lo, hi]`,
    `k = (hi - lo) / (b - a)`, and `L = lo`, or `lo + 1` with `narrow_range`:

    | `mode` | Result |
    |---|---|
    | `min_combined` | `rha((clamp(x, a, b) - a) * k + lo)` |
    | `min_first` | `rha(x * k) - (rha(a * k) - lo)` |
    | `scaled` | `round(clamp(x, L / s, hi / s) * s)` with `s = min(L / a, hi / b)`; the range becomes `[L / s, hi / s]` |

    The arithmetic is in `f32`, and saturates. NaN is quantized as 0 is. The
    defaults are `min_combined`, `half_away` and an `ensure_minimum_range` of 0.01.

    - (C1) The input and all ranges hold `f32`, and the first result a storage
      type.
    - (C2) `axis` is in `[0, rank)`. TensorFlow's -1 is an absent `axis`.
    - (C3) `min_range` and `max_range` are per tensor or per axis.
    - (C4) `rounding<half_even>` needs `mode<scaled>`.
    - (C5) `ensure_minimum_range` is finite and not negative.

    ```mlir
    %q, %lo, %hi = qfft.quantize_range %x range %min, %max mode<scaled>
        : (tensor<8xf32>, tensor<f32>, tensor<f32>)
        -> (tensor<8xi8>, tensor<f32>, tensor<f32>)
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input,
    AnyRankedTensor:$min_range, AnyRankedTensor:$max_range,
    QFFT_Default<QFFT_RangeModeAttr, "MinCombined">:$mode,
    OptionalAttr<QFFT_I64>:$axis,
    QFFT_Default<QFFT_RoundingAttr, "HalfAway">:$rounding,
    OptionalAttr<QFFT_AnyFloatAttr>:$ensure_minimum_range,
    UnitAttr:$narrow_range);
  let results = (outs AnyRankedTensor:$result, AnyRankedTensor:$result_min,
                      AnyRankedTensor:$result_max);
  let assemblyFormat = [{
    $input `range` $min_range `,` $max_range
    oilist(`mode` `` custom<Bare>($mode)
         | `axis` $axis
         | `rounding` `` custom<Bare>($rounding)
         | `narrow_range` $narrow_range)
  }] # signature;
  let members = [{
    /// `ensure_minimum_range`, or its default.
    float getMinimumRange() { return getEnsureMinimumRange().value_or(0.01); }
  }];
}

def QFFT_DequantizeRangeOp : QFFT_ElementwiseOp<"dequantize_range"> {
  let summary = "Dequantize by a range of floats, as TensorFlow's Dequantize";
  let description = [{
    With the range `[a, b]`, the storage limits `[lo, hi]`,
    `d = (b - a) / (hi - lo)`, and `L = lo`, or `lo + 1` with `narrow_range`:

    | `mode` | Result |
    |---|---|
    | `min_combined` | `(q - lo) * d + a` |
    | `min_first` | `q * d + (rha(a / d) * d - lo * d)` |
    | `scaled` | `q * b / hi` if unsigned, else `q * max(a / L, b / hi)` |

    The default is `min_combined`. The arithmetic is in `f32`, and is rounded once
    to the result's type.

    - (C1) The input holds a storage type, the ranges `f32`, and the result
      `f32` or `bf16`.
    - (C2) `axis` is in `[0, rank)`. TensorFlow's -1 is an absent `axis`.
    - (C3) `min_range` and `max_range` are per tensor or per axis.

    ```mlir
    %x = qfft.dequantize_range %q range %min, %max mode<min_first>
        : (tensor<8xui8>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input,
    AnyRankedTensor:$min_range, AnyRankedTensor:$max_range,
    QFFT_Default<QFFT_RangeModeAttr, "MinCombined">:$mode,
    OptionalAttr<QFFT_I64>:$axis, UnitAttr:$narrow_range);
  let assemblyFormat = [{
    $input `range` $min_range `,` $max_range
    oilist(`mode` `` custom<Bare>($mode)
         | `axis` $axis
         | `narrow_range` $narrow_range)
  }] # signature;
}

#endif // QFFT_IR_QUANTIZATIONOPS_TD
