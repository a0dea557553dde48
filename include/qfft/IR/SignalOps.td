// Complex views, framing and short-time transforms.

#ifndef QFFT_IR_SIGNALOPS_TD
#define QFFT_IR_SIGNALOPS_TD

include "qfft/IR/OpBase.td"

def QFFT_ViewAsComplexOp : QFFT_Op<"view_as_complex"> {
  let summary = "Read pairs of floats as complex numbers";
  let description = [{
    `y[...] = x[..., 0] + x[..., 1] * i`.

    - (C1) The input holds floats, and the result complex numbers of that type.
    - (C2) The input's last size is 2.

    ```mlir
    %z = qfft.view_as_complex %x : (tensor<8x2xf32>) -> tensor<8xcomplex<f32>>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input);
  let assemblyFormat = "$input" # signature;
  let hasFolder = 1;
}

def QFFT_ViewAsRealOp : QFFT_Op<"view_as_real"> {
  let summary = "Read complex numbers as pairs of floats";
  let description = [{
    `y[..., 0] = re(x[...])` and `y[..., 1] = im(x[...])`.

    - (C1) The input holds complex numbers, and the result the type of its parts.

    ```mlir
    %x = qfft.view_as_real %z : (tensor<8xcomplex<f32>>) -> tensor<8x2xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input);
  let assemblyFormat = "$input" # signature;
  let hasFolder = 1;
}

def QFFT_FrameOp : QFFT_Op<"frame"> {
  let summary = "Cut the last axis into frames";
  let description = [{
    `y[..., t, j] = x[..., t*hop + j]` for `j < frame_length`. There are
    `1 + (length - frame_length) / hop` frames; samples left over are dropped.

    - (C1) The result holds the input's type.
    - (C2) The input has at least one axis.
    - (C3) `frame_length` and `hop` are positive.
    - (C4) The signal holds at least one frame.

    ```mlir
    %frames = qfft.frame %x frame_length 400 hop 160
        : (tensor<16000xf32>) -> tensor<98x400xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, QFFT_I64:$frame_length,
                       QFFT_I64:$hop);
  let assemblyFormat = "$input `frame_length` $frame_length `hop` $hop"
                     # signature;
}

def QFFT_OverlapAddOp : QFFT_Op<"overlap_add"> {
  let summary = "Sum overlapping frames into a signal";
  let description = [{
    `y[..., i] = sum of x[..., t, j]` over `t*hop + j = i`, in rising order of
    `t`. The signal has `(frames - 1) * hop + frame_length` samples. `f16` and
    `bf16` are summed in `f32`.

    - (C1) The input holds floats or complex numbers, and the result the same.
    - (C2) The input has at least two axes.
    - (C3) `hop` is positive.
    - (C4) There is at least one frame, of at least one sample.

    ```mlir
    %x = qfft.overlap_add %frames hop 2 : (tensor<5x8xf32>) -> tensor<16xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input, QFFT_I64:$hop);
  let assemblyFormat = "$input `hop` $hop" # signature;
}

class QFFT_ShortTimeOp<string mnemonic> : QFFT_Op<mnemonic> {
  let members = [{
    /// Null if there is none.
    Value getWindow() { return detail::findTensor(getOptionalOperands()); }
    /// `hop`, or its default.
    int64_t getFrameStep() { return getHop().value_or(getNFft() / 4); }
  }];
}

def QFFT_StftOp : QFFT_ShortTimeOp<"stft"> {
  let summary = "Short-time Fourier transform";
  let description = [{
    `torch.stft`, but the result is `[..., frames, bins]`. With `center`, the
    default, the signal is first extended by `n_fft/2` at both ends, by
    `pad_mode` (default: `reflect`). It is cut into frames of `n_fft` samples,
    whatever the window's size, `hop` apart (default: `n_fft/4`). Each is multiplied
    by the window, which is centred among zeros and defaults to ones, and
    transformed forward. `normalized` divides by `sqrt(n_fft)`.

    - (C1) The input holds numbers, and the result complex numbers of its
      precision. A complex input or window needs `onesided false`.
    - (C2) The input has at least one axis.
    - (C3) `n_fft` and `hop` are positive.
    - (C4) There is at most one window: 1 to `n_fft` numbers of the input's
      precision.
    - (C5) The signal is long enough to be padded by `pad_mode`.
    - (C6) The padded signal holds at least one frame.

    ```mlir
    %spectra = qfft.stft %x window %w n_fft 400 hop 160
        : (tensor<16000xf32>, tensor<400xf32>) -> tensor<101x201xcomplex<f32>>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input, Variadic<AnyRankedTensor>:$optional_operands,
    QFFT_I64:$n_fft, OptionalAttr<QFFT_I64>:$hop, QFFT_True:$center,
    QFFT_Default<QFFT_PadModeAttr, "Reflect">:$pad_mode, QFFT_True:$onesided,
    UnitAttr:$normalized);
  let assemblyFormat = [{
    $input (`window` $optional_operands^)? `n_fft` $n_fft
    oilist(`hop` $hop
         | `center` $center
         | `pad_mode` `` custom<Bare>($pad_mode)
         | `onesided` $onesided
         | `normalized` $normalized)
  }] # signature;
}

def QFFT_IstftOp : QFFT_ShortTimeOp<"istft"> {
  let summary = "Inverse of `qfft.stft`";
  let description = [{
    `torch.istft`, but the input is `[..., frames, bins]`. Each frame is
    inverted, multiplied by the window and overlap-added. The sum is divided by
    the overlap-added square of the window, and is 0 where that envelope is
    under `1e-11`. With `center`, the default, `n_fft/2` samples are dropped
    from both ends. `length` instead sets where the signal ends, and fills with
    zeros if need be. A real result uses only the first `n_fft/2 + 1` bins.

    - (C1) The input holds complex numbers, and the result complex numbers or
      floats of its precision.
    - (C2) The input has at least two axes, and at least one frame.
    - (C3) `n_fft` and `hop` are positive.
    - (C4) There is at most one window: `hop` to `n_fft` real numbers of the
      input's precision. Without one, `hop` is at most `n_fft`.
    - (C5) There are `n_fft` bins or, for a real result, `n_fft/2 + 1`.
    - (C6) `length` is not negative, and has a trailing `index` operand exactly
      if it is dynamic.

    ```mlir
    %x = qfft.istft %spectra window %w length 16000 n_fft 400 hop 160
        : (tensor<101x201xcomplex<f32>>, tensor<400xf32>) -> tensor<16000xf32>
    ```
  }];
  let arguments = (ins
    AnyRankedTensor:$input,
    Variadic<AnyTypeOf<[AnyRankedTensor, Index]>>:$optional_operands,
    QFFT_I64:$n_fft, OptionalAttr<QFFT_I64>:$hop, QFFT_True:$center,
    OptionalAttr<QFFT_I64>:$length, UnitAttr:$normalized);
  let assemblyFormat = [{
    $input `` custom<WindowAndLength>($optional_operands, $length)
    `n_fft` $n_fft
    oilist(`hop` $hop
         | `center` $center
         | `normalized` $normalized)
  }] # signature;
}

#endif // QFFT_IR_SIGNALOPS_TD
