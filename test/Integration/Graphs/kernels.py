# RUN: %python %s %t
"""Kernels with views inside or several results, kernels that share code, and short axes."""

import numpy as np
from qfft_test import checks
from qfft_test.case import Case, single_op
from qfft_test.cases.fourier import primitive
from qfft_test.configurations import THREADED
from qfft_test.dtypes import C64, F32, I8, I16
from qfft_test.runner import run
from qfft_test.samples import Samples

samples = Samples(62)
CLOSE = checks.relative_l2(2e-6)


def radio(rows, length):
    case = Case(f"radio {rows} of {length}")
    steps = [samples.noise((count, length, 2), I16) for count in rows]
    pairs = case.op("dequantize", steps, np.float32(1e-3), np.int32(3), dtype=F32)
    spectra = case.op("fft", case.op("view_as_complex", pairs))
    pairs = case.op("view_as_real", case.op("scale", spectra, samples.noise(length, C64)))
    result = case.op("quantize", pairs, np.float32(0.3), np.int32(-5), dtype=I16)
    return case.returns(result, checks.relative_l2(1e-4)).returns(spectra, CLOSE)


def like_filters(shapes):
    """Each stage has a gain of its own, and a shift across the rows keeps the stages apart."""
    case = Case(f"like filters {shapes}")
    x = [samples.noise(shape, C64) for shape in shapes]
    for stage in range(4):
        spectra = case.op("scale", case.op("fft", x), samples.noise(shapes[0][-1], C64))
        x = case.op("ifft", case.op("scale", spectra, np.float32(stage + 1.5)))
        x = case.op("fft", x, dims=[0])
    return case.returns(x, checks.relative_l2(1e-5))


def like_quantizers():
    case = Case("like quantizers")
    for scale, zero in (0.1, 0), (0.3, 5), (0.7, -9):
        x = [samples.noise((3, 41), F32) * 20]
        case.returns(case.op("quantize", x, np.float32(scale), np.int32(zero), dtype=I8))
    return case


def few_transforms():
    for kind, length in ("c2c", 256), ("r2c", 441), ("c2r", 64), ("c2c", 1009):
        for channels in 2, 3:
            yield primitive(samples, kind, (5, length, channels), dims=[1])
        shapes = [(2, length, channels) for channels in (19, 0, 1, 2, 3, 4, 5, 7)]
        yield primitive(samples, kind, shapes, dims=[1])
        yield primitive(samples, kind, [(batch, length) for batch in (9, 1, 2, 3, 5)])


def quantized(shapes, parameters, **options):
    scale, zero = samples.uniform(parameters, 0.01, 0.1), np.zeros(parameters, np.int32) + 3
    floats = [samples.noise(shape, F32) for shape in shapes]
    yield single_op("quantize", floats, scale, zero, dtype=I8, **options)
    steps = [samples.noise(shape, I8) for shape in shapes]
    yield single_op("dequantize", steps, scale, zero, dtype=F32, **options)


def short_rows_and_odd_blocks():
    yield from quantized([(37, length) for length in (9, 0, 1, 2, 3, 4)], 37, axis=0)
    images = [(2, 19, *sizes) for sizes in ((4, 5), (1, 1), (2, 1), (1, 3), (2, 2))]
    yield from quantized(images, 19, axis=1)
    for length, block in (780, 12), (77, 5), (50, 24), (4, 6):
        yield from quantized([(3, length)], (3, -(-length // block)), axis=1, block_size=block)
    yield from quantized([(2, 10, 3, 3)], (2, 3, 3, 3), axis=1, block_size=4)
    rows = [samples.noise((37, length), C64) for length in (9, 1, 2, 3)]
    yield single_op("scale", rows, samples.noise((37, 1)))


def cases():
    yield from short_rows_and_odd_blocks()
    yield radio([70, 0, 1, 3], 64)
    yield radio([3], 1200)
    yield like_filters([(12, 512)])
    yield like_filters([(64, 1024)])
    yield like_quantizers()
    yield from few_transforms()


run(cases(), THREADED)
