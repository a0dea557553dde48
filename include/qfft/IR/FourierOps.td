// Fourier transforms: three primitives, and the functions of torch.fft.

#ifndef QFFT_IR_FOURIEROPS_TD
#define QFFT_IR_FOURIEROPS_TD

include "qfft/IR/OpBase.td"

class QFFT_TransformOp<string mnemonic> : QFFT_Op<mnemonic> {
  let members = [{
    /// The transformed axes as listed, with defaults filled in and no negatives.
    SmallVector<int64_t> getAxes();
  }];
}

def QFFT_FftC2COp : QFFT_TransformOp<"fft_c2c"> {
  let summary = "Fourier transform of complex data";
  let description = [{
    `y[k] = sum of x[j] * exp(-2*pi*i*j*k/n)` along each of `dims` (default: the
    last), or with `+2*pi*i` if `forward` is false. In either direction,
    `normalization` divides by 1, `sqrt(N)` or `N`, where `N` is the product of
    the lengths; the default is `none`. This is PyTorch's `aten._fft_c2c`.

    - (C1) The input holds complex numbers, and the result those of its
      precision, which is `f32` for `f16` and `bf16`.
    - (C2) `dims` are distinct and within the input's rank.
    - (C3) Each length is at least 1.

    ```mlir
    %y = qfft.fft_c2c %x dims [0, 1] normalization<n> forward false
        : (tensor<8x12xcomplex<f32>>) -> tensor<8x12xcomplex<f32>>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, OptionalAttr<DenseI64ArrayAttr>:$dims,
    QFFT_Default<QFFT_NormalizationAttr, "None">:$normalization,
    QFFT_True:$forward);
  let assemblyFormat = [{
    $input
    oilist(`dims` custom<Bare>($dims)
         | `normalization` `` custom<Bare>($normalization)
         | `forward` $forward)
  }] # signature;
  let hasFolder = 1;
}

def QFFT_FftR2COp : QFFT_TransformOp<"fft_r2c"> {
  let summary = "Forward Fourier transform of real data";
  let description = [{
    The forward `qfft.fft_c2c` of a real input. With `onesided`, the default,
    the last listed dim keeps its first `n/2 + 1` bins. In a 1-D transform the
    imaginary parts of bin 0, and of bin `n/2` for even `n`, are exactly +0.
    This is PyTorch's `aten._fft_r2c`.

    - (C1) The input holds floats or integers. The result holds `complex<f64>`
      for `f64`, and otherwise `complex<f32>`.
    - (C2) `dims` are distinct, within the input's rank, and not empty.
    - (C3) Each length is at least 1.

    ```mlir
    %y = qfft.fft_r2c %x : (tensor<?x400xf32>) -> tensor<?x201xcomplex<f32>>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, OptionalAttr<DenseI64ArrayAttr>:$dims,
    QFFT_Default<QFFT_NormalizationAttr, "None">:$normalization,
    QFFT_True:$onesided);
  let assemblyFormat = [{
    $input
    oilist(`dims` custom<Bare>($dims)
         | `normalization` `` custom<Bare>($normalization)
         | `onesided` $onesided)
  }] # signature;
}

def QFFT_FftC2ROp : QFFT_TransformOp<"fft_c2r"> {
  let summary = "Backward Fourier transform of half a spectrum to real data";
  let description = [{
    Transforms the other `dims` backward, and then the last listed one to
    `n = last_dim_size` real samples (default: `2 * (bins - 1)`), taking the
    missing bins as the conjugates of their mirror images. That last step
    ignores the imaginary parts of bin 0, and of bin `n/2` for even `n`. This is
    PyTorch's `aten._fft_c2r`.

    - (C1) The input holds complex numbers, and the result floats of its
      precision.
    - (C2) `dims` are distinct, within the input's rank, and not empty.
    - (C3) Each length is at least 1.
    - (C4) The last listed dim has `n/2 + 1` bins.
    - (C5) There is an `index` operand exactly if `last_dim_size` is dynamic.

    ```mlir
    %y = qfft.fft_c2r %x last_dim_size 5 normalization<n>
        : (tensor<3xcomplex<f32>>) -> tensor<5xf32>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, Variadic<Index>:$dynamic_size,
    OptionalAttr<DenseI64ArrayAttr>:$dims,
    QFFT_Default<QFFT_NormalizationAttr, "None">:$normalization,
    OptionalAttr<QFFT_I64>:$last_dim_size);
  let assemblyFormat = [{
    $input (`last_dim_size` custom<MixedSize>($dynamic_size, $last_dim_size)^)?
    oilist(`dims` custom<Bare>($dims)
         | `normalization` `` custom<Bare>($normalization))
  }] # signature;
}

// One of the six families of torch.fft.
class QFFT_FamilyOp<string mnemonic, string formula, string types,
                    string example> : QFFT_TransformOp<mnemonic> {
  let description = formula # [{

    It covers `torch.fft.}] # mnemonic # [{` and its `2` and `n` forms. `lengths`
    trims or zero-pads the input at its end, and -1 keeps a default length.
    `dims` defaults to the last axis, or to as many last axes as `lengths` has
    entries. `norm` defaults to `backward`. Integers, `f16` and `bf16`, real or
    complex, are transformed in `f32`.

    - (C1) }] # types # [{
    - (C2) `dims` are distinct and within the input's rank. Only `fft` and
      `ifft` take an empty list.
    - (C3) Each length is at least 1.
    - (C4) `lengths` has an entry for each of `dims`.
    - (C5) There is an `index` operand for each dynamic entry of `lengths`.

    ```mlir
    %y = qfft.}] # mnemonic # " %x " # example # [{

    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, Variadic<Index>:$dynamic_lengths,
    OptionalAttr<DenseI64ArrayAttr>:$dims,
    OptionalAttr<DenseI64ArrayAttr>:$lengths,
    QFFT_Default<QFFT_NormAttr, "Backward">:$norm);
  let assemblyFormat = [{
    $input (`lengths` custom<DynamicIndexList>($dynamic_lengths, $lengths)^)?
    oilist(`dims` custom<Bare>($dims)
         | `norm` `` custom<Bare>($norm))
  }] # signature;
}

defvar anyToComplex = "The input holds numbers, and the result complex numbers of its precision.";
defvar realToComplex = "The input holds real numbers, and the result complex numbers of its precision.";
defvar anyToReal = "The input holds numbers, and the result floats of its precision.";

def QFFT_FftOp : QFFT_FamilyOp<"fft", [{
    The forward `qfft.fft_c2c`. `norm<backward>` leaves it unscaled, `ortho`
    divides by `sqrt(N)`, and `forward` by `N`.}], anyToComplex,
    "lengths [16] : (tensor<4x10xf32>) -> tensor<4x16xcomplex<f32>>"> {
  let summary = "Forward Fourier transform, as `torch.fft.fft`";
}

def QFFT_IfftOp : QFFT_FamilyOp<"ifft", [{
    The backward `qfft.fft_c2c`. `norm<backward>` divides by `N`, `ortho` by
    `sqrt(N)`, and `forward` leaves it unscaled.}], anyToComplex,
    "dims [0] : (tensor<8x3xcomplex<f64>>) -> tensor<8x3xcomplex<f64>>"> {
  let summary = "Inverse of `qfft.fft`";
}

def QFFT_RfftOp : QFFT_FamilyOp<"rfft", [{
    The one-sided `qfft.fft_r2c`, scaled as `qfft.fft` is.}], realToComplex,
    "norm<ortho> : (tensor<?x400xf32>) -> tensor<?x201xcomplex<f32>>"> {
  let summary = "Forward Fourier transform of real data, as `torch.fft.rfft`";
}

def QFFT_IrfftOp : QFFT_FamilyOp<"irfft", [{
    `qfft.fft_c2r`, scaled as `qfft.ifft` is. The last length is the result's,
    by default `2 * (bins - 1)`; the input is resized to `n/2 + 1` bins.}],
    anyToReal, "lengths [5] : (tensor<3xcomplex<f32>>) -> tensor<5xf32>"> {
  let summary = "Inverse of `qfft.rfft`";
}

def QFFT_HfftOp : QFFT_FamilyOp<"hfft", [{
    `qfft.fft_c2r` of the conjugate, scaled as `qfft.fft` is. The last length is
    the result's, as in `qfft.irfft`.}], anyToReal,
    ": (tensor<5xcomplex<f32>>) -> tensor<8xf32>"> {
  let summary = "Forward Fourier transform of half a Hermitian signal";
}

def QFFT_IhfftOp : QFFT_FamilyOp<"ihfft", [{
    The conjugate of the one-sided `qfft.fft_r2c`, scaled as `qfft.ifft` is.}],
    realToComplex, ": (tensor<8xf32>) -> tensor<5xcomplex<f32>>"> {
  let summary = "Inverse of `qfft.hfft`";
}

class QFFT_ShiftOp<string mnemonic, string formula>
    : QFFT_TransformOp<mnemonic> {
  let description = formula # [{

    - (C1) The result holds the input's type.
    - (C2) `dims` are distinct and within the input's rank.

    ```mlir
    %y = qfft.}] # mnemonic # [{ %x dims [1] : (tensor<2x5xf32>) -> tensor<2x5xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input,
                       OptionalAttr<DenseI64ArrayAttr>:$dims);
  let assemblyFormat = "$input (`dims` custom<Bare>($dims)^)?" # signature;
  let hasFolder = 1;
}

