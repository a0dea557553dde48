# RUN: %python %s %t
"""dequantize in every type and granularity."""

from itertools import product

import numpy as np
from qfft_test.case import Case, single_op
from qfft_test.cases.quantization import GRANULARITIES, dequantize_case, scales, zero_points
from qfft_test.dtypes import BF16, F16, F32, F64, FLOAT_TYPES, I8, I16, STORAGE_TYPES, U8, U16
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(2)


def every_type():
    for storage, result, kind in product(STORAGE_TYPES, FLOAT_TYPES, GRANULARITIES):
        scale_type = samples.choice([F32, F64])
        yield dequantize_case(samples, storage, result, kind, scale_type, runtime=samples.chance())


def every_rounding_to_half_precision():
    """The scales reach ties, subnormal results and overflow."""
    every_value = np.tile(np.arange(2**16, dtype=U16), (3, 1))
    scale = np.float32([1, 2**-30, 2.3])
    for result in (F16, BF16):
        yield single_op("dequantize", every_value, scale, np.int32(2048), dtype=result, axis=0)


def dynamic_sizes():
    every_tail = [samples.noise(length, I16) for length in range(70)]
    yield single_op("dequantize", every_tail, np.float32(0.3), np.int32(-7), dtype=F32)
    images = [samples.noise(shape, U8) for shape in ((2, 9, 5), (0, 3, 5), (3, 40, 5))]
    parameters = scales(samples, 5), zero_points(samples, 5, U8)
    yield single_op("dequantize", images, *parameters, dtype=F32, axis=-1).rejects(2, -9)


def round_trips():
    """Neither order is the identity, whether the input is constant or not."""
    parameters = np.float32(0.3), np.int32(5)
    for runtime in (False, True):
        case = Case("dequantize of quantize")
        x = case.operand(samples.noise(37) * 30, runtime)
        q = case.op("quantize", x, *parameters, dtype=I8)
        yield case.returns(case.op("dequantize", q, *parameters, dtype=F32))

        case = Case("quantize of dequantize")
        q = case.operand(samples.noise(37, I16), runtime)
        x = case.op("dequantize", q, *parameters, dtype=BF16)
        yield case.returns(case.op("quantize", x, *parameters, dtype=I16))


run([*every_type(), *every_rounding_to_half_precision(), *dynamic_sizes(), *round_trips()])
