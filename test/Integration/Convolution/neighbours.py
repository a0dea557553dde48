# RUN: %python %s %t
"""Layers one step away from the usual ones, which take paths of their own."""

from qfft_test.cases.convolution import NHWC, Layer, geometry
from qfft_test.configurations import THREADED
from qfft_test.dtypes import F32, I8, U8
from qfft_test.runner import run
from qfft_test.samples import Samples


def large_dilations():
    yield Layer((1, 1, 21), 8, 16, (1, 5), geometry(1, dilation=[1, 32], **NHWC), F32)
    yield Layer((2, 9, 11), 8, 5, (3, 3), geometry(1, 12, dilation=[12, 12]), F32)
    yield Layer((1, 5, 19), 16, 16, (3, 4), geometry(2, 1, dilation=[17, 1], **NHWC), F32)
    widths = [(1, 1, width) for width in (70, 1, 3, 200)]
    yield Layer(widths, 8, 8, (1, 3), geometry([1, 3], dilation=[1, 64]), F32)
    yield Layer((1, 1, 21), 8, 16, (1, 5), geometry(1, dilation=[1, 32], **NHWC))


def narrow_images():
    for data in F32, I8:
        for layouts in NHWC, {}:
            widths = [(1, 23, width) for width in (40, 1, 2, 3, 5, 9)]
            yield Layer(widths, 16, 32, (4, 4), geometry(2, 1, **layouts), data)
            yield Layer(widths, 16, 16, (3, 3), geometry(1, 1, **layouts), data)
            yield Layer((2, 37, 1), 16, 8, (8, 1), geometry([4, 1], [2, 0], **layouts), data)
            yield Layer((7, 1, 1), 20, 12, (4, 4), geometry(1, **layouts), data)


def weights_at_run_time():
    for data, weight in (F32, F32), (I8, I8), (U8, U8):
        options = {"runtime_weight": True, "asymmetric": weight is U8}
        yield Layer((1, 4, 4), 64, 40, (4, 4), geometry(2, 1, **NHWC), data, weight, **options)
        yield Layer((1, 3, 9), 7, 3, (3, 2), geometry(2), data, weight, **options)
        yield Layer((1, 3, 9), 24, 24, (3, 3), geometry(2, groups=24), data, weight, **options)
        yield Layer((1, 3, 9), 18, 27, (1, 1), geometry(1, groups=3), data, weight, **options)


samples = Samples(23)
kinds = (large_dilations, narrow_images, weights_at_run_time)
run((layer.case(samples) for kind in kinds for layer in kind()), THREADED)
