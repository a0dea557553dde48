"""Compiles FFTs, quantization and transposed convolution for this CPU.

`qfft.torch`, `qfft.onnx` and `qfft.stablehlo` are imported on their own, since each needs a further
package.
"""

from qfft import fft
from qfft._compile import compile
from qfft._native import CompileError, Kernel
from qfft._native import version as __version__

__all__ = ["CompileError", "Kernel", "__version__", "compile", "fft"]
