# RUN: %python %s %t
"""Transposed convolutions that other tools have got wrong, each with its right answer."""

from itertools import product

import numpy as np
from qfft_test import checks, oracles
from qfft_test.case import Case, single_op
from qfft_test.dtypes import F32, I8, I16, I32, U8
from qfft_test.runner import run

ZERO, ONE = np.int32(0), np.float32(1)
EQUAL = checks.within()
GROUPED_DATA = np.arange(1, 5).reshape(1, 4, 1, 1)
GROUPED_WEIGHT = np.arange(1, 9).reshape(4, 2, 1, 1)


def convolve(dtype, data, weight, expected, bias=None, zero_point=0, **attributes):
    options = {"expected": expected, "check": EQUAL, **attributes}
    bias = None if bias is None else np.array([bias], F32 if dtype == F32 else I32)
    if dtype == F32:
        return single_op("conv2d_transpose", np.float32(data), np.float32(weight), bias, **options)
    operands = np.array(data, dtype), np.int8(weight), np.int32(zero_point), ZERO, ONE, ONE, bias
    return single_op("qnn_conv2d_transpose", *operands, dtype=I32, **options)


def along_each_axis(
    expected,
    data=(1, 2, 3),
    weight=(1, 10, 100),
    dtypes=(F32, I8),
    crop=(0, 0),
    output_padding=0,
    dilation=1,
    **options,
):
    """A 1-D layer of one channel and stride 2."""
    for dtype, step in product(dtypes, (1, -1)):
        shape = [1, 1, *[-1, 1][::step]]
        yield convolve(
            dtype,
            *(np.reshape(values, shape) for values in (data, weight, expected)),
            strides=[2, 1][::step],
            padding=[*[crop[0], 0][::step], *[crop[1], 0][::step]],
            output_padding=[output_padding, 0][::step],
            dilation=[dilation, 1][::step],
            **options,
        )


def geometry():
    yield from along_each_axis([10, 102, 20, 203, 30, 300], crop=(1, 1), output_padding=1)
    yield from along_each_axis([6, 15, 107, 25, 208, 35, 305, 5], output_padding=1, bias=5)
    yield from along_each_axis([1, 0, 2, 10, 3, 20, 100, 30, 200, 0, 300], dilation=3)
    yield from along_each_axis([1, 10, 102, 20, 203, 30], crop=(0, 1))
    yield from along_each_axis([10, 102, 20, 203, 30, 300], crop=(1, 0))
    # Borders and holes hold the zero point.
    yield from along_each_axis([1, 2, 5, 4, 9, 6, 9], (11, 12, 13), (1, 2, 3), [U8], zero_point=10)
    for dtype in (F32, I8):
        yield convolve(dtype, GROUPED_DATA, GROUPED_WEIGHT, channels([7, 10, 43, 50]), groups=2)


def kernel_layouts():
    data, weight = np.arange(36).reshape(1, 3, 3, 4), np.arange(60).reshape(3, 2, 2, 5)
    expected = oracles.conv2d_transpose(np.float32(data), np.float32(weight), strides=[2, 2])
    for layout in ("IOHW", "OIHW", "HWOI", "OIWH"):
        arranged = np.einsum(f"IOHW->{layout}", weight)
        yield convolve(I8, data, arranged, expected, strides=[2, 2], kernel_layout=layout)


def channels(values):
    return np.reshape(values, (1, -1, 1, 1))


def between_quantizations(title, data, weight, scales, expected, axis=None, bias=None, groups=1):
    """The pattern that fusion turns into an integer convolution, where that is sound."""
    input_scale, weight_scale = map(np.float32, scales)
    case = Case(title)
    x = case.op("dequantize", case.input(np.int8(data)), input_scale, ZERO, dtype=F32)
    w = case.op("dequantize", np.int8(weight), weight_scale, ZERO, dtype=F32, axis=axis)
    y = case.op("conv2d_transpose", x, w, bias, groups=groups)
    return case.returns(case.op("quantize", y, ONE, ZERO, dtype=I16), EQUAL, channels(expected))


def weight_scales():
    square = channels([1, 1]), np.reshape([1, 2, 3, 4], (2, 2, 1, 1)), (1, [1, 10])
    yield between_quantizations("scales by output", *square, [4, 60], axis=1)
    yield between_quantizations("scales by input", *square, [31, 42], axis=0)
    grouped = GROUPED_DATA, GROUPED_WEIGHT, (1, [1, 2])
    yield between_quantizations("scales by group", *grouped, [7, 20, 43, 100], axis=1, groups=2)
    tiny = channels([100]), channels([100]), (0.5, 1e-9)
    yield between_quantizations("a bias beyond i32", *tiny, [5], bias=np.float32([5]))

    case = Case("a scale for each output of each group")
    scales = np.float32([1, 2, 3, 4])
    operands = case.input(np.int8(GROUPED_DATA)), np.int8(GROUPED_WEIGHT), ZERO, ZERO, ONE, scales
    sums = case.op("qnn_conv2d_transpose", *operands, dtype=I32, groups=2)
    y = case.op("dequantize", sums, scales, ZERO, dtype=F32, axis=1)
    yield case.returns(y, EQUAL, channels([7, 20, 129, 200]))


run([*geometry(), *kernel_layouts(), *weight_scales()])
