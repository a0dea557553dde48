"""Compiles FFTs, quantization and transposed convolution for this CPU.

`qfft.torch` and `qfft.onnx` are imported on their own, since they need those frameworks.
"""

from qfft import fft
from qfft._compile import compile
from qfft._native import CompileError, Kernel
from qfft._native import version as __version__

__all__ = ["CompileError", "Kernel", "__version__", "compile", "fft"]
