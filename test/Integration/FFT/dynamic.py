# RUN: %python %s %t
"""Transforms whose batch or length is known only at run time."""

import numpy as np
from qfft_test.case import Index, single_op
from qfft_test.cases.fourier import primitive, transform
from qfft_test.dtypes import C64, F32, F64
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(11)
LENGTHS = (12, *range(1, 20), 64, 97, 210, 1000, 4099)


def batches():
    for kind, length in (("c2c", 48), ("r2c", 400), ("c2r", 20), ("c2c", 23)):
        shapes = [(batch, length) for batch in (19, 0, 1, 2, 7, 8, 9, 16, 17, 100)]
        yield primitive(samples, kind, shapes).rejects(-1)
    yield primitive(samples, "c2c", [(3, 16, 5), (0, 16, 2), (2, 16, 0), (1, 16, 37)], dims=[1])
    yield primitive(samples, "r2c", [(3, 6, 10), (0, 6, 10)], F64, dims=[1, 2])
    yield primitive(samples, "r2c", (0, 16))


def lengths_in_the_type():
    shapes = [(9, length) for length in LENGTHS]
    for precision in (F32, F64):
        yield primitive(samples, "c2c", shapes, precision).rejects(0).rejects(-4)
        yield primitive(samples, "r2c", shapes, precision, normalization="sqrt_n").rejects(0)
        # Twelve samples need seven bins.
        yield primitive(samples, "c2r", shapes, precision).rejects(7, 0).rejects(5, 12)
    images = [(2, 6, 10), (0, 4, 4), (3, 7, 3)]
    yield primitive(samples, "c2c", images, dims=[1, 2], forward=False, normalization="n")
    yield primitive(samples, "r2c", images, dims=[2, 1], onesided=False)
    spectra = [samples.noise((9, bins), C64) for bins in (9, 2, 12)]
    yield transform("irfft", spectra).rejects(1)


def lengths_as_operands():
    for name, dtype in (("fft", C64), ("rfft", F32), ("irfft", C64), ("hfft", C64)):
        x = samples.noise((9, 16), dtype)
        yield transform(name, x, lengths=[Index(16, 1, 5, 31, 40)], norm="ortho").rejects(0)
    images = [samples.noise(shape) for shape in ((2, 6, 10), (3, 9, 10))]
    lengths = [Index(8, 5), 4, Index(7, 12)]
    yield transform("ihfft", images, dims=[1, 0, 2], lengths=lengths).rejects(2, 6, 8, -3)


def helpers():
    images = [samples.noise(shape) for shape in ((4, 7), (0, 3), (5, 1), (3, 34))]
    for name in ("fftshift", "ifftshift"):
        yield single_op(name, images)
    yield single_op("view_as_complex", [np.stack([x, -x], axis=-1) for x in images])
    yield single_op("view_as_real", [samples.noise(x.shape, C64) for x in images])


run([*batches(), *lengths_in_the_type(), *lengths_as_operands(), *helpers()])
