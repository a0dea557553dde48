# RUN: %python %s %t
"""Quantizations that other tools have got wrong, each with its right answer."""

import numpy as np
from qfft_test.case import single_op
from qfft_test.cases.convolution import RESCALES
from qfft_test.dtypes import F16, F32, I8
from qfft_test.runner import run

ZERO, ONE = np.int32(0), np.float32(1)


def quantize(values, expected, scale=1, zero_point=0, bounds=(), source=F32, **attributes):
    operands = np.array(values, source), np.float32(scale), np.int32(zero_point), *np.int32(bounds)
    return single_op("quantize", *operands, dtype=I8, expected=expected, **attributes)


def clamps():
    for rescale in RESCALES:
        relu = np.int32([-5]), ONE, ZERO, ONE, np.int32(3), np.int32(3), np.int32(127)
        yield single_op("requantize", *relu, dtype=I8, rescale=rescale, expected=[3])
    yield quantize([-100, 3, 100], [-64, 3, 63], bounds=(-64, 63))
    yield quantize([np.inf, -np.inf, 3e9, -3e9, np.nan], [127, -128, 127, -128, 1], zero_point=1)


def roundings():
    yield quantize([0.5, 1.5, 2.5, -0.5, -1.5], [0, 2, 2, 0, -2])
    yield quantize([0.5, 1.5, 2.5], [1, 3, 3], zero_point=1)
    yield quantize([0.5, 1.5, 2.5], [2, 2, 4], zero_point=1, offset_first=True)
    yield quantize([1.55, 2.35, 4.95], [15, 23, 49], scale=0.1)
    yield quantize([1.55, 2.35, 4.95], [16, 24, 50], scale=0.1, reciprocal=True)
    yield quantize([0.75, -0.75, 1.75], [1, -1, 2], source=F16)


def rescalings():
    """A quarter of 1, -2 and 5 tells the four roundings apart."""
    sums = np.int32([1, -2, 5])
    for rescale, expected in {
        "upward": [0, 0, 1],
        "to_nearest": [0, -1, 1],
        "double_round": [1, -1, 2],
        "float": [0, 0, 1],
    }.items():
        options = {"dtype": I8, "rescale": rescale, "expected": expected}
        yield single_op("requantize", sums, np.float32(0.25), ZERO, ONE, ZERO, **options)
        if rescale != "float":
            yield single_op("requantize_fixed", sums, *np.int32([2**30, 32, 0, 0]), **options)


run([*clamps(), *roundings(), *rescalings()])
