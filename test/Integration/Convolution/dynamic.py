# RUN: %python %s %t
"""Convolutions whose batch, height or width is known only at run time."""

import numpy as np
from qfft_test import checks
from qfft_test.case import single_op
from qfft_test.cases.convolution import FLOAT_ERROR_BOUND, NHWC, Layer, geometry, random_layer
from qfft_test.dtypes import F32, I8, U8
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(20)


def one_size_at_a_time():
    batches = [(batch, 3, 5) for batch in (2, 0, 1, 7)]
    yield Layer(batches, 16, 8, (3, 3), geometry(2, 1, **NHWC)).case(samples).rejects(-1)
    widths = [(1, 1, width) for width in (*range(1, 20), 67)]
    yield Layer(widths, 16, 8, (1, 4), geometry([1, 2], [0, 1]), rescale="float").case(samples)
    # One row gives three, all of which the padding crops.
    heights = [(1, height, 5) for height in (9, 2, 3)]
    yield Layer(heights, 5, 3, (3, 3), geometry(2, 2, **NHWC), U8).case(samples).rejects(1)
    yield Layer((0, 3, 5), 4, 4, (2, 2), geometry(2)).case(samples)


def every_size():
    sizes = [(2, 5, 19), (0, 2, 2), (1, 1, 1), (3, 2, 33)]
    for data, layouts in ((I8, NHWC), (F32, {})):
        layer = Layer(sizes, 12, 20, (4, 4), geometry(2, 1, **layouts), data)
        yield layer.case(samples).rejects(2, 0, 19)
    for _ in range(6):
        layer = random_layer(samples)
        batch, height, width = layer.size
        layer.size = [layer.size, (batch + 1, height + 3, width + 17), (0, height, width)]
        yield layer.case(samples)


def independent_images():
    images = [samples.noise((batch, 4, 3, 5)) for batch in (3, 4)]
    for batch in images:
        batch[1] = np.nan
    check = checks.relative_l2(FLOAT_ERROR_BOUND, [1, 2, 3])
    weight = samples.noise((4, 6, 3, 3))
    yield single_op("conv2d_transpose", images, weight, strides=[2, 2], check=check)


run([*one_size_at_a_time(), *every_size(), *independent_images()])
