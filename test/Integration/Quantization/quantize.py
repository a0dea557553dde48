# RUN: %python %s %t
"""quantize in every type, granularity and arithmetic."""

from itertools import product

import numpy as np
from qfft_test.case import single_op
from qfft_test.cases.quantization import GRANULARITIES, quantize_case, scales, zero_points
from qfft_test.dtypes import F32, F64, FLOAT_TYPES, I8, I32, STORAGE_TYPES, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(1)


def every_type():
    for source, storage, kind in product(FLOAT_TYPES, STORAGE_TYPES, GRANULARITIES):
        yield quantize_case(
            samples,
            source,
            storage,
            kind,
            samples.choice([F32, F64]),
            bounded=samples.chance(0.3),
            runtime=samples.chance(),
            reciprocal=samples.chance(0.3),
        )


def every_arithmetic():
    flag = (False, True)
    for rounding, reciprocal, offset_first, scale_type, runtime in product(
        ("half_even", "half_away"), flag, flag, (F32, F64), flag
    ):
        yield quantize_case(
            samples,
            samples.choice([F32, F32, F32, F64]),
            samples.choice(STORAGE_TYPES),
            samples.choice(GRANULARITIES),
            scale_type,
            bounded=samples.chance(0.3),
            runtime=runtime,
            rounding=rounding,
            reciprocal=reciprocal,
            offset_first=offset_first,
        )


def mixed_granularities():
    x = samples.noise((5, 21)) * 20
    for scale_shape, zero_point_shape, block_size in [
        ((21,), (), None),
        ((), (21,), None),
        ((1,), (21,), None),
        ((5, 3), (1,), 8),
        ((), (5, 3), 8),
        ((5, 3), (21,), 8),
    ]:
        parameters = scales(samples, scale_shape), zero_points(samples, zero_point_shape, I8)
        yield single_op("quantize", x, *parameters, dtype=I8, axis=1, block_size=block_size)


def blocks_of_short_rows():
    for channels, row in [(16, (3, 3)), (21, (3, 3)), (3, (5,)), (21, (5, 5))]:
        x, blocks = samples.noise((2, channels, *row)) * 20, (2, -(-channels // 8), *row)
        parameters = scales(samples, blocks), zero_points(samples, blocks, I8)
        yield single_op("quantize", x, *parameters, dtype=I8, axis=1, block_size=8)


def edges():
    one, zero = np.float32(1), np.int32(0)
    near_ties = np.float32([0.49999997, -0.49999997, 0.5, -0.5, 8388609, -8388609, 4194304.5])
    near_limits = np.float32([2147483520, 2147483648, -2147483648, -2147483904, 2**24])
    for rounding in ("half_even", "half_away"):
        yield single_op("quantize", near_ties, one, zero, dtype=I32, rounding=rounding)
    for zero_point in np.int32([0, 201, -201]):
        yield single_op("quantize", near_limits, one, zero_point, dtype=I32)
    # NaN gives the zero point, which here lies outside the bounds.
    bounded = np.float32([np.nan, 0, 20]), one, np.int32(3), np.int32(8), np.int32(15)
    for runtime in (False, True):
        yield single_op("quantize", *bounded, dtype=U8, runtime=runtime)
    yield single_op("quantize", np.float32(2.5), one, zero, dtype=I8)


def dynamic_sizes():
    def inputs(*shapes):
        return [samples.noise(shape) * 20 for shape in shapes]

    def parameters(*shapes):
        return [scales(samples, s) for s in shapes], [zero_points(samples, s, I8) for s in shapes]

    every_tail = inputs(*range(70))
    yield single_op("quantize", every_tail, *parameters(()), dtype=I8).rejects(-1)
    images = inputs((2, 5, 9), (0, 5, 3), (3, 5, 40))
    yield single_op("quantize", images, *parameters(5), dtype=I8, axis=1)
    rows = inputs((3, 19), (3, 4))
    yield single_op("quantize", rows, *parameters(19, 4), dtype=I8, axis=-1).rejects(19, 18, 19)
    blocks = parameters((3, 3), (3, 1))
    yield single_op("quantize", rows, *blocks, dtype=I8, axis=1, block_size=8).rejects(19, 2, 2)
    weights, blocks = inputs((2, 19, 3, 3), (2, 8, 3, 3)), parameters((2, 3, 3, 3), (2, 1, 3, 3))
    yield single_op("quantize", weights, *blocks, dtype=I8, axis=1, block_size=8)


run(
    [
        *every_type(),
        *every_arithmetic(),
        *mixed_granularities(),
        *blocks_of_short_rows(),
        *edges(),
        *dynamic_sizes(),
    ]
)
