# RUN: %python %s %t
"""quantize_range and dequantize_range in every mode."""

from itertools import product

import numpy as np
from qfft_test.case import Case, single_op
from qfft_test.cases.ranges import MODES, dequantize_range_check, unaffected_by_fusing
from qfft_test.dtypes import BF16, F32, I8, I32, STORAGE_TYPES, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(4)
SHAPE = (3, 7, 19)


def random_range(axis):
    shape = () if axis is None else SHAPE[axis]
    return samples.uniform(shape, -6, 0.5), samples.uniform(shape, 1, 6)


def random_axis(mode):
    return None if mode == "min_first" else samples.choice([None, 0, 1, 2])


def quantize(inputs, bounds, runtime=False, **attributes):
    case = Case("quantize_range")
    x = case.input(*(unaffected_by_fusing(x, *bounds, **attributes) for x in inputs))
    bounds = [case.operand(bound, runtime) for bound in bounds]
    for result in case.op("quantize_range", x, *bounds, **attributes):
        case.returns(result)
    return case


def dequantize(q, bounds, dtype=F32, mode=None, **options):
    check = dequantize_range_check(*bounds, dtype, mode)
    return single_op("dequantize_range", q, *bounds, dtype=dtype, mode=mode, check=check, **options)


def every_mode():
    for mode, storage, runtime in product(MODES, STORAGE_TYPES, (False, True)):
        axis = random_axis(mode)
        options = {"mode": mode, "axis": axis, "runtime": runtime, "narrow_range": samples.chance()}
        yield quantize([samples.noise(SHAPE) * 3], random_range(axis), dtype=storage, **options)
        result = samples.choice([F32, F32, BF16])
        yield dequantize(samples.full_range(SHAPE, storage), random_range(axis), result, **options)


def ties():
    halves = np.arange(-130, 130, 0.5, dtype=F32)
    roundings = {}, {"rounding": "half_away"}, {"rounding": "half_even"}
    for rounding, narrow in product(roundings, (False, True)):
        options = {"mode": "scaled", "narrow_range": narrow, **rounding}
        yield quantize([halves], np.float32([-127, 127]), dtype=I8, **options)
    for mode, storage in product(("min_combined", "min_first"), (I8, U8)):
        yield quantize([halves], np.float32([-128, 127]), dtype=storage, mode=mode)


def unusual_ranges():
    x = samples.noise(37) * 0.2
    for bounds, mode in product(np.float32([[0, 0], [-3, -2]]), MODES):
        yield quantize([x], bounds, runtime=True, dtype=I8, mode=mode)
    yield quantize([x], np.float32([0, 0.1]), dtype=U8, ensure_minimum_range=0.3)
    for mode in MODES:
        # TensorFlow overflows at the upper end.
        yield quantize([np.float32([-1, 1, 2, 0])], np.float32([-1, 1]), dtype=I32, mode=mode)
        for bounds in np.float32([[2, 2], [3, -1]]):
            yield dequantize(samples.noise(37, I8), bounds, mode=mode, runtime=True)


def dynamic_sizes():
    shapes = [(batch, *SHAPE[1:]) for batch in (2, 0, 5)]
    yield quantize([samples.noise(shape) for shape in shapes], random_range(2), dtype=U8, axis=2)
    yield dequantize([samples.noise(shape, U8) for shape in shapes], random_range(1), axis=1)


run([*every_mode(), *ties(), *unusual_ranges(), *dynamic_sizes()])