def QFFT_FftShiftOp : QFFT_ShiftOp<"fftshift", [{
    `y[(j + n/2) % n] = x[j]` along each of `dims` (default: all).}]> {
  let summary = "Move the zero frequency to the centre";
}

def QFFT_IfftShiftOp : QFFT_ShiftOp<"ifftshift", [{
    `y[j] = x[(j + n/2) % n]` along each of `dims` (default: all).}]> {
  let summary = "Inverse of `qfft.fftshift`";
}

class QFFT_FrequencyOp<string mnemonic, string formula, string size>
    : QFFT_Op<mnemonic> {
  let description = formula # [{ It is computed in `f64` and rounded to
    the result's type. The sample spacing `d` defaults to 1.

    - (C1) The result holds floats.
    - (C2) `n` is not negative.
    - (C3) There is an `index` operand exactly if `n` is dynamic.

    ```mlir
    %hertz = qfft.}] # mnemonic # " 400 spacing 6.25e-5 : () -> tensor<" # size
    # [{xf32>
    ```
  }];
  let arguments = (ins Variadic<Index>:$dynamic_size, QFFT_I64:$n,
                       DefaultValuedOptionalAttr<F64Attr, "1.0">:$d);
  let assemblyFormat = "custom<MixedSize>($dynamic_size, $n) (`spacing` $d^)?"
                     # signature;
}

def QFFT_FftFreqOp : QFFT_FrequencyOp<"fftfreq", [{
    `y[k] = k / (n*d)` for `k < (n+1)/2`, and `(k-n) / (n*d)` for the other
    `k < n`.}], "400"> {
  let summary = "The frequency of each bin of `qfft.fft`";
}

def QFFT_RfftFreqOp : QFFT_FrequencyOp<"rfftfreq", [{
    `y[k] = k / (n*d)` for `k <= n/2`.}], "201"> {
  let summary = "The frequency of each bin of `qfft.rfft`";
}

#endif // QFFT_IR_FOURIEROPS_TD
