# RUN: %python %s %t
"""The workspace of a fused chain depends on neither the batch nor the signal's length."""

import ctypes
import sys
from pathlib import Path
from subprocess import check_call

PROGRAM = """
!signals = tensor<?x4096xf32>
!spectra = tensor<?x2049xcomplex<f32>>
func.func @convolve(%x: !signals, %h: tensor<2049xcomplex<f32>>) -> !signals {
  %0 = qfft.rfft %x : (!signals) -> !spectra
  %1 = qfft.scale %0, %h : (!spectra, tensor<2049xcomplex<f32>>) -> !spectra
  %2 = qfft.irfft %1 : (!spectra) -> !signals
  return %2 : !signals
}

!frames = tensor<3x?x2049xcomplex<f32>>
func.func @round_trip(%x: tensor<3x?xf32>, %w: tensor<4096xf32>) -> tensor<3x?xf32> {
  %0 = qfft.stft %x window %w n_fft 4096 : (tensor<3x?xf32>, tensor<4096xf32>) -> !frames
  %1 = qfft.istft %0 window %w n_fft 4096 : (!frames, tensor<4096xf32>) -> tensor<3x?xf32>
  return %1 : tensor<3x?xf32>
}

!layer = tensor<1x64x1x?xf32>
!weight = tensor<64x64x1x3xf32>
func.func @stack(%x: !layer) -> !layer {
  %w = arith.constant dense<0.5> : !weight
  %0 = qfft.conv2d %x, %w padding [0, 1] : (!layer, !weight) -> !layer
  %1 = qfft.conv2d_transpose %0, %w strides [1, 3] : (!layer, !weight) -> !layer
  return %1 : !layer
}
"""

source, library = Path(f"{sys.argv[1]}.mlir"), Path(f"{sys.argv[1]}.so")
source.write_text(PROGRAM)
check_call(["qfft-compile", source, "-o", library])
for name, most in ("convolve", 2 << 20), ("round_trip", 2 << 20), ("stack", 8 << 20):
    measure = getattr(ctypes.CDLL(str(library)), f"{name}_workspace_size")
    measure.argtypes, measure.restype = [ctypes.c_int64], ctypes.c_size_t
    small, large = measure(5000), measure(5000000)
    assert small == large < most, f"{name} takes {small} and {large} bytes"
