"""NumPy versions of qfft's ops, which share no code with the compiler.

Each function has its op's name, and takes the op's operands and attributes.
"""

from .convolution import (
    conv2d,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    qnn_conv2d,
    qnn_conv2d_transpose,
    qnn_conv3d,
    qnn_conv3d_transpose,
)
from .framing import frame, istft, overlap_add, stft
from .layouts import layout_transform
from .quantization import dequantize, quantize, requantize, requantize_fixed
from .ranges import dequantize_range, quantize_range
from .scaling import scale, scale_bias
from .transforms import (
    fft,
    fft_c2c,
    fft_c2r,
    fft_r2c,
    fftfreq,
    fftshift,
    hfft,
    ifft,
    ifftshift,
    ihfft,
    irfft,
    rfft,
    rfftfreq,
    view_as_complex,
    view_as_real,
)

__all__ = [
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "dequantize",
    "dequantize_range",
    "fft",
    "fft_c2c",
    "fft_c2r",
    "fft_r2c",
    "fftfreq",
    "fftshift",
    "frame",
    "hfft",
    "ifft",
    "ifftshift",
    "ihfft",
    "irfft",
    "istft",
    "layout_transform",
    "overlap_add",
    "qnn_conv2d",
    "qnn_conv2d_transpose",
    "qnn_conv3d",
    "qnn_conv3d_transpose",
    "quantize",
    "quantize_range",
    "requantize",
    "requantize_fixed",
    "rfft",
    "rfftfreq",
    "scale",
    "scale_bias",
    "stft",
    "view_as_complex",
    "view_as_real",
]
