# RUN: %python %s %t
"""scale and scale_bias in every type, with broadcasting."""

from itertools import product

import numpy as np
from qfft_test.case import single_op
from qfft_test.dtypes import BF16, C64, C128, F16, F32, FLOAT_TYPES, I8, I32, U8, cast, real_type
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(7)
SHAPE = (3, 5, 19)
FACTOR_SHAPES = ((), (1,), (19,), (5, 1), (3, 1, 1), (3, 1, 19), SHAPE)
INTEGER_TYPES = (I8, U8, I32)


def draw(shape, dtype):
    """Integers of every magnitude, so that some products saturate and some do not."""
    values = samples.noise(shape, dtype)
    if dtype in INTEGER_TYPES:
        return values >> samples.integers(shape, dtype, 0, 8 * dtype.itemsize - 2)
    return values


def both_ops(x, scale, bias, **options):
    yield single_op("scale", x, scale, **options)
    yield single_op("scale_bias", x, scale, bias, **options)


def with_random_factors(dtype, scale_type, bias_type, **options):
    factors = (draw(samples.choice(FACTOR_SHAPES), t) for t in (scale_type, bias_type))
    return both_ops(draw(SHAPE, dtype), *factors, **options)


def every_type():
    for dtype, runtime in product((*FLOAT_TYPES, *INTEGER_TYPES, C64, C128), (False, True)):
        yield from with_random_factors(dtype, dtype, dtype, runtime=runtime)
    for dtype in (C64, C128):
        real = real_type(dtype)
        yield from with_random_factors(dtype, real, real)
        yield from with_random_factors(dtype, real, dtype, runtime=True)


def every_broadcast():
    for scale_shape, bias_shape in zip(FACTOR_SHAPES, reversed(FACTOR_SHAPES), strict=True):
        operands = (draw(shape, F32) for shape in (SHAPE, scale_shape, bias_shape))
        yield single_op("scale_bias", *operands, runtime=True)


def saturation():
    for via_float in (False, True):
        for dtype in (I8, U8):
            values = np.arange(256).astype(dtype)
            every_pair = np.tile(values, (256, 1)), values[:, None]
            yield from both_ops(*every_pair, draw((256, 256), dtype), via_float=via_float)
        operands = (draw(SHAPE, I32) for _ in range(3))
        yield from both_ops(*operands, via_float=via_float, runtime=True)
    yield single_op("scale_bias", *np.int8([[100], [2], [-100]]), expected=[27])
    yield single_op("scale", *np.int32([[4097], [4097]]), expected=[16785409])
    yield single_op("scale", *np.int32([[4097], [4097]]), via_float=True, expected=[16785408])


def special_floats():
    for dtype in (F16, BF16):
        every_value = np.arange(2**16, dtype=np.uint16).view(dtype)
        yield from both_ops(every_value, cast(1.7, dtype), cast(-0.3, dtype))
    # Multiplying by 0 and adding 0 are not foldable.
    x = np.float32([np.nan, np.inf, -np.inf, -0.0, 0.0, -1, 1e-40])
    for scale, bias in np.float32([[0, 0], [1, 0]]):
        yield from both_ops(x, scale, bias)


def dynamic_sizes():
    batches = [draw((batch, 19), F32) for batch in (3, 0, 40)]
    yield from both_ops(batches, draw(19, F32), draw((), F32))
    rows, factors = ([draw((*batch, n), C64) for n in (19, 4)] for batch in ([3], []))
    yield single_op("scale", rows, factors).rejects(19, 18)


run([*every_type(), *every_broadcast(), *saturation(), *special_floats(), *dynamic_sizes()])
