"""Compiles FFTs, quantization, convolutions and whole models for this CPU.

`qfft.torch`, `qfft.onnx` and `qfft.stablehlo` are imported on their own, since each needs a further
package.
"""

from qfft import fft
from qfft._compile import compile
from qfft._native import CompileError, Kernel
from qfft._native import version as __version__
from qfft._stream import Stream, stream

__all__ = ["CompileError", "Kernel", "Stream", "__version__", "compile", "fft", "stream"]
