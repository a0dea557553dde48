# RUN: %python %s %t
"""Every choice of layout keeps the bits of an int8 network, and fusing floats keeps a step."""

import numpy as np
from qfft_test import checks
from qfft_test.case import Case
from qfft_test.configurations import TUNED, Configuration
from qfft_test.dtypes import F32, I8, I16, I32, U8
from qfft_test.runner import run
from qfft_test.samples import Samples
from qfft_test.upstream import elementwise

samples = Samples(62)
ZERO = np.int32(0)


def layer(case, x, channels, stride):
    weight = samples.full_range((x.shape[1], channels, 3, 3), I8)
    scales = samples.uniform(channels, 1e-3, 2e-3)
    sums = case.op(
        "qnn_conv2d_transpose",
        *(x, weight, np.int32(5), ZERO, np.float32(1), scales),
        samples.integers(channels, I32, -999, 999),
        strides=[stride, stride],
        padding=[1],
        dtype=I32,
    )
    return case.op("requantize", sums, scales, ZERO, np.float32(1), np.int32(-3), axis=1, dtype=I8)


def network(shapes, channels):
    case = Case(f"network of {channels} channels")
    skip = layer(case, case.input(*(samples.noise(shape, I8) for shape in shapes)), channels, 2)
    gains = samples.uniform(channels, 0.5, 1)
    real = case.op("dequantize", layer(case, skip, channels, 1), gains, ZERO, axis=-3, dtype=F32)
    real = case.op("scale_bias", real, gains.reshape(-1, 1, 1), np.float32(1))
    other = case.op("dequantize", skip, np.float32(0.5), ZERO, dtype=F32)
    joined = case.op("fftshift", elementwise(case, "add", real, other), dims=[2])
    last = layer(case, case.op("quantize", joined, gains * 2, ZERO, axis=1, dtype=I8), 4, 1)
    return case.returns(last).returns(skip)


def float_layer(data_type, depth, width, groups, axis):
    case = Case("float convolution between quantizers")
    shape = (depth * groups, width, 2, 3)
    x = samples.full_range((2, shape[0], 5, 9), data_type)
    step = np.float32(4 / np.iinfo(data_type).max)
    x = case.op("dequantize", case.input(x), step, np.int32(7), dtype=F32)
    scales = samples.uniform(shape[axis], 0.002, 0.004)
    w = case.op("dequantize", samples.full_range(shape, I8), scales, ZERO, axis=axis, dtype=F32)
    bias = samples.uniform(width * groups, -1, 1)
    y = case.op("conv2d_transpose", x, w, bias, strides=[2, 2], groups=groups)
    y = case.op("quantize", y, np.float32(0.1), np.int32(100), dtype=U8)
    return case.returns(y, checks.within(absolute=1))


def cases():
    yield network([(2, 4, 5, 6)], 8)
    yield network([(1, 8, 6, 7), (2, 8, 1, 11)], 12)
    yield network([(1, 3, 4, 9)], 6)
    yield float_layer(I8, 8, 8, 1, axis=1)
    yield float_layer(U8, 4, 2, 2, axis=1)
    yield float_layer(I8, 1, 1, 16, axis=0)
    yield float_layer(I16, 96, 4, 1, axis=1)
    yield float_layer(I8, 4, 4, 1, axis=0)


def asking_for(data, kernel):
    flag = f"--qfft-infer-layout=data-layout={data} kernel-layout={kernel}"
    return Configuration(data, passes=(flag,))


run(cases(), [TUNED, asking_for("NHWC", "HWOI"), asking_for("NCHW4c", "IOHW2o")])
