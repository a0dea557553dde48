"""The ONNX ops that qfft takes. A region grows around `KERNELS`, through the other `RULES`."""

from qfft.onnx._operands import Rule
from qfft.onnx._rules._glue import GLUE
from qfft.onnx._rules._layers import LAYERS
from qfft.onnx._rules._quantizers import QUANTIZERS
from qfft.onnx._rules._recurrent import RECURRENT
from qfft.onnx._rules._reductions import NORMALIZATIONS, REDUCTIONS
from qfft.onnx._rules._sampling import SAMPLING
from qfft.onnx._rules._transforms import TRANSFORMS, WINDOWS
from qfft.onnx._rules._views import VIEWS

KERNELS: dict[str, Rule] = {**TRANSFORMS, **LAYERS, **RECURRENT, **NORMALIZATIONS, **QUANTIZERS}
RULES = {**GLUE, **VIEWS, **REDUCTIONS, **SAMPLING, **KERNELS, **WINDOWS}
