"""The elementwise cases whose code differs most from CPU to CPU."""

from ..case import single_op
from ..dtypes import BF16, F16, F32, F64, I8, I16, I32, U8, U16
from .convolution import RESCALES
from .quantization import dequantize_case, quantize_case, requantize_case


def one_of_each_conversion(samples):
    for real, storage in ((F16, I8), (BF16, U8), (F32, I8), (F32, U16), (F32, I32), (F64, I16)):
        yield quantize_case(samples, real, storage, "tensor")
        yield quantize_case(samples, real, storage, "channel", rounding="half_away", runtime=True)
        yield dequantize_case(samples, storage, real, "channel")
    for rescale in RESCALES:
        yield requantize_case(samples, I32, I8, "channel", rescale=rescale)
    for dtype in (F16, BF16, F32, I8):
        x, factor, bias = (samples.noise(shape, dtype) for shape in ((5, 67), 67, (5, 1)))
        yield single_op("scale_bias", x, factor, bias)
