# RUN: %python %s %t
"""The three primitives over inner axes and several dims, with every attribute."""

from qfft_test.cases.fourier import NORMALIZATIONS, primitive, transform
from qfft_test.dtypes import C64, F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(10)


def every_kind():
    for shape, dims, precision in [
        ((24,), [0], F32),
        ((128, 37), [0], F32),
        ((3, 15, 5), [-2], F64),
        ((3, 16, 12), [1, 2], F32),
        ((3, 4, 5), [2, 0], F32),
        ((6, 1, 2, 7), [0, 1, 3], F64),
        ((2, 34, 47), [-2, -1], F32),
    ]:
        for kind in ("c2c", "r2c", "c2r"):
            normalization = samples.choice(NORMALIZATIONS)
            yield primitive(samples, kind, shape, precision, dims, normalization=normalization)


def attributes():
    for normalization in NORMALIZATIONS:
        options = {"forward": False, "normalization": normalization}
        yield primitive(samples, "c2c", (5, 6, 10), dims=[0, 2], **options)
    for shape, dims in (((19, 20), [1]), ((3, 9), [1]), ((4, 3, 5), [2, 0])):
        yield primitive(samples, "r2c", shape, dims=dims, onesided=False)
    yield transform("fft_c2c", samples.noise((3, 8), C64))
    yield transform("fft_r2c", samples.noise((3, 8)))
    yield transform("fft_c2r", samples.noise((3, 5), C64), last_dim_size=9)


def large():
    yield primitive(samples, "c2c", (256, 384), dims=[0, 1])
    yield primitive(samples, "c2c", (16, 32, 16), F64, dims=[0, 1, 2])


run([*every_kind(), *attributes(), *large()])
