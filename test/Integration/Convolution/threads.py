# RUN: %python %s %t
"""Convolutions large enough to be split give the same bits on two threads."""

from qfft_test.cases.convolution import NHWC, Layer, geometry
from qfft_test.configurations import THREADED
from qfft_test.dtypes import F32
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(23)
layers = [
    Layer((1, 31, 24), 128, 64, (4, 4), geometry(2, 1, **NHWC), rescale="float"),
    Layer((1, 1, 4099), 64, 32, (1, 8), geometry([1, 4], [0, 2]), runtime_weight=True),
    Layer([(5, 17, 23), (0, 4, 4), (1, 1, 3)], 64, 48, (3, 3), geometry(2, 1, **NHWC), F32),
    Layer((2, 63, 65), 32, 32, (3, 3), geometry(2, 1, groups=32, **NHWC)),
]
run((layer.case(samples) for layer in layers), THREADED)
