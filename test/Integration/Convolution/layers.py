# RUN: %python %s %t
"""Layers shaped like those of real decoders, on smaller images."""

from qfft_test.cases.convolution import NHWC, RESCALES, Layer, geometry
from qfft_test.dtypes import F32, I8, I16, I64, U8
from qfft_test.runner import run
from qfft_test.samples import Samples


def wide():
    yield Layer((1, 1, 13), 256, 128, (1, 16), geometry([1, 8], [0, 4], **NHWC))
    yield Layer((1, 4, 4), 128, 96, (4, 4), geometry(2, 1), rescale="float")
    yield Layer((1, 9, 3), 96, 48, (8, 1), geometry([4, 1], **NHWC), runtime_weight=True)
    for rescale in RESCALES:
        yield Layer((1, 7, 9), 64, 32, (2, 2), geometry(2, **NHWC), rescale=rescale)


def thin():
    yield Layer((1, 1, 515), 16, 8, (1, 4), geometry([1, 2], [0, 1], **NHWC), rescale="upward")
    yield Layer((1, 7, 65), 16, 2, (1, 5), geometry([1, 2], [0, 2]), rescale="double_round")
    yield Layer((1, 11, 21), 56, 1, (9, 9), geometry(3, 4, output_padding=[2, 2], **NHWC), U8)
    yield Layer((2, 9, 33), 1, 3, (3, 3), geometry(2, 1), rescale="to_nearest")


def grouped():
    depthwise = geometry([1, 2], [0, 1], output_padding=[0, 1], groups=16)
    yield Layer((1, 10, 16), 16, 16, (1, 3), depthwise | NHWC, rescale="float")
    yield Layer((1, 10, 37), 16, 32, (3, 3), depthwise, asymmetric=True)
    yield Layer((1, 5, 9), 64, 96, (3, 3), geometry(2, 1, groups=4, **NHWC))


def unusual_geometry():
    yield Layer((1, 6, 19), 16, 16, (3, 3), {})
    yield Layer((1, 6, 19), 16, 16, (3, 3), geometry(2, 2, dilation=[2, 3], **NHWC))
    yield Layer((1, 6, 19), 16, 16, (1, 2), geometry(3, **NHWC), rescale="upward")


def sixteen_bit_data():
    upsample = geometry([1, 4], [0, 2], **NHWC)
    yield Layer((1, 1, 67), 64, 32, (1, 8), upsample, I16, rescale="double_round")
    yield Layer((1, 1, 9), 640, 8, (1, 8), upsample, I16, accumulator=I64, values="extreme")


def extreme_values():
    for data, weight, asymmetric in ((I8, I8, False), (U8, I8, False), (U8, U8, True)):
        options = {"asymmetric": asymmetric, "values": "extreme"}
        yield Layer((1, 5, 9), 64, 24, (3, 3), geometry(2, 1, **NHWC), data, weight, **options)


def floats():
    yield Layer((1, 5, 9), 128, 64, (4, 4), geometry(2, 1, **NHWC), F32)
    yield Layer((1, 1, 131), 16, 2, (1, 8), geometry([1, 4], [0, 2]), F32, runtime_weight=True)
    yield Layer((2, 5, 9), 24, 24, (3, 3), geometry(2, 1, groups=24, **NHWC), F32, bias=False)


samples = Samples(19)
kinds = (wide, thin, grouped, unusual_geometry, sixteen_bit_data, extreme_values, floats)
run(layer.case(samples) for kind in kinds for layer in kind())
